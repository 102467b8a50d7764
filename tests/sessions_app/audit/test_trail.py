import csv
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.utils import timezone

from sessions_app import audit
from sessions_app.accounts.actions import create_user
from sessions_app.audit import actions, chain
from sessions_app.audit.chain import verify_chain
from sessions_app.core.jobs import run_job
from sessions_app.models import AuditEvent, Job, Key
from sessions_app.tasks import WORKS


def grow(rows):
    for index in range(rows):
        audit.record(audit.Action.NOTE_ADDED, None, uuid4(), index=index, note="Zoë", scores={"b": 2.0, "a": 1e-07})


def row(number):
    return AuditEvent.objects.filter(number=number)


def verify_audit(*arguments):
    call_command("verify_audit", *map(str, arguments), stdout=(said := io.StringIO()))
    return said.getvalue()


@pytest.fixture
def ten_rows(officer, monkeypatch):
    monkeypatch.setattr(chain, "BATCH", 4)
    grow(10 - AuditEvent.objects.count())


@pytest.fixture
def ask(client, officer):
    client.force_login(officer)

    def ask(what, **fields):
        answer = client.post(f"/dashboard/audit/{what}/", fields).json()
        if "url" not in answer:
            return answer
        run_job(Job.objects.get(status=Job.Status.WAITING).id, WORKS)
        return client.get(answer["url"]).json()

    return ask


def test_an_untouched_trail_is_intact_and_its_verification_is_recorded(ten_rows):
    assert verify_audit() == "The audit trail is intact up to its last row, 10.\n"
    assert row(11).get().details == {"intact": True, "rows": 10}
    assert verify_chain().last_digest == row(11).get().digest


@pytest.mark.parametrize("number", [1, 5, 10])
def test_a_change_to_any_column_is_named(ten_rows, number):
    changes = {"at": timezone.now(), "actor": "x", "action": "x", "session_id": uuid4(), "details": [], "digest": "é"}
    changes["team_id"] = 1
    assert {"number", *changes} == {field.name for field in AuditEvent._meta.fields}
    for column, value in changes.items():
        original = row(number).get()
        row(number).update(**{column: value})
        found = verify_chain()
        assert (found.is_intact, found.rows, found.in_words) == (False, number - 1, f"Row {number} was altered.")
        original.save()


@pytest.mark.parametrize(("column", "value"), [("at", "soon"), ("at", "2020-13-45 00:00:00"), ("session_id", "none")])
def test_a_row_that_cannot_be_read_is_named(ten_rows, column, value):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite stores such a value")
    connection.cursor().execute(f"UPDATE sessions_app_auditevent SET {column} = %s WHERE number = 7", [value])
    assert verify_chain().in_words == "Row 7 was altered."


@pytest.mark.parametrize(
    ("deleted", "moves", "words"),
    [
        ([1], [], "Row 1 is missing."),
        ([5, 6], [], "Row 5 is missing."),
        ([9], [(10, 9)], "Row 9 was altered."),
        ([], [(4, 99), (5, 4), (99, 5)], "Row 4 was reordered: it now stands at row 5."),
        ([], [(2, 99), (9, 2), (99, 9)], "Row 2 was reordered: it now stands at row 9."),
        ([], [(3, 11)], "Row 3 was reordered: it now stands at row 11."),
        ([], [(3, 0)], "Row 0 was inserted: the trail starts at row 1."),
    ],
)
def test_the_command_fails_on_missing_and_moved_rows_and_saves_no_checkpoint(ten_rows, tmp_path, deleted, moves, words):
    AuditEvent.objects.filter(number__in=deleted).delete()
    for old, new in moves:
        row(old).update(number=new)
    with pytest.raises(CommandError) as failure:
        verify_audit("--save-checkpoint", tmp_path / "new.json")
    assert (str(failure.value), failure.value.returncode) == (words, 1)
    assert not (tmp_path / "new.json").exists()


def test_a_row_forged_without_the_key_is_named(ten_rows):
    forged = AuditEvent(number=11, at=timezone.now(), action="signed_in")
    forged.digest = forged.digest_after(row(10).get().digest, b"another key")
    forged.save()
    assert verify_chain().in_words == "Row 11 was altered."


@pytest.mark.parametrize(
    ("kept", "regrown", "words"), [(7, 0, "Row 8 is missing"), (0, 0, "Row 1 is missing"), (7, 6, "Row 10 is not the")]
)
def test_only_a_checkpoint_exposes_a_cut_off_tail(ten_rows, tmp_path, kept, regrown, words):
    verify_audit("--save-checkpoint", saved := tmp_path / "checkpoint.json")
    assert "matches the checkpoint at row 10" in verify_audit("--checkpoint", saved)
    AuditEvent.objects.filter(number__gt=kept).delete()
    grow(regrown)
    assert verify_chain().is_intact
    with pytest.raises(CommandError, match=words):
        verify_audit("--checkpoint", saved)


def test_a_checkpoint_is_only_replaced_after_it_was_checked(ten_rows, tmp_path):
    verify_audit("--save-checkpoint", saved := tmp_path / "checkpoint.json")
    with pytest.raises(CommandError, match="exists"):
        verify_audit("--save-checkpoint", saved)
    verify_audit("--checkpoint", saved, "--save-checkpoint", saved)
    assert json.loads(saved.read_text())["rows"] == 11


def test_keys_that_are_lost_are_named(ten_rows):
    key = Key.objects.filter(purpose=Key.Purpose.AUDIT)
    key.update(wrapped=bytes(60))
    with pytest.raises(CommandError, match="master key"):
        verify_audit()
    key.delete()
    with pytest.raises(CommandError, match="key is missing"):
        verify_audit()


def test_a_file_that_is_no_checkpoint_is_refused_and_never_ignored(ask):
    for content in (b"", b"[]", b"\xff", b"[" * 4000, b'{"rows": 3}', b" " * 3_000_000):
        assert "checkpoint" in ask("verify", checkpoint=SimpleUploadedFile("a.json", content))["error"]
    assert not Job.objects.exists()


def test_the_button_reports_a_fault_and_gives_no_checkpoint(ten_rows, ask):
    row(6).update(actor="someone")
    assert ask("verify")["result"] == {"message": "Row 6 was altered.", "is_fault": True}
    assert ask("verify", save="")["error"] == "No checkpoint was made. Row 6 was altered."


def test_an_export_holds_the_filtered_rows_as_text_and_is_recorded(ten_rows, ask, client):
    user, today = create_user("=1+1", "password", []), timezone.localdate()
    event = audit.record(audit.Action.POLICY_SAVED, user, policy="=2+2")

    def export(file_format, **filters):
        return client.get(ask("export", format=file_format, **filters)["result"]["file"]["url"]).text

    [cells] = csv.DictReader(io.StringIO(export("csv", actor="=1+1", start=today, end=today)))
    assert (cells["actor"], cells["details"], cells["digest"]) == ("'=1+1", '{"policy": "=2+2"}', event.digest)
    recorded = AuditEvent.objects.last()
    assert (recorded.action, recorded.actor, recorded.details["rows"]) == ("exported", "officer", 1)
    assert "=1+1" not in str(recorded.details)
    everything = list(AuditEvent.objects.order_by("number").values_list("digest", flat=True))
    assert [json.loads(line)["digest"] for line in export("jsonl").splitlines()] == everything
    assert export("jsonl", start=today + timedelta(days=1)) == ""


def test_an_export_is_refused_with_its_cause(ten_rows, ask, monkeypatch):
    monkeypatch.setattr(actions, "MOST_EXPORTED_ROWS", 5)
    assert "at most 5 rows" in ask("export", format="csv")["error"]
    assert ask("export", format="csv", start="soon")["error"].startswith("From: ")
    assert "CSV or JSON Lines" in ask("export", format="xls")["error"]


@pytest.mark.django_db(transaction=True)
def test_concurrent_writers_and_rollbacks_leave_one_unbroken_chain(installed):
    writers, before = 6, AuditEvent.objects.count()
    together = threading.Barrier(writers)

    def write(_):
        together.wait(10)
        try:
            for index in range(20):
                with transaction.atomic():
                    grow(1)
                    transaction.set_rollback(index % 4 == 0)
            return verify_chain().is_intact
        finally:
            connection.close()

    with ThreadPoolExecutor(writers) as pool:
        assert all(list(pool.map(write, range(writers))))
    found = verify_chain()
    assert (found.is_intact, found.rows) == (True, before + writers * 15)


@pytest.mark.parametrize("detail", [-0.0, 1e22, 1.5e300, {2: "a", 10: "b"}])
def test_details_that_the_database_respells_raise_no_false_alarm(installed, detail):
    audit.record(audit.Action.POLICY_SAVED, detail=detail)
    assert verify_chain().is_intact

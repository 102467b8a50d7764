"""Turns write their audit rows and tallies without waiting for each other, and the record is as it would have been."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.db.models import F, Sum
from django.utils import timezone

from sessions_app import audit, tasks
from sessions_app.audit import sealing
from sessions_app.audit.chain import verify_chain
from sessions_app.chat.actions import start_session
from sessions_app.models import Alert, AuditEvent, QueuedEvent, QueuedTally, Tally
from sessions_app.models import audit as audit_models
from sessions_app.pipeline import alerts, tallies
from tests.server import eventually
from tests.settings import ON_SERVERS

on_postgresql = pytest.mark.skipif(not ON_SERVERS, reason="Only PostgreSQL queues")


def screened(session_id=None, **details):
    audit.record(audit.Action.MESSAGE_SCREENED, None, session_id or uuid4(), **details)


def elsewhere(*works):
    """Each on a connection of its own, which fails where it would wait for long."""

    def run(work):
        try:
            with transaction.atomic():
                connection.cursor().execute("SET LOCAL lock_timeout = '5s'")
                return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(works)) as pool:
        return list(pool.map(run, works))


def test_a_turns_row_and_its_tallies_cost_a_query_each_and_show_at_once(installed, django_assert_num_queries):
    AuditEvent.objects.all().delete()
    rows, counts = AuditEvent.objects.order_by("number"), Tally.objects.values_list("key", "count")
    screened(turn=1)
    tallies.count_today(Tally.Metric.TYPE, {"PERSON": 1})
    with django_assert_num_queries(2):
        screened(turn=2, note="Zoë's 100%s", respelt=[-0.0, 1e22, 1e-07], keys={2: "a", 10: "b"})
        tallies.count_today(Tally.Metric.TYPE, {"PERSON": 2, "LOCATION": 1})

    assert rows.count() == 2
    assert dict(counts) == {"PERSON": 3, "LOCATION": 1}
    screened(turn=3)
    assert audit.record(audit.Action.SIGNED_OUT).number == 4
    assert [(row.number, row.details.get("turn")) for row in rows] == [(1, 1), (2, 2), (3, 3), (4, None)]
    screened(turn=4)
    found = verify_chain()
    assert (found.is_intact, found.rows) == (True, 5)


@pytest.mark.parametrize(("turns", "first_missing"), [([2], 4), ([1, 2], 2)])
def test_a_sessions_last_row_or_all_its_rows_are_missed(installed, turns, first_missing):
    AuditEvent.objects.all().delete()
    other, chosen = uuid4(), uuid4()
    for turn, session_id in [(1, other), (1, chosen), (2, other), (2, chosen), (3, other)]:
        screened(session_id, turn=turn)
    AuditEvent.objects.filter(session_id=chosen, details__turn__in=turns).delete()
    assert verify_chain().in_words == f"Row {first_missing} is missing."


@on_postgresql
def test_sealing_launders_no_row_that_was_changed_or_copied_in_the_queue(installed, monkeypatch):
    monkeypatch.setattr(audit_models, "SEALED_AT_ONCE", 2)
    before = AuditEvent.objects.count()

    def verdict(tamper):
        with transaction.atomic():
            for turn in range(3):
                screened(turn=turn)
            tamper(QueuedEvent.objects.filter(details__turn=2))
            audit.record(audit.Action.SIGNED_OUT)
            words = verify_chain().in_words
            transaction.set_rollback(True)
        return words

    def copy(rows, meanwhile=lambda: None):
        row = rows.get()
        meanwhile()
        row.pk = None
        row.save()

    later = F("at") + timedelta(seconds=1)
    changes = {"at": later, "actor": "x", "action": "x", "session_id": uuid4(), "details": [], "digest": "é"}
    assert {"id", *changes} == {field.name for field in QueuedEvent._meta.fields}
    for column, value in changes.items():
        assert verdict(lambda rows, change={column: value}: rows.update(**change)) == f"Row {before + 3} was altered."
    assert verdict(lambda rows: rows.update(action="erased", details=[])) == f"Row {before + 3} was altered."
    assert verdict(copy) == f"Row {before + 4} was altered."
    assert verdict(lambda rows: copy(rows, AuditEvent.catch_up)) == f"Row {before + 4} was altered."

    def move_to_the_front(rows):
        rows.update(id=0)
        assert [row.details["turn"] for row in AuditEvent.objects.order_by("number")[before:]] == [0, 1, 2]

    assert "intact" in verdict(move_to_the_front)


@on_postgresql
@pytest.mark.django_db(transaction=True)
def test_an_open_transaction_holds_up_no_other_sessions_turn(agent, session, say, provider, monkeypatch):
    monkeypatch.setattr(alerts.turns, "SPIKE_AT_LEAST", 1)
    provider.reply = lambda _: "Write to someone.else@example.org."
    text = "My name is Michael Torres."

    def whole_turn():
        return say(text, to=start_session(agent, session.policy)).status

    with transaction.atomic():
        say(text)
        assert elsewhere(whole_turn) == ["done"]
        assert elsewhere(lambda: verify_chain().is_intact) == [True]
        # Not even while it holds the chain and the tallies themselves.
        assert elsewhere(whole_turn) == ["done"]
        audit.record(audit.Action.NOTE_ADDED)
        Tally.catch_up()
        assert elsewhere(whole_turn) == ["done"]

    assert verify_chain().is_intact
    assert AuditEvent.objects.filter(action="reply_findings").count() == 4
    assert Tally.objects.get(metric="decision", day=timezone.now().date()).count == 4
    assert Alert.objects.filter(kind="findings_spike").count() == 1


@pytest.mark.django_db(transaction=True)
def test_writers_readers_and_rollbacks_at_once_lose_and_repeat_nothing(installed):
    writers, before = 4, AuditEvent.objects.count()
    together = threading.Barrier(writers)

    def write(writer):
        kinds = dict.fromkeys(["A", "B", "C"][:: 1 if writer % 2 else -1], 1)
        together.wait(10)
        try:
            for turn in range(12):
                with transaction.atomic():
                    screened(turn=turn, writer=writer)
                    tallies.count_today(Tally.Metric.TYPE, kinds)
                    transaction.set_rollback(turn % 4 == 0)
                if turn % 2:
                    assert verify_chain().is_intact
                    assert len(set(Tally.objects.values_list("count", flat=True))) == 1
        finally:
            connection.close()

    with ThreadPoolExecutor(writers) as pool:
        list(pool.map(write, range(writers)))
    found = verify_chain()
    assert (found.is_intact, found.rows) == (True, before + writers * 9)
    assert Tally.objects.aggregate(all=Sum("count"))["all"] == 3 * writers * 9


@on_postgresql
@pytest.mark.django_db(transaction=True)
def test_the_queues_empty_with_nobody_reading_and_sealing_outlasts_a_failure(installed, monkeypatch, caplog):
    monkeypatch.setattr(sealing, "SEAL_SECONDS", 0.01)
    screened()
    tallies.count_today(Tally.Metric.TYPE, {"PERSON": 1})
    with sealing.sealing_regularly():
        with monkeypatch.context() as broken:
            broken.setattr(audit_models, "lock_chain", None)
            screened()
            eventually(lambda: "The audit sealer failed: TypeError" in caplog.text)
        eventually(lambda: not QueuedEvent.objects.exists())
    tasks.sweep()
    assert AuditEvent.sealed.filter(action="message_screened").count() == 2
    assert (QueuedTally.objects.count(), Tally.folded.get().count) == (0, 1)

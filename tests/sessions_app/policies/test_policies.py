import json
import uuid
from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile

from engine import CAMPSession
from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.core import jobs, leases
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession, Job, Policy, PolicyVersion, Team
from sessions_app.pipeline.screening import submit_message
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of, history, usable_policies
from sessions_app.tasks import WORKS
from tests.browser.chat_page import WORKED_EXAMPLE
from tests.sessions_app.policies.policy_form import ROOT, fields_in, fields_of, policy, post, save

pytestmark = pytest.mark.one_database


@pytest.fixture(autouse=True)
def signed_in(client, installed):
    client.force_login(create_user("tuner", "password", ["Admin"]))


def pattern(**fields):
    usual = {"entity": "EMPLOYEE_ID", "pattern": r"EMP-\d+", "score": 0.8}
    return {"pattern-TOTAL_FORMS": 1} | {f"pattern-0-{name}": value for name, value in (usual | fields).items()}


def test_every_setting_survives_a_second_save_untouched(client):
    edits = pattern(context="badge, staff", must_match="EMP-1") | {
        "EMPLOYEE_ID-treatment": "block",
        "EMPLOYEE_ID-redaction": "[STAFF]",
        "PERSON-weight": 1.5,
        "AGE-treatment": "keep",
        "MEDICAL-alone": "on",
        "never_hidden": '"Acme, Inc."\r\nGlobex',
        "system_prompt": "Be brief.\r\nBe kind.",
        "on_blocked": "refuse",
    }
    assert save(client, **edits) is None
    assert save(client) is None

    (_, unchanged), (_, changed), _ = history(policy())
    rules = policy().rules
    assert (unchanged, len(changed)) == ([], 10)
    assert (rules.redaction("EMPLOYEE_ID"), rules.weights, rules.never_hidden) == (
        "[STAFF]",
        {"PERSON": 1.5},
        ("Acme, Inc.", "Globex"),
    )


def test_a_pattern_can_be_removed(client):
    save(client, **pattern())
    save(client, **{"pattern-0-DELETE": "on", "pattern-0-pattern": "("})

    assert policy().rules.patterns == ()


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (pattern(pattern="(?=a)b"), "not valid RE2"),
        (pattern(pattern="a*"), "empty string"),
        (pattern(must_match="EMP-1\nEMP-x"), "misses example 2"),
        (pattern(must_not_match="EMP-1"), "matches example 1"),
        (pattern(score=0.1), "minimum confidence"),
        ({"threshold": "nan"}, "Threshold"),
        ({"PERSON-weight": -1}, "Weight: Name"),
        ({"name": "strict"}, "Another policy"),
        ({"never_hidden": "4111 1111 1111 1111"}, "always blocked"),
        ({"always_hidden": "Acme", "never_hidden": "ACME"}, "both lists"),
        ({"pattern-TOTAL_FORMS": "x"}, "ManagementForm"),
    ],
)
def test_a_bad_draft_is_refused_with_the_cause(client, edits, cause):
    assert cause in save(client, **edits)
    assert policy().current.number == 1


def test_no_form_lifts_a_blocked_type(client):
    save(client, **{"US_SSN-treatment": "keep"})

    assert "US_SSN" in policy().rules.blocked_types


def test_a_stale_form_shows_the_difference_and_keeps_both_admins_work(client):
    stale = fields_of(client) | {"alpha": "0.7", "always_hidden": "Osprey"} | pattern(entity="BADGE", pattern="B-1")
    stale |= {"BADGE-when": "triggered", "BADGE-how": "placeholder"}
    save(client, threshold=1, always_hidden="Falcon", **pattern(), **{"EMPLOYEE_ID-when": "blocked"})

    response = client.post(f"{ROOT}{policy().pk}/change/", stale)

    assert (policy().threshold, policy().rules.alpha) == (1, 0.3)
    assert ("Terms always hidden", "", "Falcon") in [change[:3] for change in response.context["edit"].changes]
    assert post(client, "General", fields_in(response.text)) is None
    rules = policy().rules
    assert (rules.threshold, rules.alpha, rules.always_hidden) == (1, 0.7, ("Falcon", "Osprey"))
    assert ([each.entity for each in rules.patterns], rules.treatments) == (
        ["EMPLOYEE_ID", "BADGE"],
        {"EMPLOYEE_ID": "block"},
    )


def test_a_released_programs_stale_form_overwrites_nothing(client):
    stale = fields_of(client)
    del stale["opened_with"]
    save(client, threshold=1)

    assert "Version 2 was saved in the meantime" in post(client, "General", stale)
    assert policy().threshold == 1


def test_hidden_terms_apply_but_are_in_clear_in_no_version_export_or_audit_row(client, say, provider):
    save(client, always_hidden="Bluefinch")
    say("How is bluefinch going?")

    stored = [*Policy.objects.values(), *PolicyVersion.objects.values(), *AuditEvent.objects.values()]
    pages = [client.get(f"{ROOT}{policy().pk}/{page}/").text for page in ("export", "history")]
    assert "bluefinch" not in str([stored, pages, provider.requests]).lower()
    assert len(provider.requests) == 1


def test_an_edit_neither_untriggers_a_session_nor_rewrites_its_record(client, say, session, provider):
    first = say("Michael Torres has SSN 512-34-7891")
    save(client, threshold=50, **{"US_SSN-redaction": "[GONE]"})
    second = say("Thank Michael Torres")

    assert (second.decision, second.policy_version.number) == ("PSEUDONYMIZE", 2)
    assert session.turns.first().message == first.message
    assert session.turns.first().policy_version.number == 1


def test_a_refusing_policy_makes_no_request_then_or_later(client, say, provider):
    save(client, on_blocked="refuse")

    assert say("Parcel note: SSN 512-34-7891").status == "refused"
    say("Hello")
    assert [message["content"] for request in provider.requests for message in request["messages"][1:]] == ["Hello"]


def test_a_policy_for_other_teams_is_closed_even_to_an_open_session(agent):
    team, finance = Team.objects.create(name="Billing"), policy("Finance")
    session = start_session(agent, finance)
    save_policy(None, finance.pk, replace(draft_of(finance), teams=[team]), 1)

    assert finance not in usable_policies(agent)
    with pytest.raises(Refused, match="no longer open"):
        submit_message(session, uuid.uuid4(), "Hello")
    team.members.add(agent)
    assert finance in usable_policies(agent)


def test_an_export_sets_the_policy_of_a_session_outside_the_app(client, tmp_path):
    save(client, threshold=0, **{"US_SSN-redaction": "[GONE]"})
    (tmp_path / "policy.json").write_bytes(client.get(f"{ROOT}{policy().pk}/export/").content)
    session = CAMPSession(policy=tmp_path / "policy.json")
    sent = session.process("Michael Torres has SSN 512-34-7891").sent_to_llm
    assert sent == f"{session.pseudonym_map['Michael Torres']} has SSN [GONE]"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_is_imported_after_a_preview_of_the_difference(client, encoding):
    exported = client.get(f"{ROOT}{policy('Strict').pk}/export/").text.replace("\n", "\r\n").encode(encoding)

    preview = client.post(f"{ROOT}import/", {"file": SimpleUploadedFile("p.json", exported), "policy": policy().pk})
    assert preview.context["changes"] == [
        ("Threshold", "2.0", "0.0"),
        ("Agents may lift a detection", "Yes", "No"),
        ("Agents may share a value", "Yes", "No"),
    ]
    assert policy().threshold == 2
    client.post(f"{ROOT}import/", preview.context["hidden"])
    assert policy().threshold == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{\n nope", "line 2"),
        (b"\xff\xd8\xff", "UTF-8"),
        (b"[1]", "format version"),
        (json.dumps({"version": 1, "name": "x", "treatments": {"US_SSN": "keep"}}).encode(), "always blocked"),
        (json.dumps({"version": 1, "name": "x", "system_prompt": "a\0"}).encode(), "NUL"),
        (json.dumps({"version": 1, "name": "x", "system_prompt": "a\\\0"}).encode(), "NUL"),
        pytest.param(b'{"version": 1, "threshold": ' + b"9" * 5000 + b"}", "thousands of digits", id="long number"),
    ],
)
@pytest.mark.both_databases
def test_a_bad_file_is_refused_with_the_cause(client, content, cause):
    response = client.post(f"{ROOT}import/", {"file": SimpleUploadedFile("p.json", content)})

    assert cause in str(response.context["problem"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"patterns": 5}, "patterns must be a list"),
        ({"threshold": 10**400}, "too large"),
        ({"retention_days": 0}, "retention_days must be"),
        ({"alpha": 1e300}, "Alpha may be at most 100"),
        ({"weights": {"PERSON": 101}}, "weight may be at most 100"),
        ({"redactions": {"US_SSN": "x" * 81}}, "at most 80"),
        ({"never_hidden": ["x" * 201]}, "at most 200"),
        ({"patterns": [{"entity": "ID", "pattern": "E1"}] * 101}, "patterns may be at most 100"),
        ({"patterns": [{"entity": "ID", "pattern": "E1", "score": 0.1}]}, "never counts"),
        ({"treatments": {"PERSN": "block"}}, "PERSN is neither"),
        ({"from_first_message": ["PERSN"]}, "PERSN is neither"),
        ({"always_hidden": ["Falcon"]}, "cannot hold terms always hidden"),
    ],
)
def test_a_file_is_held_to_the_limits_of_the_form(client, settings, cause):
    content = json.dumps({"version": 1, "name": "x", **settings}).encode()

    response = client.post(f"{ROOT}import/", {"file": SimpleUploadedFile("p.json", content)})

    assert cause in str(response.context["problem"])


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"US_SSN-redaction": "512-34-7891"}, "always blocked"),
        (pattern(pattern=r"EMP-\d+ "), "ends with a space"),
        (pattern(pattern=r"/EMP-\d+/g"), "slashes"),
    ],
)
def test_a_slip_that_would_let_values_out_is_refused(client, edits, cause):
    assert cause in save(client, **edits)


def test_a_file_with_no_terms_says_so(client):
    assert "no terms" in client.post(f"{ROOT}terms/", {"file": SimpleUploadedFile("t.csv", b"Term\r\n")}).text


def test_try_it_stores_and_sends_nothing(client, provider):
    fields, rows = fields_of(client), AuditEvent.objects.count()

    turns = client.post(f"{ROOT}try/", fields | {"conversation": "\n".join(WORKED_EXAMPLE)}).json()["turns"]

    assert [turn["score"] for turn in turns] == [0, 0.6, 2.96, 4.465, 7.37]
    assert (AuditEvent.objects.count(), ChatSession.objects.count(), provider.requests) == (rows, 0, [])


def test_a_replay_predicts_what_the_draft_then_does(client, agent, say):
    conversations = [WORKED_EXAMPLE, ["Ask Priya Raghunathan", "Her e-mail is priya@example.org"], ["Hello"]]

    def chat():
        sessions = [start_session(agent, policy()) for _ in conversations]
        for session, texts in zip(sessions, conversations, strict=True):
            for text in texts:
                say(text, to=session)
        return [sum(one.triggered for one in sessions), sum(len(one.sent_in_clear) for one in sessions)]

    before, edits = chat(), {"threshold": 1.9, "alpha": 0.4}
    url = client.post(f"{ROOT}what-if/", fields_of(client) | edits | {"days": 7, "policy": policy().pk}).json()["url"]
    jobs.run_job(Job.objects.get().id, WORKS)
    result = client.get(url).json()["result"]
    save(client, **edits)

    predicted = {side: result["curves"][side][at] for side, at in result["chosen"].items()}
    assert predicted == {"current": before, "draft": chat()} == {"current": [1, 3], "draft": [2, 2]}


@pytest.mark.both_databases
def test_a_job_whose_worker_died_starts_again(agent):
    def die(job, progress):
        raise SystemExit

    job = jobs.start_job(agent, Job.Kind.WHAT_IF, {})
    with pytest.raises(SystemExit):
        jobs.run_job(job.id, {job.kind: die})
    with time_machine.travel(leases.JOBS.ends() + timedelta(seconds=1)):
        jobs.sweep_jobs()
    jobs.run_job(job.id, {job.kind: lambda job, progress: "answer"})

    assert Job.objects.get().result == "answer"

import json
from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from sessions_app.chat.actions import start_session
from sessions_app.core.errors import Refused
from sessions_app.core.jobs import run_job, start_job
from sessions_app.models import AuditEvent, ChatSession, IndexEntry, Job, Policy, PolicyVersion, Tally
from sessions_app.pipeline import claims
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.changes import SessionErased
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of
from sessions_app.privacy import actions as people
from sessions_app.privacy import erasure
from sessions_app.privacy.holds import set_hold
from sessions_app.tasks import WORKS

CUSTOMER = "Customer José O'Brien, Jose.OBrien@example.org, phone +1 (415) 555-0132, asks about Priya Raghunathan."


def found(officer, typed):
    return [match.session for match in people.search(officer, typed, "A request", 0)[0]]


def edit(policy, **changes):
    policy = Policy.objects.get(pk=policy.pk)
    rules = replace(policy.rules, **changes.pop("rules", {}))
    save_policy(None, policy.pk, replace(draft_of(policy), rules=rules, **changes), policy.current.number)


def erased():
    return list(ChatSession.objects.exclude(erased_at=None))


def test_a_person_is_found_in_any_case_or_format_and_nobody_else_is_decrypted(agent, officer, session, say):
    say(CUSTOMER)
    other = start_session(agent, session.policy)
    say("Customer Michael Torres, phone 212-555-0199", to=other)
    ChatSession.objects.filter(pk=other.pk).update(sealed_state=b"unreadable")

    names = ["jose obrien", "O’BRIEN, José", "Mr. José Luis O'Brien", "obrien"]
    contacts = [
        "JOSE.OBRIEN@EXAMPLE.ORG",
        "José <jose.obrien@example.org>",
        "4155550132",
        "001 415 555 0132",
        "555-0132",
    ]
    for typed in names + contacts:
        assert found(officer, typed) == [session], typed
    for typed in ["Jose Raghunathan", "Maria O'Brien", "646-555-0132", "jose.obrien@example.com"]:
        assert found(officer, typed) == [], typed
    assert "brien" not in str([*IndexEntry.objects.values(), *AuditEvent.objects.values()]).lower()


def test_a_phone_that_turns_out_to_be_an_account_number_leaves_the_index(say):
    say("Her phone is 415-555-0132")
    assert IndexEntry.objects.count() == 1
    say("Sorry, 4155550132 is the account number")

    assert IndexEntry.objects.count() == 0


def test_an_access_request_gives_their_values_and_who_received_them_but_withholds_others(officer, session, say):
    say("My name is Michael Torres.")
    say("Michael lives in Austin, Texas, and has diabetes. His neighbour is Priya Raghunathan.")
    own = [n for n, value in session.load_conversation().state.registry.values.items() if "Priya" not in value.value]
    asked = {"query": "Michael Torres", "reason": "From torres", "chosen": {str(session.id): own}, "format": "json"}

    run_job(start_job(officer, Job.Kind.ACCESS_REQUEST, asked).id, WORKS)

    text = Job.objects.get().result["file"]["text"]
    (held,) = json.loads(text)["sessions"]
    sent = {value["value"]: value["sent_in_clear_in_requests"] for value in held["values"]}
    assert sent == {"Michael Torres": [1], "Austin": [], "Texas": [], "diabetes": []}
    assert "His neighbour is [Name withheld]." in text
    assert "Priya" not in text
    assert "torres" not in str(list(AuditEvent.objects.values())).lower()


def test_erasure_keeps_counts_and_removes_terms_from_every_version(session, say):
    edit(session.policy, rules={"always_hidden": ("JOSE.obrien@example.org", "Bluefinch"), "never_hidden": ("Acme",)})
    edit(Policy.objects.get(name="Strict"), rules={"never_hidden": ("jose.obrien@example.org",)})
    say(CUSTOMER)
    tallies = list(Tally.objects.values())

    call_command("erase", "jose.obrien@example.org", reason="Asked by letter", yes=True)

    assert (erased(), list(Tally.objects.values()), IndexEntry.objects.count()) == ([session], tallies, 0)
    assert Policy.objects.get(name="General").hidden_terms == ("Bluefinch",)
    assert "obrien" not in str(list(PolicyVersion.objects.values()))
    assert AuditEvent.objects.get(action="erased").details["terms"] == 2


def test_the_command_will_not_erase_by_name_unasked(session, say, monkeypatch):
    say(CUSTOMER)
    for shared in ("José O'Brien", "555-0132"):
        with pytest.raises(CommandError, match="Namesakes"):
            call_command("erase", shared, reason="Asked", yes=True)

    for answer, outcome in [("n", []), ("y", [session])]:
        monkeypatch.setattr("builtins.input", lambda question, answer=answer: answer)
        call_command("erase", "José O'Brien", reason="Asked")
        assert erased() == outcome


def test_a_reply_in_flight_brings_nothing_back(session, say, provider):
    turn = say(CUSTOMER, answer=False)
    message, claim = turn.message, claims.claim_next(session.id)
    erasure.erase_person(None, [session], {str(session.id): []}, "José O'Brien", "Asked")

    for write in (
        lambda: claims.renew(claim, message),
        lambda: claims.finish(claim, "done", message),
        lambda: say("Hi"),
    ):
        with pytest.raises(SessionErased):
            write()
    answer_waiting_turns(session.id)

    assert (list(session.turns.values_list("sealed_reply", "status")), provider.requests) == ([(None, "stopped")], [])


def test_retention_is_off_until_set_and_a_hold_stops_it_and_erasure(agent, officer, session, say):
    held, recent = (start_session(agent, session.policy) for _ in range(2))
    with time_machine.travel(timezone.now() - timedelta(31)):
        say(CUSTOMER)
        say(CUSTOMER, to=held)
    say(CUSTOMER, to=recent)
    set_hold(officer, held, "Court order", on_hold=True)
    erasure.apply_retention()
    assert erased() == []

    edit(session.policy, retention_days=30)
    erasure.apply_retention()
    with pytest.raises(Refused, match="legal hold"):
        erasure.erase_person(officer, [held], {str(held.id): []}, "José O'Brien", "Asked")
    assert erased() == [session]

    set_hold(officer, held, "Case closed", on_hold=False)
    erasure.apply_retention()
    assert set(erased()) == {session, held}


def test_a_reason_is_masked_against_the_names_in_the_sessions_found(officer, say):
    say("The customer is Michael Little, phone 415-555-0132.")
    people.search(officer, "415-555-0132", "little asked for it", 0)

    assert AuditEvent.objects.get(action="person_searched").details["reason"].endswith("] asked for it")

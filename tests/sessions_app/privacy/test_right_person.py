"""An erasure touches the right person, wholly."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
import re2
import time_machine
from django.core.management import call_command
from django.utils import timezone

from engine import Conversation
from engine.detection import Pattern
from engine.detection.patterns import _compile
from engine.masking.phrases import terms_of
from sessions_app.chat.actions import start_session
from sessions_app.core.periods import Period
from sessions_app.core.reasons import masked
from sessions_app.exports.report.selectors import evidence_report
from sessions_app.models import AuditEvent, Policy, PolicyVersion
from sessions_app.pipeline.identities import Identity
from sessions_app.privacy.erasure import erase_person, preview_erasure
from sessions_app.privacy.forgetting import AGAIN_AFTER_SECONDS, ErasureWatch
from sessions_app.privacy.holds import set_hold
from tests.sessions_app.privacy.test_people import edit, erased, found

ADDRESS = "bluefox77@example.org"


@pytest.fixture
def chat(agent, say):
    def chat(*texts, policy="General"):
        session = start_session(agent, Policy.objects.get(name=policy))
        for text in texts:
            say(text, to=session)
        return session

    return chat


def general():
    return Policy.objects.get(name="General")


def erase(query, *sessions, reason="Asked"):
    return erase_person(None, sessions, {str(session.id): [] for session in sessions}, query, reason).details


def everything_in_policies():
    return str([(version.rules, version.hidden_terms) for version in PolicyVersion.objects.all()]).lower()


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("+1 (415) 555-0132", "415.555.0132", True),
        ("1-415-555-0132", "001 415 555 0132", True),
        ("+44 (0)20 7946 0958", "020 7946 0958", True),
        ("+44 020 7946 0958", "+442079460958", True),
        ("415 555 0132 ext. 12", "415-555-0132 x12", True),
        ("415-555-0132", "555-0132", False),
        ("415-555-0132", "15 555 0132", False),
        ("415-555-0132", "+44 415 555 0132", False),
        ("020 7946 0958", "207-946-0958", False),
        ("+44 20 7946 0958", "+49 20 7946 0958", False),
        ("415 555 0132 x12", "415 555 0132 x34", False),
    ],
)
def test_a_phone_number_is_the_same_only_as_a_whole(one, other, is_same):
    assert [Identity.parse(one).is_written_as(other), Identity.parse(other).is_written_as(one)] == [is_same] * 2


def test_only_an_exact_match_is_ticked_or_erased_unasked(chat, client, officer):
    theirs, local = chat("Her phone is +1 (415) 555-0132."), chat("His phone is 555-0132.")
    edit(general(), rules={"always_hidden": ("555-0132", "415.555.0132")})
    client.force_login(officer)

    page = client.post("/dashboard/people/", {"query": "415-555-0132", "reason": "Asked"}).text
    call_command("erase", "415-555-0132", reason="Asked", yes=True)

    assert [f'value="{session.id}" checked' in page for session in (theirs, local)] == [True, False]
    assert str(local.id) in page
    assert (erased(), general().hidden_terms) == ([theirs], ("555-0132",))


def test_a_full_name_also_offers_sessions_with_only_the_surname(chat, officer):
    whole, surname = chat("My name is Michael Torres."), chat("Mr. Torres wants a refund.")
    chat("Ms. Torres called.", "Her name is Maria Torres.")
    chat("My name is Michael Whitfield.")

    assert found(officer, "Michael Torres") == found(officer, "TORRES, Michael") == [whole, surname]


@pytest.mark.parametrize("is_held", [False, True])
def test_a_term_stays_while_a_namesakes_or_a_held_session_relies_on_it(chat, officer, say, provider, is_held):
    other = chat("The ticket is for quill harrow.")
    edit(general(), rules={"always_hidden": ("Quill Harrow",)})
    theirs = chat("My name is Quill Harrow.")
    if is_held:
        set_hold(officer, other, "Court order", on_hold=True)

    receipt = erase("Quill Harrow", theirs, *[other] * is_held)

    say("Thank quill harrow.", to=other)
    assert "harrow" not in str(provider.requests[-1]).lower()
    assert (receipt["terms"], receipt["terms_kept"]) == (0, 1)
    set_hold(officer, other, "Closed", on_hold=False)
    assert erase("Quill Harrow", other)["terms"] == 1
    assert "harrow" not in everything_in_policies()


def test_an_address_leaves_every_part_of_every_version_and_the_report_says_so(chat, officer):
    pattern = Pattern("VIP", r"\bbluefox77@example\.org|VIP-\d+", must_match=("VIP-1", f"to {ADDRESS}"))
    rules = {"system_prompt": f"Never write to {ADDRESS.upper()}.", "patterns": (pattern,)}
    edit(general(), rules=rules | {"always_hidden": (f"Mia <{ADDRESS}>", "Falcon")})
    edit(general(), rules={"always_hidden": ("Falcon",), "never_hidden": (ADDRESS,)})

    erase(ADDRESS)

    assert "bluefox" not in everything_in_policies()
    now = general().rules
    assert (now.system_prompt, now.always_hidden) == ("Never write to [erased].", ("Falcon",))
    assert now.patterns[0].must_match == ("VIP-1",)
    (table,) = [t for t in evidence_report(officer, Period.last(1), print).tables if t.title == "Policy changes"]
    told = [row[4] for row in table.rows if row[2:4] == ["General", 4]]
    assert told == ["Policy", "Terms always hidden", "Terms never hidden", "System prompt", "Patterns"]


@pytest.mark.parametrize(
    ("text", "address", "is_theirs"),
    [
        ("Mia Torres is at {}.", ADDRESS, True),
        ("Mia Torres, at {}, asks about Priya Raghunathan.", "mia.torres@example.org", True),
        ("Mia Torres asks about Priya Raghunathan, who is at {}.", ADDRESS, False),
    ],
)
def test_an_unticked_address_goes_if_it_can_only_be_theirs_and_is_reported_if_not(chat, text, address, is_theirs):
    edit(general(), rules={"always_hidden": (address,)})
    session = chat(text.format(address))

    preview = preview_erasure([session], {str(session.id): []}, "Mia Torres")
    receipt = erase("Mia Torres", session)

    assert (general().hidden_terms, receipt["policies_to_check"]) == (
        ((), []) if is_theirs else ((address,), ["General"])
    )
    assert preview.items() <= receipt.items()


def test_the_firms_own_address_stays_in_the_system_prompt(chat):
    edit(general(), rules={"system_prompt": "Refer people to help@example.org."})

    erase("Mia Torres", chat("Mia Torres wrote to help@example.org."))

    assert general().rules.system_prompt == "Refer people to help@example.org."


def test_what_any_policy_finds_is_masked_in_a_reason(chat):
    pattern = Pattern("MEMBER", r"zq-[a-z]{4}", score=0.3, context=("member",), must_match=("member zq-wxyz",))
    edit(Policy.objects.get(name="Finance"), rules={"patterns": (pattern,), "always_hidden": ("launch plan",)})
    session = chat("Mia Torres is member zq-wxyz.", policy="Finance")

    assert masked("About zq-abcd and the launch plan") == "About [Member] and the [Hidden term]"
    erase("Mia Torres", session, reason="Letter about wxyz")
    assert "wxyz" not in str(list(AuditEvent.objects.values())) + everything_in_policies()


def test_masking_a_reason_caches_no_name(installed):
    masked("Asked")
    before = terms_of.cache_info().misses

    assert "little" not in masked("little asked for it", about=["Michael Little"])
    assert terms_of.cache_info().misses == before


def test_a_process_keeps_no_term_or_expression_after_an_erasure(chat):
    def cached():
        return [cache.cache_info().currsize > 0 for cache in (terms_of, _compile, re2._Regexp._make)]

    def use_the_old_policy():
        Conversation(replace(old, patterns=(Pattern("MEMBER", "bluefox77"),))).screen_aside("Hello")

    edit(general(), rules={"always_hidden": (ADDRESS,)})
    old, session, watch = general().rules, chat(f"Write to {ADDRESS}."), ErasureWatch()
    use_the_old_policy()
    watch.look(0)
    assert all(cached())

    erase(ADDRESS, session)
    watch.look(5)
    assert not any(cached())
    assert "bluefox77" not in str(re._cache)

    use_the_old_policy()
    watch.look(10)
    assert all(cached())
    watch.look(5 + AGAIN_AFTER_SECONDS)
    assert not any(cached())


def test_lifting_a_hold_asks_first_if_retention_would_then_erase(chat, client, officer):
    with time_machine.travel(timezone.now() - timedelta(8)):
        session = chat("Hello")
    set_hold(officer, session, "Court order", on_hold=True)
    edit(general(), retention_days=7)
    client.force_login(officer)
    url, fields = f"/dashboard/sessions/{session.id}/", {"verdict": "lift", "note": "Closed"}

    assert "Lifting it erases this session" in client.get(url).text
    assert "erases it within a minute" in client.post(f"{url}hold/", fields).json()["error"]
    assert client.post(f"{url}hold/", fields | {"agreed": "erase"}).status_code == 200

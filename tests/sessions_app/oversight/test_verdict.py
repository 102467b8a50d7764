"""The session page says what left and why, and never more than the ledger records."""

from dataclasses import replace

import pytest

from engine import PRESETS
from sessions_app.chat.corrections.actions import hide_value, lift_detection, protect_now
from sessions_app.chat.sharing import share_value, stop_sharing
from sessions_app.models import ChatSession, Policy
from sessions_app.oversight.inspection import inspect
from sessions_app.oversight.what_left import Reason
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of
from sessions_app.privacy.erasure import erase_person
from tests.sessions_app.gateway.test_calls import ask, system  # noqa: F401
from tests.sessions_app.pipeline.test_exposure import port_closed

pytestmark = pytest.mark.one_database
NAME, SALARY = "My name is Michael Torres.", "I earn a salary of $84,500."
KOREAN = "지난주에 주문한 상품이 아직 도착하지 않았습니다."


def set_rules(session, rules=None, **changes):
    policy = Policy.objects.get(pk=session.policy_id)
    draft = draft_of(policy)
    save_policy(None, policy.pk, replace(draft, rules=replace(rules or draft.rules, **changes)), policy.current.number)


def shown(session):
    return inspect(ChatSession.objects.get(pk=session.pk))


def reasons(session):
    return {each.kind.name: each.reasons for each in shown(session)["exposures"]}


def verdict(session):
    found = shown(session)["verdict"]
    return found.sentence, found.tone


def test_the_verdict_follows_what_was_really_sent(session, say):
    set_rules(session, PRESETS["Support"])
    with port_closed():
        say(NAME)
    assert verdict(session) == ("Nothing has been sent to a provider.", "accent")
    say(NAME)
    assert verdict(session) == ("No detected value reached the provider in clear.", "accent")
    say(SALARY)
    assert verdict(session) == (
        "1 detected value reached the provider in clear, and it does not identify a person by itself.",
        "accent",
    )
    share_value(session.id, 1)
    assert reasons(session) == {"SALARY": [Reason.KEPT]}
    say("Thanks")
    assert verdict(session) == (
        "2 detected values reached the provider in clear, and 1 of them identifies a person (Name).",
        "warning",
    )

    stop_sharing(session.id, 1)
    set_rules(session, PRESETS["Support"], treatments={}, from_first_message={"PERSON", "SALARY"})
    say("And now?")
    assert reasons(session) == {"SALARY": [Reason.KEPT], "PERSON": [Reason.SHARED]}
    page = shown(session)
    assert [each.is_hidden for each in page["exposures"]] == [True, True]
    assert [frame["left"] for frame in page["growth"]["frames"]][1:4] == [[], ["SALARY"], ["SALARY", "PERSON"]]


def test_a_value_is_listed_under_its_first_reason_whatever_came_later(session, say, client, officer):
    say(NAME)
    lift_detection(session.id, 1, "Michael Torres")
    assert reasons(session) == {"PERSON": [Reason.BEFORE_TRIGGER]}
    assert verdict(session)[0].endswith("(Name; the agent marked 1 as not personal).")
    say("Thanks")
    hide_value(session.id, "Michael Torres", "PERSON")
    set_rules(session, PRESETS["Support"])

    assert reasons(session) == {"PERSON": [Reason.BEFORE_TRIGGER, Reason.LIFTED]}
    assert verdict(session)[1] == "danger"
    client.force_login(officer)
    page = client.get(f"/dashboard/sessions/{session.id}/").text
    order = ["it identifies a person (Name).", "before the trigger: 1.", "later: marked not personal", "version 1<"]
    places = [page.index(words) for words in (*order, "now hidden", 'id="graph"')]
    assert places == sorted(places)


def test_a_value_lifted_before_it_left_is_not_found_too_late(session, say):
    set_rules(session, PRESETS["Support"])
    say(NAME)
    lift_detection(session.id, 1, "Michael Torres")
    assert reasons(session) == {}
    say("The blue heron called")
    hide_value(session.id, "blue heron", "PERSON")

    assert [each.reasons for each in shown(session)["exposures"]] == [[Reason.LIFTED], [Reason.LATE]]


def test_what_was_missed_is_not_put_down_to_the_trigger_or_the_policy(session, say):
    say("They promised a quiet upgrade for order 55910274")
    hide_value(session.id, "quiet upgrade", "ORGANIZATION")
    say("Sorry, 55910274 is the account number")

    assert reasons(session) == {"ORGANIZATION": [Reason.LATE], "ACCOUNT_NUMBER": [Reason.LATE]}
    assert verdict(session)[0].startswith("At least 2 detected values")


def test_a_term_that_was_never_hidden_at_the_time_was_kept(session, say):
    set_rules(session, never_hidden=("Michael Torres",))
    say(NAME)
    set_rules(session, never_hidden=())
    protect_now(session.id)
    say(NAME)

    assert reasons(session) == {"PERSON": [Reason.KEPT]}


def test_an_unread_language_casts_doubt_only_if_it_may_have_left(session, say):
    set_rules(session, refuse_unread_languages=True)
    say(KOREAN)
    say("Hello")
    assert verdict(session)[1] == "accent"
    set_rules(session, refuse_unread_languages=False)
    say(KOREAN, answer=False)
    assert verdict(session)[1] == "accent"
    say("Thanks")

    sentence, tone = verdict(session)
    assert ("but text in Korean, which CAMP does not read" in sentence, tone) == (True, "warning")


def test_a_callers_instructions_count_too(ask):  # noqa: F811
    ask(system(f"{NAME} {SALARY}"), "Hello")

    assert reasons(ask.session) == {"SALARY": [Reason.KEPT]}


@pytest.mark.parametrize("is_estimated", [False, True])
def test_an_erased_session_keeps_its_verdict(session, say, client, officer, is_estimated):
    say(NAME)
    say(KOREAN)
    erase_person(None, [session], {str(session.id): [1]}, "nobody@example.org", "Asked")
    ChatSession.objects.update(is_estimated=is_estimated)
    client.force_login(officer)

    page = client.get(f"/dashboard/sessions/{session.id}/").text

    assert all(words in page for words in ("1 detected value reached", "text in Korean", "Types that left: Name."))
    assert ("it identifies a person" in page) is not is_estimated

"""Under a policy that hides from the first message: labels, restored values, and sharing one value."""

import json
import re
from dataclasses import replace
from html import unescape

import pytest

from engine import PRESETS, Treatment
from engine.detection import Pattern
from sessions_app.chat import sharing
from sessions_app.chat.actions import start_session
from sessions_app.chat.corrections.actions import hide_value, protect_now
from sessions_app.chat.preview import preview_next_message
from sessions_app.chat.transcript import requests_for_turn, state_after
from sessions_app.core.errors import Refused
from sessions_app.exports.fine_tuning.actions import _checked_messages
from sessions_app.models import Article, AuditEvent, ChatSession, Policy, Tally
from sessions_app.pipeline import ledger, turns
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of
from sessions_app.privacy.erasure import _erase

pytestmark = pytest.mark.one_database

NAME = "My name is Michael Torres."


@pytest.fixture
def session(agent):
    draft = replace(draft_of(Policy.objects.get(name="Strict")), name="Desk", rules=PRESETS["Support"])
    return start_session(agent, save_policy(None, None, draft))


def change_policy(session, **changes):
    policy = Policy.objects.get(pk=session.policy_id)
    draft = draft_of(policy)
    save_policy(None, policy.pk, replace(draft, rules=replace(draft.rules, **changes)), policy.current.number)


def fresh(session):
    return ChatSession.objects.get(pk=session.pk)


def shown(session, after=0):
    return state_after(fresh(session), after)["turns"]


def fates(parts):
    return {part["text"]: part["fate"] for part in parts if "type" in part}


def restored(turn):
    marks = re.findall(r'<mark class="restored" data-seen="(.*?)".*?>(.*?)</mark>', turn["reply_html"])
    return {unescape(text): unescape(seen) for seen, text in marks}


def last_request(provider):
    return json.dumps(provider.requests[-1])


def retry(session, index):
    turns.retry_reply(session, index)
    answer_waiting_turns(session.id)


def counted_in_clear():
    return dict(Tally.objects.filter(metric=Tally.Metric.SENT_IN_CLEAR).values_list("key", "count"))


def test_a_name_hidden_before_the_trigger_is_recorded_as_hidden(session, say, provider, officer, client):
    turn = say(NAME, answer=False)
    assert shown(session)[0]["fates"] == ["hidden"]
    answer_waiting_turns(session.id)

    assert (turn.decision, turn.triggered, fresh(session).triggered) == ("PSEUDONYMIZE", False, False)
    assert "Torres" not in last_request(provider)
    assert fates(shown(session)[0]["parts"]) == {"Michael Torres": "hidden"}
    assert say("How do refunds work?").decision == "PASS"
    assert counted_in_clear() == {}
    client.force_login(officer)
    assert "go out as typed" not in client.get(f"/dashboard/sessions/{session.id}/").text


def test_a_kept_value_is_shown_as_kept_and_not_marked_as_restored(session, say, officer, client):
    turn = say("Michael Torres earns a salary of $84,500.")
    change_policy(session, treatments={})

    (page,) = shown(session)
    assert fates(page["parts"]) == {"Michael Torres": "hidden", "$84,500": "kept"}
    assert list(restored(page)) == ["Michael Torres"]
    assert fates(requests_for_turn(turn)[0]["messages"][-1]["parts"])["$84,500"] == "kept"
    client.force_login(officer)
    assert "Kept by the policy: 1." in client.get(f"/dashboard/sessions/{session.id}/").text


@pytest.mark.both_databases
def test_a_term_hidden_between_screening_and_sending_is_said_to_be_hidden(session, say):
    say("the blue heron called", answer=False)
    hide_value(session.id, "blue heron", "CONFIDENTIAL_DATA")
    answer_waiting_turns(session.id)

    assert shown(session)[0]["fates"] == ["hidden"]


def test_a_value_hidden_after_it_left_is_not_marked_as_restored(session, say):
    say("the blue heron called")
    hide_value(session.id, "blue heron", "PERSON")

    assert (shown(session)[0]["fates"], restored(shown(session)[0])) == ([], {})


def test_a_restored_value_keeps_what_its_own_request_said(session, say, provider):
    change_policy(session, treatments={"AGE": Treatment.GENERALISE}, from_first_message={"AGE"})
    provider.reply = lambda messages: "At [AGE_1] she qualifies."
    say("She is 34 years old.")
    (seen,) = restored(shown(session)[0]).values()
    assert seen == "[AGE_1, 30 to 39]"
    assert seen in last_request(provider)

    change_policy(session, treatments={"AGE": Treatment.PLACEHOLDER})
    say("And now?")
    sharing.share_value(session.id, 1)
    say("And now?")

    assert [list(restored(turn).values()) for turn in shown(session)] == [[seen], ["[AGE_1]"], []]


def test_a_stand_in_that_cannot_be_restored_is_flagged(session, say, provider):
    provider.reply = lambda messages: "Dear **[PERSON_9]**,"
    say(NAME)

    (turn,) = shown(session)
    assert turn["unrestored"] == ["[PERSON_9]"]
    assert '<strong><mark class="unrestored">[PERSON_9]</mark></strong>' in turn["reply_html"]
    assert turn["reply_text"] == "Dear **[PERSON_9]**,"


@pytest.mark.both_databases
def test_a_shared_value_goes_alone_and_counts_once_it_leaves(session, say, provider, officer, client):
    say(f"{NAME} Write to mt.home@gmail.com.")
    before = fresh(session).revision
    sharing.share_value(session.id, 1)
    sharing.share_value(session.id, 1)

    assert [event.details for event in AuditEvent.objects.filter(action="value_shared")] == [{"type": "PERSON"}]
    assert (fresh(session).sent_in_clear, counted_in_clear()) == ({}, {})
    assert fates(shown(session, before)[0]["parts"]) == {"Michael Torres": "shared", "mt.home@gmail.com": "hidden"}

    retry(session, 0)
    assert "Michael Torres" in last_request(provider)
    assert "mt.home" not in last_request(provider)
    assert (fresh(session).sent_in_clear, counted_in_clear()) == ({"1": "PERSON"}, {"PERSON": 1})
    assert list(restored(shown(session)[0])) == ["mt.home@gmail.com"]
    assert "Torres" not in _checked_messages(fresh(session))[0]["content"]

    sharing.stop_sharing(session.id, 1)
    sharing.stop_sharing(session.id, 1)
    say("Is Michael Torres eligible?")
    assert "Torres" not in last_request(provider)
    assert AuditEvent.objects.filter(action="sharing_stopped").count() == 1
    assert [fates(turn["parts"])["Michael Torres"] for turn in shown(session)] == ["shared", "hidden"]
    client.force_login(officer)
    page = client.get(f"/dashboard/sessions/{session.id}/").text
    assert "Shared by the agent" in page
    assert "Torres" not in page


def test_a_share_taken_back_before_the_request_never_leaves(session, say, provider):
    say(NAME, answer=False)
    sharing.share_value(session.id, 1)
    sharing.stop_sharing(session.id, 1)
    answer_waiting_turns(session.id)

    assert "Torres" not in last_request(provider)
    assert fresh(session).sent_in_clear == {}


def test_what_was_hidden_by_hand_is_hidden_again_when_the_share_ends(session, say, provider):
    change_policy(session, from_first_message=frozenset())
    say("the blue heron called")
    hide_value(session.id, "blue heron", "CONFIDENTIAL_DATA")
    sharing.share_value(session.id, 1)
    sharing.stop_sharing(session.id, 1)
    say("greet blue heron")

    assert "heron" not in last_request(provider)


@pytest.mark.parametrize(
    ("changes", "value", "reason"),
    [
        ({"allow_sharing": False}, 1, "does not let agents share"),
        ({"treatments": {"PERSON": Treatment.BLOCK}}, 1, "blocks that type"),
        ({"always_hidden": ("Torres",)}, 1, "always hides"),
        ({"treatments": {"PERSON": Treatment.KEEP}}, 1, "as typed already"),
        ({"alpha": 0.2}, 2, "blocked value is never shared"),
    ],
)
def test_the_server_refuses_what_may_not_be_shared(session, say, agent, client, changes, value, reason):
    say(f"{NAME} My SSN is 512-34-7891.")
    change_policy(session, **changes)
    client.force_login(agent)

    assert reason in client.post(f"/chat/{session.id}/values/{value}/share/").json()["error"]
    assert not fresh(session).load_conversation().state.shared
    assert not AuditEvent.objects.filter(action="value_shared").exists()


def test_a_policy_that_ends_sharing_hides_the_value_again(session, say, provider):
    say(NAME)
    sharing.share_value(session.id, 1)
    change_policy(session, allow_sharing=False)
    say("And now?")

    assert "Torres" not in last_request(provider)
    assert fates(shown(session)[0]["parts"]) == {"Michael Torres": "hidden"}


def test_protecting_by_hand_does_not_end_a_share(session, say, provider):
    say(NAME)
    sharing.share_value(session.id, 1)
    protect_now(session.id)
    say("And now?")

    assert "Michael Torres" in last_request(provider)


def test_the_preview_offers_only_values_that_the_session_holds(session, say):
    say(NAME)
    preview = preview_next_message(fresh(session), "Michael Torres earns a salary of $84,500, at mt.home@gmail.com.")

    assert list(preview["fates"].values()) == ["hidden", "kept", "hidden"]
    assert preview["known_values"] == [1]


def test_a_value_in_a_passage_is_hidden_and_cannot_be_looked_up(session, say, provider, agent):
    text = "For a kettle refund, write to refunds.desk@gmail.com."
    article = Article.objects.create(team=agent.teams.create(name="Red"), title="Refunds", text=text)
    article.passages.create(title=article.title, text=text)
    provider.reply = lambda messages: "Noted."
    turn = say("What is the refund rule for a kettle?")

    assert "refunds.desk" not in last_request(provider)
    assert (turn.decision, turn.triggered, shown(session)[0]["fates"]) == ("PSEUDONYMIZE", False, ["hidden"])
    for action in (lambda: sharing.value_standing(fresh(session), 1), lambda: sharing.share_value(session.id, 1)):
        with pytest.raises(Refused, match="No message or reply"):
            action()


def test_a_share_in_mid_reply_leaves_that_reply_as_it_was_asked(session, say, provider, monkeypatch):
    record_request = ledger.record_request

    def then_share(*arguments):
        recorded = record_request(*arguments)
        sharing.share_value(session.id, 1)
        return recorded

    monkeypatch.setattr(ledger, "record_request", then_share)
    say(NAME)

    assert "Torres" not in last_request(provider)
    assert restored(shown(session)[0])["Michael Torres"] in last_request(provider)
    assert fresh(session).sent_in_clear == {}


def test_an_export_drops_hints_only_when_one_names_a_kept_value(session, say):
    treatments = {"AGE": Treatment.GENERALISE, "BAND": Treatment.KEEP}
    change_policy(session, treatments=treatments, from_first_message={"AGE"}, patterns=[Pattern("BAND", "30 to 39")])
    say("She is 34 years old.")
    assert "[AGE_1, 30 to 39]" in _checked_messages(fresh(session))[0]["content"]

    say("Use the tariff 30 to 39 for her.")
    assert "[AGE_1]" in _checked_messages(fresh(session))[0]["content"]


@pytest.mark.both_databases
def test_erasure_takes_what_the_model_saw_and_ends_sharing(session, say):
    assert say(NAME).restored
    _erase(None, [session], {"cause": "retention"})

    assert list(session.turns.values_list("sealed_restored", flat=True)) == [None]
    with pytest.raises(Refused, match="erased"):
        sharing.share_value(session.id, 1)

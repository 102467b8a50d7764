"""A rule that a policy gains holds for what an open session sends from then on."""

import json
from dataclasses import replace

import pytest

from engine.detection import Pattern
from sessions_app.chat.corrections.actions import hide_value
from sessions_app.chat.preview import preview_next_message
from sessions_app.pipeline import changes
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.turns import retry_reply
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of


def add_pattern(session, kind, **settings):
    policy = changes.load(session.id).policy
    draft = draft_of(policy)
    rules = replace(draft.rules, patterns=(Pattern(kind, r"zq/\w{6}"),), **settings)
    save_policy(session.owner, policy.pk, replace(draft, rules=rules), policy.current.number, "A new pattern")


def last_request(session, provider):
    """Without the system prompt. The ledger must give the same."""
    sent = [message["content"] for message in provider.requests[-1]["messages"]]
    recorded = changes.load(session.id).requests.latest("number").by_position()
    assert [recorded[position].text for position in sorted(recorded)] == sent
    return sent[1:]


def test_a_new_pattern_hides_the_history_from_a_retry_on_and_is_restored(session, say, provider):
    say("is zq/abcdef fine")
    say("and zq/ghijkl")
    add_pattern(session, "BADGE", from_first_message={"BADGE"})
    retry_reply(session, 1)
    answer_waiting_turns(session.id)

    assert last_request(session, provider) == ["is [BADGE_1] fine", "You said: is [BADGE_1] fine", "and [BADGE_2]"]
    assert session.turns.get(index=1).reply.text == "You said: and zq/ghijkl"
    assert "[BADGE_2]" in json.dumps(preview_next_message(changes.load(session.id), "so zq/ghijkl")["sent"])
    say("so zq/ghijkl")
    assert last_request(session, provider)[-1] == "so [BADGE_2]"


def test_a_new_pattern_can_start_protection_for_what_is_already_in_the_history(session, say, provider):
    say("is zq/abcdef fine")
    add_pattern(session, "BADGE", trigger_alone={"BADGE"})
    assert preview_next_message(changes.load(session.id), "thanks")["protection"] == "starts"
    assert say("thanks").decision == "PSEUDONYMIZE"
    assert last_request(session, provider)[0] == "is [BADGE_1] fine"
    assert list(changes.load(session.id).sent_in_clear.values()) == ["BADGE"]


@pytest.mark.parametrize("kind", ["BADGE", "ACCOUNT_NUMBER"])
def test_a_new_blocking_pattern_redacts_the_history(session, say, provider, kind):
    say("is zq/abcdef fine")
    add_pattern(session, kind, treatments={kind: "block"})
    say("thanks")

    assert last_request(session, provider) == ["is [BLOCKED] fine", "You said: is [BLOCKED] fine", "thanks"]
    # Only the types that no policy can unblock leave what is stored.
    stored = changes.load(session.id).title + session.turns.get(index=0).message.text
    assert ("abcdef" in stored) == (kind == "BADGE")


@pytest.mark.parametrize(("secret", "kind"), [("sunshine", "CREDENTIAL"), ("4821", "CARD_SECURITY_CODE")])
def test_a_secret_hidden_by_hand_is_not_sent_or_stored_when_typed_again(session, say, provider, secret, kind):
    say(f"he tried {secret} today")
    hide_value(session.id, secret, kind)
    assert say(f"so {secret} fails").message.text == "so [BLOCKED] fails"
    assert secret not in " ".join(last_request(session, provider))

import json
from dataclasses import replace

import pytest
from engine.policy import SHIPPED_POLICIES, Policy

from engine.conversation import Conversation
from engine.corrections import CannotCorrect
from engine.masking.last_check import find_leak
from engine.masking.rewriter import Rewriter
from engine.masking.state import SessionState
from engine.values.messages import Message, Role


def begin(*texts, **settings):
    conversation = Conversation(Policy(**settings))
    return conversation, [conversation.screen(text, turn).message for turn, text in enumerate(texts)]


def reloaded(conversation, **settings):
    state = SessionState.from_dict(json.loads(json.dumps(conversation.state.to_dict())))
    return Conversation(replace(conversation.policy, **settings), state)


def sent(conversation, history):
    return " | ".join(message.text for message in reloaded(conversation).protect(history).messages[1:])


@pytest.mark.parametrize(
    "kind",
    [
        "PERSON",
        "LOCATION",
        "USERNAME",
        "CONFIDENTIAL_DATA",
        "PHONE_NUMBER",
        "DATE_OF_BIRTH",
        "EMAIL_ADDRESS",
        "IBAN_CODE",
        "IP_ADDRESS",
        "AGE",
    ],
)
@pytest.mark.parametrize("text", ["blue heron", "will", "77"])
def test_hidden_text_leaves_the_whole_history_and_comes_back_in_replies(kind, text):
    conversation, history = begin(f"ask about {text} today", f"so {text.upper()} it is", threshold=99)
    conversation.hide(text, kind, history)
    history.append(conversation.screen(f"and {text} again", 2).message)

    assert f" {text} " not in sent(conversation, history).lower()
    assert not conversation.state.triggered
    reader = reloaded(conversation).reply_reader()
    reader.feed(conversation.for_model(history[0]).text)
    reader.close()
    assert reader.message.text == history[0].text
    assert find_leak(Rewriter(conversation.policy, conversation.state), Message(Role.USER, f"a {text} b"))


def test_hidden_text_takes_in_a_value_that_it_overlaps_and_beats_the_never_hidden_list():
    conversation, history = begin("I live in Austin, by the annex now", threshold=99, never_hidden=("annex",))
    conversation.hide("Austin, by the annex", "CONFIDENTIAL_DATA", history)
    assert sent(conversation, history) == "I live in [CONFIDENTIAL_DATA_1] now"


@pytest.mark.parametrize("text", ["", "...", "her", "absent", "x" * 201, "[BLOCKED]", "512-34-7891"])
def test_text_that_is_not_there_is_refused(text):
    conversation, history = begin("blue heron, my SSN is 512-34-7891")
    before = conversation.state.to_dict()
    with pytest.raises(CannotCorrect):
        conversation.hide(text, "PERSON", history)
    assert conversation.state.to_dict() == before


def test_a_lifted_wording_stays_lifted_until_the_policy_or_the_agent_says_otherwise():
    conversation, history = begin("I bank with Chase.", threshold=0)
    conversation.lift(history[0].spans[0].value_id, "Chase")
    again = reloaded(conversation).screen("I bank with Chase.", 1)
    assert again.entities == ()
    assert sent(conversation, history) == "I bank with Chase."
    for settings in (
        {"allow_lifting": False},
        {"always_hidden": ("Chase",)},
        {"treatments": {"ORGANIZATION": "block"}},
    ):
        assert "Chase" not in sent(reloaded(conversation, **settings), [*history, again.message])

    person = conversation.screen("My name is Chase Okafor.", 1).message
    assert "Chase" not in sent(conversation, [person])
    conversation.hide("Chase", "ORGANIZATION", history)
    assert "Chase" not in sent(conversation, history)


@pytest.mark.parametrize(
    "settings", [{"allow_lifting": False}, {"always_hidden": ("chase",)}, {"treatments": {"ORGANIZATION": "block"}}]
)
def test_what_a_policy_holds_cannot_be_lifted(settings):
    conversation, history = begin("I bank with Chase.")
    with pytest.raises(CannotCorrect, match="policy"):
        reloaded(conversation, **settings).lift(history[0].spans[0].value_id, "Chase")


def test_of_the_shipped_policies_only_strict_forbids_lifting():
    assert [name for name, policy in SHIPPED_POLICIES.items() if not policy.allow_lifting] == ["Strict"]

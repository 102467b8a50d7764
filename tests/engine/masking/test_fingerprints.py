import json

import pytest

from engine.values.messages import Form


def stored(chat):
    return json.dumps([chat.conversation.state.to_dict(), [message.to_dict() for message in chat.history]])


@pytest.mark.parametrize(
    ("first", "repeat", "sent"),
    [
        ("account number 55910274", "is 5591-0274 open?", "is [BLOCKED] open?"),
        ("account number 55910274", "ref55910274", "ref[BLOCKED]"),
        ("account number 55910274", "５５９１\u200b０２７４", "[BLOCKED]"),
        ("account number 55910274", "five five nine one 0274 it is", "[BLOCKED] it is"),
        ("account ending in 4872", "is 4872 still open?", "is [BLOCKED] still open?"),
        ("password: Tr0mbone!42", "I typed Tr0mbone!42 twice", "I typed [BLOCKED] twice"),
    ],
)
def test_a_blocked_value_is_recognised_again_without_its_label(chat_with, first, repeat, sent):
    chat = chat_with(threshold=99)
    chat.say(first)
    chat.say("thanks")
    assert (chat.say(repeat), chat.last.decision) == (sent, "BLOCK")
    assert not [secret for secret in ("55910274", '"4872', "mbone") if secret in stored(chat)]


@pytest.mark.parametrize("text", ["we shipped 4872 parcels", "see order 4872", "it cost $48.72", "build 148720"])
def test_four_digits_stay_where_they_are_something_else(chat_with, text):
    chat = chat_with(threshold=99)
    chat.say("account ending in 4872")
    assert (chat.say(text), chat.last.decision) == (text, "PASS")


def test_a_security_code_leaves_not_even_a_hash(chat_with):
    chat = chat_with()
    assert chat.say("the cvv is 737. Yes, 737.") == "the cvv is [BLOCKED]. Yes, [BLOCKED]."
    assert chat.conversation.state.to_dict()["fingerprints"] == {}


def test_the_same_value_hashes_differently_in_each_session(chat_with):
    chats = [chat_with(secret=secret) for secret in ("one", "two")]
    for chat in chats:
        chat.say("SSN 512-34-7891")
    one, two = (set(chat.conversation.state.to_dict()["fingerprints"]) for chat in chats)
    assert len(one | two) == 2


def test_a_phone_number_that_turns_out_to_be_an_account_leaves_the_state_and_the_history(chat_with):
    chat = chat_with({"415-867-5309": "PHONE_NUMBER"})
    chat.hear("Noted: 415 867 5309.")
    chat.say("sorry, account number 4158675309")
    assert chat.last.learnt_blocked_value
    assert chat.sent() == "[BLOCKED]\nNoted: [BLOCKED].\nsorry, account number [BLOCKED]"
    chat.history = [chat.conversation.redact(message) for message in chat.history]
    assert [message.spans[0].form for message in chat.history] == [Form.REDACTED_LATER] * 2 + [Form.REDACTED]
    assert "5309" not in stored(chat)
    chat.say("again, account number 4158675309")
    assert not chat.last.learnt_blocked_value


def test_a_redaction_sent_again_is_not_a_new_blocked_value(chat_with):
    chat = chat_with(threshold=99)
    assert (chat.say("password: [BLOCKED]"), chat.last.decision) == ("password: [BLOCKED]", "PASS")

"""A history that the caller keeps, through the callable session."""

import json

import pytest

from engine import CallStopped, CAMPMasker, CAMPSession, Policy

EMAIL = "m.torres@corp.test"


def user(text):
    return {"role": "user", "content": text}


def calling(**arguments):
    function = {"name": "find_customer", "arguments": json.dumps(arguments)}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]}


def test_a_tool_loop_keeps_real_values_and_goes_on_after_a_save():
    session, chat = CAMPSession(threshold=0), [user(f"Find {EMAIL}")]
    stand_in = session.mask_messages(chat)[0]["content"].removeprefix("Find ")
    chat.append(session.demask_message(calling(email=stand_in, hint="Ada Whitlock")))
    assert chat[-1] == calling(email=EMAIL, hint="Ada Whitlock")

    session = CAMPSession.from_dict(json.loads(json.dumps(session.to_dict())))
    chat.append({"role": "tool", "tool_call_id": "c", "content": '{"ssn": 512347891, "orders": 3}'})
    assert session.mask_messages(chat) == [
        user(f"Find {stand_in}"),
        calling(email=stand_in, hint="Ada Whitlock"),
        {"role": "tool", "tool_call_id": "c", "content": '{"ssn": "[BLOCKED]", "orders": 3}'},
    ]
    assert (session.to_dict()["turns"], "512347891" in json.dumps(session.to_dict())) == (1, False)


def test_a_retry_is_not_another_turn_but_the_same_words_after_a_reply_are():
    masker, chat = CAMPMasker(), [user("512347891")]
    assert masker.mask_messages(chat) == masker.mask_messages(chat) == chat
    assert masker.turns == 1
    chat += [masker.demask_message({"role": "assistant", "content": "What is your SSN?"}), user("512347891")]
    assert [message["content"] for message in masker.mask_messages(chat)][::2] == ["[BLOCKED]"] * 2
    assert (masker.turns, masker.last_result.decision) == (2, "BLOCK")


@pytest.mark.parametrize(
    ("message", "error", "cause"),
    [
        (user([{"type": "image_url", "image_url": "data:,scan"}]), CallStopped, "only text"),
        (user("My SSN is 512-34-7891."), CallStopped, "Social Security number"),
        ("Hello", ValueError, "OpenAI's shape"),
        ({"role": "tool", "content": "3"}, ValueError, "tool_call_id"),
    ],
)
def test_what_cannot_be_sent_says_why(message, error, cause):
    with pytest.raises(error, match=cause):
        CAMPMasker(policy=Policy(refuse_blocked=True)).mask_messages([message])

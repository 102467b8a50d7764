"""Checking only what is new gives what checking everything gives: the same request, or the same refusal."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from engine import PRESETS, Conversation, LastCheckFailed, Memo, Message, Policy, Role, SessionState, Treatment
from engine.corrections import CannotCorrect
from engine.detection import Pattern
from engine.masking.rewriter import Rewriter
from engine.values.parts import tool_result

# Each value as a message introduces it, and in spellings that nothing recognises until then.
VALUES = {
    "My customer is Michael Torres.": ["TORRES", "m. torres", "michael_torres", "line\\nmichael", "Torreses"],
    "Her name is Zoë Müller.": ["zoe muller", "Zo\\u00eb", "MÜLLER", "Müllers"],
    "Ask Anna Torres, his wife.": ["anna", "A. Torres"],
    "He lives in Portland, Oregon.": ["portland", "oregon"],
    "She works at Halvorsen Marine Ltd.": ["halvorsen marine", "Halvorsen"],
    "His salary is $84,500 a year.": ["84.5k", "84 500", "eighty-four thousand five hundred"],
    "Her date of birth is 4 March 1991.": ["1991-03-04", "March 4th, 1991", "04.03.1991"],
    "Call her on +1 415 555 0134.": ["(415) 555-0134", "4155550134"],
    "Write to lena.voss@example.com.": ["lena.voss%40example.com", "LENA.VOSS@EXAMPLE.COM"],
    "Her account number is 55910274.": ["55910274", "5591 0274"],
    "The password is Kettle2931!": ["Kettle2931"],
    "He is 47 years old.": ["aged 47", "forty-seven years old"],
    "The blue heron wore badge zq/abcdef.": ["blue heron", "zq/abcdef"],
}
SPELLINGS = [spelling for spellings in VALUES.values() for spelling in spellings]
POLICIES = [Policy(threshold=0), Policy(threshold=99), PRESETS["Support"], PRESETS["Strict"]]
EDITS = [
    {"always_hidden": ("blue heron",)},
    {"never_hidden": ("Portland",)},
    {"patterns": (Pattern("BADGE", r"zq/[a-z]{6}", 0.9),)},
    {"treatments": {"PERSON": Treatment.PLACEHOLDER}},
    {"treatments": {"EMAIL_ADDRESS": Treatment.BLOCK}},
    {"system_prompt": "You work for Halvorsen Marine in Portland."},
]


def step(random, conversation, history):
    """One thing that can happen between two requests. Most are messages, so that the memo has something to keep."""
    text = f"See {random.choice(SPELLINGS)} about {random.choice(SPELLINGS)} today."
    value = random.choice([*conversation.state.registry.values.values(), None])
    match random.randrange(26):
        case 0:
            conversation.policy = replace(conversation.policy, **random.choice(EDITS))
        case 1:
            conversation.trigger(len(history))
        case 2 if value:
            random.choice([conversation.share, conversation.stop_sharing])(value.value_id)
        case 3 if value:
            conversation.lift(value.value_id, value.value)
        case 4:
            conversation.hide(random.choice(["about", "blue heron"]), random.choice(["PERSON", "CREDENTIAL"]), history)
        case 5 if history:
            history.pop(random.randrange(len(history)))
        case 6:
            history[:] = map(conversation.redact, history)
        case 7:
            conversation.state = SessionState.from_dict(conversation.state.to_dict())
        case 8:
            history.append(Message.of(Role.TOOL, [tool_result("call", f'{{"note": "{text}"}}')]))
        case 9 | 10:
            history.append(conversation.screen(text, len(history)).message)
        case number if number % 2:
            history.append(Message(Role.ASSISTANT, text))
        case _:
            history.append(conversation.screen(random.choice(list(VALUES)), len(history)).message)


def verdict(conversation, history, memo):
    try:
        return conversation.protect(history, memo=memo).messages
    except LastCheckFailed as failure:
        return failure.position, failure.entity_type


@pytest.mark.parametrize("is_faulty", [False, True], ids=["sound masker", "masker that misses repeats"])
def test_a_memo_changes_neither_rendering_nor_verdict(is_faulty, monkeypatch):
    if is_faulty:
        monkeypatch.setattr(Rewriter, "_with_known_values", lambda self, message: message)
    refusals = 0
    for seed in range(12):
        random, requests, marks, history = Random(seed), Memo(), Memo(), []
        policy = replace(POLICIES[seed % len(POLICIES)], allow_sharing=True, allow_lifting=True)
        conversation = Conversation(policy, SessionState(secret=str(seed)))
        for _ in range(24):
            with suppress(CannotCorrect):
                step(random, conversation, history)
            remembered = verdict(conversation, history, requests)
            assert remembered == verdict(conversation, history, None), seed
            assert conversation.all_for_agent(history, marks) == list(map(conversation.for_agent, history)), seed
            refusals += isinstance(remembered[-1], str)
    assert refusals or not is_faulty

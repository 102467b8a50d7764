"""Files that a program saved with the released engine."""

import json

import pytest

from engine import CAMPSession
from tests.release.installation import FIXTURES

SAVED = json.loads((FIXTURES / "session.expected.json").read_text())
TEXT = "Please write to Michael Torres at michael.torres@corp.test."


@pytest.mark.parametrize(("name", "key"), [("session.json", None), ("session.encrypted", SAVED["key"].encode())])
def test_a_saved_session_goes_on_under_its_old_stand_ins(name, key):
    prompts = []

    def model(messages):
        prompts.append([message["content"] for message in messages])
        return f"You said: {messages[-1]['content']}"

    session = CAMPSession.load(FIXTURES / name, model, key=key)

    assert (session.cpe_score, session.pseudonym_map) == (SAVED["score"], SAVED["stand_ins"])
    assert session.chat(TEXT) == f"You said: {TEXT}"
    assert prompts == [[*SAVED["sent"], f"You said: {SAVED['sent'][-1]}", SAVED["sent"][-1]]]
    assert "Torres" not in str(prompts)


def test_an_exported_policy_still_drives_the_engine():
    sent = CAMPSession(policy=str(FIXTURES / "policy.json")).process("Badge EMP-77301 of Globex").sent_to_llm

    assert "77301" not in sent
    assert "Globex" in sent

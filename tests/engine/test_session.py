import pytest

from engine import CAMPSession


@pytest.fixture
def prompts():
    return []


@pytest.fixture
def echo(prompts):
    return lambda prompt: prompts.append(prompt) or prompt


def test_the_model_gets_stand_ins_and_the_caller_gets_real_values(echo, prompts):
    session = CAMPSession.wrap(echo, threshold=0.5)
    assert session.chat("Write to lena.voss@corp.test") == "Write to lena.voss@corp.test"
    assert "voss" not in prompts[0]
    assert (session.cpe_score, session.triggered) == (0.8, True)


def test_a_blocked_value_is_refused_without_calling_the_model(echo, prompts):
    reply = CAMPSession.wrap(echo).chat("My SSN is 512-34-7891.")
    assert "Social Security number" in reply
    assert "7891" not in reply
    assert prompts == []


def test_a_session_may_redact_a_blocked_value_and_go_on(echo, prompts):
    CAMPSession.wrap(echo, redact_blocked=True).chat("My SSN is 512-34-7891.")
    assert prompts == ["My SSN is [BLOCKED]."]


def test_a_session_without_a_model_processes_and_demasks_but_cannot_chat():
    session = CAMPSession(threshold=0)
    assert session.demask(session.process("Call 415-867-5309").sent_to_llm) == "Call 415-867-5309"
    with pytest.raises(RuntimeError, match="no model"):
        session.chat("Hello")

import asyncio
import json
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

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


@pytest.fixture
def chat_model(prompts):
    return lambda messages: prompts.append(messages) or f"Noted: {messages[-1]['content']}"


@pytest.mark.parametrize("is_async", [False, True])
def test_the_async_twin_takes_either_kind_of_function(echo, prompts, is_async):
    async def async_echo(prompt):
        return echo(prompt)

    session = CAMPSession.wrap(async_echo if is_async else echo, threshold=0)
    assert asyncio.run(session.achat("Write to lena.voss@corp.test")) == "Write to lena.voss@corp.test"
    assert "Social Security number" in asyncio.run(session.achat("My SSN is 512-34-7891."))
    assert prompts == [f"Write to {session.pseudonym_map['lena.voss@corp.test']}"]


def test_chat_with_an_async_function_points_to_its_twin():
    with pytest.raises(TypeError, match="achat"):
        CAMPSession.wrap(lambda prompt: asyncio.sleep(0)).chat("Hello")


def test_a_function_of_messages_gets_the_rewritten_history_without_refused_turns(chat_model, prompts):
    session = CAMPSession.wrap_messages(chat_model, threshold=1.0)
    session.chat("My name is Michael Torres.")
    assert prompts == [[{"role": "user", "content": "My name is Michael Torres."}]]
    session.chat("My SSN is 512-34-7891.")
    assert session.chat("Write to ana@corp.test") == "Noted: Write to ana@corp.test"
    name, email = map(session.pseudonym_map.get, ["Michael Torres", "ana@corp.test"])
    assert [(message["role"], message["content"]) for message in prompts[1]] == [
        ("user", f"My name is {name}."),
        ("assistant", f"Noted: My name is {name}."),
        ("user", f"Write to {email}"),
    ]


def test_a_message_whose_call_failed_is_sent_once_by_a_retry(prompts):
    def flaky(messages):
        prompts.append(messages)
        return [None, "Hi"][len(prompts) - 1]

    session = CAMPSession.wrap_messages(flaky)
    with pytest.raises(TypeError, match="must return a str"):
        session.chat("Hello")
    session.chat("Hello")
    assert prompts[1] == [{"role": "user", "content": "Hello"}]


@pytest.mark.parametrize("key", [None, Fernet.generate_key()], ids=["plain", "encrypted"])
def test_a_loaded_session_goes_on_as_the_saved_one_would(chat_model, prompts, tmp_path, key):
    path = tmp_path / "session.json"
    session = CAMPSession.wrap_messages(chat_model, threshold=0, redact_blocked=True)
    session.chat("I am Michael Torres, and my SSN is 512-34-7891.")
    session.save(path, key=key)
    loaded = CAMPSession.load(path, chat_model, key=key)
    assert session.chat("Tell Mr Torres at ana@corp.test") == loaded.chat("Tell Mr Torres at ana@corp.test")
    assert prompts[1] == prompts[2]
    assert loaded.cpe_score == session.cpe_score
    assert ("Torres" in path.read_text(), "512-34-7891" in path.read_text()) == (key is None, False)
    assert path.stat().st_mode & 0o077 == 0


def test_a_file_that_cannot_be_loaded_says_why(tmp_path):
    path = tmp_path / "session.json"
    CAMPSession().save(path, key=Fernet.generate_key())
    with pytest.raises(ValueError, match="Give its key"):
        CAMPSession.load(path)
    with pytest.raises(ValueError, match="key does not open"):
        CAMPSession.load(path, key=Fernet.generate_key())
    for content in ('{"version": 1, "mask', '{"version": 1, "masker": {}}', "[]"):
        path.write_text(content)
        with pytest.raises(ValueError, match="saved"):
            CAMPSession.load(path)


@pytest.mark.parametrize("escape", [r"\n", r"\t", r"\r\n"])
def test_an_escaped_line_break_does_not_hide_the_value_after_it(escape):
    sent = CAMPSession().process(f'{{"note": "On file:{escape}512-34-7891"}}').sent_to_llm
    assert "7891" not in sent
    assert json.loads(sent)["note"].startswith("On file:")


def test_a_session_saved_in_format_1_opens_whole(chat_model, prompts):
    session = CAMPSession.load(Path(__file__).with_name("saved_session_v1.json"), chat_model)
    assert session.chat("Thank Michael Torres") == "Noted: Thank Michael Torres"
    assert [message["content"] for message in prompts[0]] == [
        "I am Zachary Kelley, at yvonne@example.com",
        "Hello, Zachary Kelley.",
        "Thank Zachary Kelley",
    ]


def test_a_misspelt_type_to_block_is_an_error():
    with pytest.raises(ValueError, match="EMAIL"):
        CAMPSession(redaction_map={"EMAIL": "[mail]"})
    CAMPSession(redaction_map={"BADGE": "[badge]"}, extra_patterns=[{"entity": "BADGE", "pattern": r"B-\d{6}"}])

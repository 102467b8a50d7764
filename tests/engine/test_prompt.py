import pytest
from engine.policy import DEFAULT_SYSTEM_PROMPT

from engine.masking.rewriter import Rewriter
from engine.masking.vault import Vault
from engine.prompt import LastCheckFailed, ProtectedPrompt

NAME = {"Michael Torres": "PERSON"}


def test_only_protect_makes_a_protected_prompt():
    with pytest.raises(TypeError):
        ProtectedPrompt(())


def test_the_oldest_messages_are_dropped_to_fit(chat_with):
    chat = chat_with(NAME)
    chat.say("next")
    prompt = chat.conversation.protect(chat.history, lambda messages: len(messages) - 2)
    assert prompt.dropped == 1
    assert prompt.as_chat() == [
        {"role": "system", "content": DEFAULT_SYSTEM_PROMPT},
        {"role": "user", "content": "next"},
    ]


@pytest.mark.parametrize(
    ("owner", "method", "defect"),
    [
        (Rewriter, "for_model", lambda self, message: message),
        (Vault, "pseudonym", lambda self, value_id, text: text),
    ],
)
def test_the_last_check_stops_a_value_that_a_defect_left_in(chat_with, monkeypatch, owner, method, defect):
    chat = chat_with(NAME, told=False)
    chat.say("hello")
    chat.say("Michael Torres")
    monkeypatch.setattr(owner, method, defect)
    with pytest.raises(LastCheckFailed) as failure:
        chat.sent()
    assert (failure.value.position, failure.value.entity_type) == (1, "PERSON")
    assert "Torres" not in f"{failure.value} {failure.value!r}"


@pytest.mark.parametrize(
    ("text", "entity_type"), [("Hi Torres", "PERSON"), ("it is 512347891", "US_SSN"), ("falcon", "HIDDEN_TERM")]
)
def test_the_last_check_reads_text_that_has_no_spans(chat_with, monkeypatch, text, entity_type):
    chat = chat_with(NAME, always_hidden=("Falcon",))
    chat.say("SSN 512-34-7891")
    monkeypatch.setattr(Rewriter, "for_model", lambda self, message: message)
    with pytest.raises(LastCheckFailed, match=entity_type):
        chat.mask(text)


def test_values_that_are_words_of_the_prompt_a_placeholder_or_a_redaction_do_not_stop_a_request(chat_with):
    values = {"Copy": "PERSON", "Blocked": "ORGANIZATION", "Medical": "ORGANIZATION", "lupus": "MEDICAL"}
    chat = chat_with(values, always_hidden=("support", "1"))
    chat.say("SSN 512-34-7891")
    prompt = chat.conversation.protect(chat.history)
    assert [message.text for message in prompt.messages[-2:]] == ["[MEDICAL_1]", "SSN [BLOCKED]"]
    assert prompt.messages[0].text == DEFAULT_SYSTEM_PROMPT


def test_a_policys_own_system_prompt_is_masked_like_any_message(chat_with):
    chat = chat_with(NAME, system_prompt="Be kind to Michael Torres.")
    assert chat.conversation.protect([]).messages[0].text == f"Be kind to {chat.stand_ins['Michael Torres']}."

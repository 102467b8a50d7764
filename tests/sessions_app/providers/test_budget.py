from pathlib import Path

import pytest

from engine.values.messages import Message, Role
from sessions_app.providers import Kind, ProviderConfig, ProviderError, provider_for
from sessions_app.providers.budget import estimate_tokens

SYSTEM = Message(Role.SYSTEM, "Be brief.")
ROLES = {"u": Role.USER, "a": Role.ASSISTANT}


def fit(messages, context_tokens=None, port=8000):
    config = ProviderConfig(Kind.OPENAI, "m", f"http://localhost:{port}/v1", context_tokens=context_tokens)
    return provider_for(config, Path("unused")).fit(messages)


def history(roles, tokens_each=100):
    return [SYSTEM, *(Message(ROLES[role], "7" * tokens_each) for role in roles)]


@pytest.mark.parametrize(
    ("roles", "context_tokens", "dropped"),
    [
        ("uauau", 1000, 0),
        ("auau", 1000, 0),
        ("uauau", 600, 2),  # all five would fit, but would leave no room for the reply
        ("uauau", 350, 4),  # two would fit, but the first of them is half a turn
        ("uauuu", 350, 3),
        ("", 350, 0),
    ],
)
def test_the_oldest_whole_turns_are_dropped(roles, context_tokens, dropped):
    assert fit(history(roles), context_tokens) == dropped


@pytest.mark.parametrize("messages", [history("uau", 400), [Message(Role.SYSTEM, "7" * 400), Message(Role.USER, "Hi")]])
def test_a_last_message_that_cannot_fit_is_an_error(messages):
    with pytest.raises(ProviderError) as raised:
        fit(messages, 400)
    assert raised.value.code == "context_full"


def test_ollama_is_assumed_to_have_a_small_context_unless_told_otherwise():
    messages = history("ua" * 50 + "u")
    assert fit(messages, port=11434) > 0
    assert fit(messages, 32768, port=11434) == fit(messages) == 0


def test_digits_and_other_scripts_cost_more_than_english_prose():
    prose = estimate_tokens("word " * 20)
    assert estimate_tokens("12345" * 20) > 3 * prose
    assert estimate_tokens("请帮我退款" * 20) > 3 * prose

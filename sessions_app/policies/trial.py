"""A typed conversation under unsaved rules. Nothing is stored or sent."""

from typing import Any

from engine import CONTEXT_MESSAGES, Conversation, LastCheckFailed, Message, SessionState, language_names
from sessions_app.core.errors import Refused
from sessions_app.core.parts import parts_of
from sessions_app.policies.selectors import Rules

MOST_MESSAGES = 30
MOST_CHARACTERS = 10_000


def try_conversation(rules: Rules, typed: str) -> list[dict[str, Any]]:
    """One message a line."""
    texts = [line for line in typed.replace("\0", "").splitlines() if line.strip()]
    if len(texts) > MOST_MESSAGES or len(typed) > MOST_CHARACTERS:
        raise Refused(f"Try it takes up to {MOST_MESSAGES} lines and {MOST_CHARACTERS:,} characters.")
    # A fixed seed, so that stand-ins do not change with every key.
    conversation = Conversation(rules, SessionState(secret="0" * 64))
    history: list[Message] = []
    turns = []
    for index, text in enumerate(texts):
        screening = conversation.screen(text, index, [message.text for message in history[-CONTEXT_MESSAGES:]])
        refused = screening.is_refused
        history += [] if refused else [screening.message]
        try:
            request = () if refused else conversation.protect(history).messages[1:]
        except LastCheckFailed as failure:
            raise Refused(f"Nothing would be sent. {failure}") from None
        turns.append(
            {
                "parts": parts_of(screening.message),
                "decision": screening.decision,
                "unread_languages": language_names(screening.unread_languages),
                "score": screening.score,
                "band": screening.band,
                "starts_protection": conversation.state.trigger_turn == index,
                "request": [parts_of(message) for message in request],
            }
        )
    return turns

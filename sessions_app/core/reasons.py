"""Reasons and notes go into the audit trail, which outlives erasure, so they are masked first."""

from collections.abc import Iterable
from dataclasses import replace

from engine import Conversation, Policy, entity_type
from engine.text import words_of
from sessions_app.core.errors import Refused
from sessions_app.core.text import storable
from sessions_app.models import ChatSession

LONGEST = 2000


def masked(text: str, session: ChatSession | None = None, *, called: str = "reason", about: Iterable[str] = ()) -> str:
    """The text with each value, and each one that the session knows, replaced by the name of its type.

    `about` are a person's values, whose words are masked whether or not detection would find them.
    """
    text = storable(text).strip()
    if not 0 < len(text) <= LONGEST:
        raise Refused(f"Give a {called} of up to {LONGEST:,} characters.")
    # Only those that are in the text, since a search can bring thousands.
    typed = set(words_of(text))
    words = {word for value in about for word in words_of(value) if len(word) > 2 and word in typed}
    conversation = session.load_conversation() if session else Conversation(Policy())
    hidden = (*conversation.policy.always_hidden, *words)
    conversation.policy = replace(conversation.policy, always_hidden=hidden, never_hidden=())
    pieces = conversation.screen_aside(text).pieces()
    return "".join(f"[{entity_type(span.entity_type).label}]" if span else piece for piece, span in pieces)

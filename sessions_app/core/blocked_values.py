"""Taking blocked values out of text that belongs to no session."""

from collections import Counter
from collections.abc import Iterable

from engine import Conversation, Form, Message, entity_type
from sessions_app.core.text import storable
from sessions_app.models import Policy


def screen_together(texts: Iterable[str]) -> list[Message]:
    """Under the default policy. It can take seconds, so call it outside a transaction."""
    conversation = Conversation(Policy.objects.get(is_default=True).rules)
    screened = [conversation.screen_aside(storable(text)) for text in texts]
    # One may give away a value in another.
    return list(map(conversation.for_agent, screened))


def blocked_in(messages: Iterable[Message]) -> Counter[str]:
    return Counter(span.entity_type for message in messages for span in message.spans if span.form is not Form.REAL)


def removals(blocked: Counter[str]) -> str:
    counts = ", ".join(f"{entity_type(kind).label} ({count})" for kind, count in blocked.items())
    return counts and f"Blocked values were removed: {counts}."

"""Reasons and notes go into the audit trail, which outlives erasure, so they are masked first."""

from collections.abc import Iterable
from dataclasses import replace

from engine import HIDDEN_TERM, Conversation, entity_type
from engine import Policy as Rules
from engine.text import Entity, Terms, merged, splice, words_of
from sessions_app.core.errors import Refused
from sessions_app.core.text import storable
from sessions_app.models import ChatSession, Policy

LONGEST = 2000


def masked(text: str, session: ChatSession | None = None, *, called: str = "reason", about: Iterable[str] = ()) -> str:
    """The text with each value that the session or any policy knows or finds replaced by the name of its type.

    `about` are a person's values, whose words are masked whether or not detection would find them.
    """
    text = storable(text).strip()
    if not 0 < len(text) <= LONGEST:
        raise Refused(f"Give a {called} of up to {LONGEST:,} characters.")
    conversation = session.load_conversation() if session else Conversation(Rules())
    conversation.policy = replace(conversation.policy, never_hidden=())
    message = conversation.screen_aside(text)
    text, found = message.text, [Entity(span.entity_type, span.start, span.end, 1.0) for span in message.spans]
    policies = [policy.rules for policy in Policy.objects.all()]
    # Whatever its score, since a reason seldom has the words around a value that a conversation has.
    found += [entity for rules in policies for pattern in rules.patterns for entity in pattern.find(text)]
    words = {word for value in about for word in words_of(value) if len(word) > 2}
    # Not as a policy's terms, which are cached.
    terms = Terms(words.intersection(words_of(text)).union(*(rules.always_hidden for rules in policies)))
    found += [Entity(HIDDEN_TERM, start, end, 1.0) for start, end in terms.find(text)]
    whole = merged(found, lambda entity: entity.entity_type != HIDDEN_TERM)
    return splice(text, ((one.start, one.end, f"[{entity_type(one.entity_type).label}]") for one in whole))

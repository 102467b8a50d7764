"""Bringing a session's state up to the rules that its policy gained, so that they hold for its history too."""

from collections.abc import Iterator, Sequence

from engine.detection import detect
from engine.extraction import enter_value, forget_blocked_values
from engine.masking.new_rules import mark_of
from engine.masking.rewriter import Rewriter
from engine.masking.spans import Cover
from engine.masking.stand_ins import StandInSource
from engine.masking.state import SessionState
from engine.policies.policy import Policy
from engine.values.entities import Entity
from engine.values.messages import Message, Role


def catch_up(policy: Policy, state: SessionState, history: Sequence[Message]) -> set[str]:
    """A new pattern's values get stand-ins, and newly blocked ones a hash. Gives the types found in users' messages."""
    rewriter = Rewriter(policy, state)
    if not (rewriter.new_rules.patterns or rewriter.new_rules.blocked_types):
        return set()
    found = [(message, entity) for message in history for entity in rewriter.new_matches(message)]
    unread = _unread_replies(rewriter, history)
    found += [(reply, entity) for reply in unread.values() for entity in _newly_blocked(rewriter, reply)]
    if not (found or unread):
        return set()
    with state.transaction() as draft:
        rewriter = Rewriter(policy, draft)
        source = StandInSource(draft.secret, draft.vault, nearby=tuple(message.text for message in history))
        learnt = False
        for message, entity in found:
            text = message.text
            if entity.entity_type in policy.blocked_types:
                learnt |= draft.fingerprints.add(draft.secret, entity.entity_type, text[entity.start : entity.end])
            else:
                enter_value(rewriter, source, text, entity)
        if learnt:
            forget_blocked_values(rewriter)
        draft.replies_read |= frozenset(unread)
    return {entity.entity_type for message, entity in found if message.role is Role.USER}


def _unread_replies(rewriter: Rewriter, history: Sequence[Message]) -> dict[str, Message]:
    """A message has a span on each value. A reply has none on what the model wrote itself, so it is read, once."""
    state, types = rewriter.state, sorted(rewriter.new_rules.blocked_types)
    replies = {mark_of(state, types, each.text): each for each in history if types and each.role is Role.ASSISTANT}
    return {mark: reply for mark, reply in replies.items() if mark not in state.replies_read}


def _newly_blocked(rewriter: Rewriter, reply: Message) -> Iterator[Entity]:
    policy = rewriter.policy
    marked = Cover((span.start, span.end) for span in reply.spans)
    for entity in detect(reply.text, min_confidence=policy.min_confidence, blocked=policy.blocked_types):
        if entity.entity_type in rewriter.new_rules.blocked_types and not marked.holds(entity.start, entity.end):
            yield entity

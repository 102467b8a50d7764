"""The rules that a policy gained while a session was open. Its earlier messages were not screened under them."""

from collections.abc import Iterator
from hashlib import blake2b

from engine.detection import Pattern
from engine.masking.state import SessionState
from engine.policies.policy import Policy
from engine.values.entities import ALWAYS_BLOCKED, ENTITY_TYPES, Entity


def note_rules(policy: Policy, state: SessionState) -> None:
    """Call it for each text that is screened."""
    rules: list[Pattern | str] = [*policy.patterns, *_blocked_by_choice(policy)]
    marks = frozenset(_mark(policy, state, rule) for rule in rules)
    state.rules_throughout = marks if state.rules_throughout is None else marks & state.rules_throughout


class NewRules:
    def __init__(self, policy: Policy, state: SessionState) -> None:
        def is_new(rule: Pattern | str) -> bool:
            return _mark(policy, state, rule) not in (state.rules_throughout or ())

        self._policy = policy
        self.patterns = list(filter(is_new, policy.patterns))
        self.blocked_types = set(filter(is_new, _blocked_by_choice(policy)))

    def matches(self, text: str) -> Iterator[Entity]:
        found = (entity for pattern in self.patterns for entity in pattern.find(text))
        least = self._policy.min_confidence
        return (entity for entity in found if entity.score >= least or entity.entity_type in ALWAYS_BLOCKED)


def mark_of(state: SessionState, *parts: object) -> str:
    """Keyed, since a pattern may spell out a value."""
    return blake2b(ascii(parts).encode(), key=state.secret.encode(), digest_size=8).hexdigest()


def _mark(policy: Policy, state: SessionState, rule: Pattern | str) -> str:
    if isinstance(rule, str):
        return mark_of(state, rule)
    is_blocked = rule.entity in policy.blocked_types
    return mark_of(state, rule.entity, rule.pattern, rule.score, rule.context, is_blocked, float(policy.min_confidence))


def _blocked_by_choice(policy: Policy) -> set[str]:
    return ENTITY_TYPES.keys() & policy.blocked_types - ALWAYS_BLOCKED

"""What becomes of a value in a request, and why, in the words that agents and officers share."""

from collections.abc import Collection
from enum import StrEnum
from functools import lru_cache

from engine import Conversation, Form, Policy, Span, types_to_hide_as
from sessions_app.models.policies import parsed_rules
from sessions_app.policies.hiding import When, labels_by_when, subjects_of


class Fate(StrEnum):
    BLOCKED = "blocked"
    HIDDEN = "hidden"
    # The three ways to go in clear: the policy never hides it, the agent shared it, or it was not hidden yet.
    KEPT = "kept"
    SHARED = "shared"
    CLEAR = "clear"


def fate_of(span: Span, conversation: Conversation, policy: Policy, shared: Collection[int]) -> Fate:
    """For a span of a request that was made under `policy`, while the values in `shared` were shared."""
    if span.form is Form.REDACTED:
        return Fate.BLOCKED
    if span.form is Form.STAND_IN:
        return Fate.HIDDEN
    return why_in_clear(span.value_id, conversation, policy, shared)


def why_in_clear(value_id: int | None, conversation: Conversation, policy: Policy, shared: Collection[int]) -> Fate:
    if value_id in shared:
        return Fate.SHARED
    value = conversation.state.registry.values.get(value_id or 0)
    return Fate.KEPT if value and not policy.hides(value.subject, triggered=True) else Fate.CLEAR


def shared_now(conversation: Conversation) -> list[int]:
    """The shared values that do go in clear. A change of policy can hide one again."""
    state = conversation.state
    return sorted(number for number in state.shared & state.registry.values.keys() if not conversation.hides(number))


def fate_now(conversation: Conversation, value_id: int) -> Fate:
    if conversation.value(value_id).entity_type in conversation.policy.blocked_types:
        return Fate.BLOCKED
    if conversation.hides(value_id):
        return Fate.HIDDEN
    return why_in_clear(value_id, conversation, conversation.policy, conversation.state.shared)


def what_is_hidden(policy: Policy) -> dict[str, list[str]]:
    """The labels of what a policy hides from the first message, hides once triggered, and keeps."""
    labels = (pair for name in types_to_hide_as(policy) for pair in subjects_of(name).items())
    grouped = labels_by_when(policy, labels)
    return {"first": grouped[When.FIRST], "later": grouped[When.TRIGGERED], "kept": grouped[When.NEVER]}


@lru_cache(maxsize=64)
def hidden_under(rules_as_json: str) -> dict[str, list[str]]:
    """`what_is_hidden` by a stored version's rules. Every update of a page holds it."""
    return what_is_hidden(parsed_rules(rules_as_json))

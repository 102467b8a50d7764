"""The ways in which a session starts to be protected."""

from collections.abc import Iterable
from enum import StrEnum

from engine.policies.policy import Policy


class TriggerReason(StrEnum):
    THRESHOLD = "threshold"
    DISTINCT_VALUES = "distinct values"
    TYPE_ALONE = "type alone"
    BY_HAND = "by hand"


def trigger_reason(policy: Policy, score: float, types: Iterable[str], distinct_values: int) -> TriggerReason | None:
    if score >= policy.threshold:
        return TriggerReason.THRESHOLD
    if not policy.trigger_alone.isdisjoint(types):
        return TriggerReason.TYPE_ALONE
    if policy.distinct_values_trigger is not None and distinct_values >= policy.distinct_values_trigger:
        return TriggerReason.DISTINCT_VALUES
    return None

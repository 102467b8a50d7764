"""What a session would have done under other numbers, from its detections alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.policies.policy import Policy
from engine.risk.graph import Graph
from engine.risk.score import cpe
from engine.risk.triggers import trigger_reason
from engine.values.entities import Treatment


class Detections(NamedTuple):
    """One turn."""

    types: Iterable[str]
    # By type, the values that first left with this turn, unless they were hidden.
    new_values: Mapping[str, int]
    distinct_values: int


class Outcome(NamedTuple):
    triggered: bool
    values_in_clear: int


class Replay:
    """A policy at each of several thresholds."""

    def __init__(self, policy: Policy, thresholds: Sequence[float]) -> None:
        self._policy = policy
        self._variants = [replace(policy, threshold=threshold) for threshold in thresholds]

    def outcomes(self, turns: Iterable[Detections]) -> list[Outcome]:
        graph = Graph()
        outcomes = [Outcome(False, 0)] * len(self._variants)
        for index, turn in enumerate(turns):
            graph.add_message(set(turn.types), index)
            score = cpe(graph, self._policy)
            kept = self._count(turn, {Treatment.KEEP})
            unblocked = self._count(turn, set(Treatment) - {Treatment.BLOCK})
            for at, variant in enumerate(self._variants):
                triggered, in_clear = outcomes[at]
                triggered = triggered or trigger_reason(variant, score, graph.nodes, turn.distinct_values) is not None
                outcomes[at] = Outcome(triggered, in_clear + (kept if triggered else unblocked))
        return outcomes

    def _count(self, turn: Detections, treatments: set[Treatment]) -> int:
        return sum(count for name, count in turn.new_values.items() if self._policy.treatment(name) in treatments)

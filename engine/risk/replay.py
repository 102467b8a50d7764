"""What a session would have done under other numbers, from its detections alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.policies.policy import Policy
from engine.risk.graph import Graph
from engine.risk.score import cpe
from engine.risk.triggers import trigger_reason


class Detections(NamedTuple):
    """One turn."""

    types: Iterable[str]
    # By type or grain, the values that first left with this turn, unless they were hidden.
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
            after, before = self._in_clear(turn, triggered=True), self._in_clear(turn, triggered=False)
            for at, variant in enumerate(self._variants):
                triggered, in_clear = outcomes[at]
                triggered = triggered or trigger_reason(variant, score, graph.nodes, turn.distinct_values) is not None
                outcomes[at] = Outcome(triggered, in_clear + (after if triggered else before))
        return outcomes

    def _in_clear(self, turn: Detections, *, triggered: bool) -> int:
        hides = self._policy.hides
        return sum(count for subject, count in turn.new_values.items() if not hides(subject, triggered=triggered))

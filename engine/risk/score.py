"""Cumulative PII exposure (CPE): the sum over nodes of weight * (1 + alpha * degree)."""

from dataclasses import dataclass
from enum import StrEnum

from engine.policies.policy import Policy
from engine.risk.graph import Graph


class Band(StrEnum):
    LOW = "LOW"
    MODERATE = "MODERATE"
    HIGH = "HIGH"
    CRITICAL = "CRITICAL"


@dataclass(frozen=True, slots=True)
class Share:
    """One type's part in the score."""

    entity_type: str
    weight: float
    degree: int
    contribution: float


def shares(graph: Graph, policy: Policy) -> list[Share]:
    degree = graph.degree()
    factor = 1 + policy.alpha * degree
    return [Share(name, policy.weight(name), degree, policy.weight(name) * factor) for name in graph.nodes]


def cpe(graph: Graph, policy: Policy) -> float:
    # Rounded, so that a score which equals the threshold on paper does not miss it by a float's error.
    return round(sum((share.contribution for share in shares(graph, policy)), 0.0), 9)


def band_of(score: float) -> Band:
    if score < 1:
        return Band.LOW
    if score < 2:
        return Band.MODERATE
    return Band.HIGH if score < 3 else Band.CRITICAL

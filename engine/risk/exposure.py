"""Exposure: CPE's formula over the types of which a value reached a provider in clear."""

from collections.abc import Iterable

from engine.detection.grains import split_by_grain
from engine.policies.policy import Policy
from engine.risk.graph import Graph, Node
from engine.risk.registry import Value
from engine.risk.score import cpe
from engine.values.entities import SPECIAL_CATEGORIES, Entity, subject_of

# What many people share. Only several of these together point at one of them.
_DESCRIBING = frozenset(
    {
        *("LOCATION.town", "LOCATION.region", "ORGANIZATION.other", "ORGANIZATION.well_known", "SWIFT_BIC"),
        *("AGE", "MEDICAL", "ETHNICITY", *SPECIAL_CATEGORIES),
        *("SALARY", "FINANCIAL_AMOUNT", "FINANCIAL_METRIC", "INTERNAL_PROJECTION", "CONFIDENTIAL_DATA"),
    }
)


def exposure_score(types: Iterable[str], policy: Policy) -> float:
    return cpe(Graph(dict.fromkeys(sorted(types), Node(0, 0))), policy)


def is_identifying(name: str, grain: str = "") -> bool:
    """Whether such a value points at one person by itself. A policy's own types and terms are taken to."""
    return subject_of(name, grain) not in _DESCRIBING


def identifies(value: Value) -> bool:
    """`is_identifying` for a value of a session. The first release stored places without their grain."""
    if value.entity_type == "LOCATION" and not value.grain:
        parts = split_by_grain(value.value, Entity("LOCATION", 0, len(value.value), 1.0))
        return any(is_identifying("LOCATION", part.grain) for part in parts)
    return is_identifying(value.entity_type, value.grain)

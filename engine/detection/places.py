"""Make whole places from their parts."""

from dataclasses import replace
from itertools import pairwise

from engine.detection.regions import is_region
from engine.values.entities import Entity

_JOINTS = {" ", ", ", ",", "\n", ",\n", "., "}


def complete_places(text: str, findings: list[Entity]) -> list[Entity]:
    """The findings, plus one over each two parts of an address, or a town and its region."""
    places = sorted((found for found in findings if found.entity_type == "LOCATION"), key=lambda found: found.start)
    return findings + [
        replace(first, end=second.end, score=min(first.score, second.score))
        for first, second in pairwise(places)
        if _are_one_place(text, first, second)
    ]


def _are_one_place(text: str, first: Entity, second: Entity) -> bool:
    if text[first.end : min(second.start, first.end + 4)] not in _JOINTS:
        return False
    return is_region(text[second.start : second.end]) or any(map(str.isdigit, text[first.start : second.end]))

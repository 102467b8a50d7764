"""Make whole places from their parts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from engine.detection import lexicon
from engine.detection.addresses import find_streets, whole_address
from engine.detection.quantities import quantities
from engine.detection.regions import COUNTRY_ALIASES
from engine.detection.rules.person import MONTHS
from engine.detection.vetting import may_be_person
from engine.values.entities import Entity

_WORD = re.compile(r"\w+")
_CAPITALISED = re.compile(r"\b(?=([A-Z][a-z]{2,14})( [A-Z][a-z]{2,14})?\b)")
_IN_TOWN = re.compile(r" in ([A-Z][a-z]{2,24})\b")
# From this score up a finding rests on a rule, so an address does not run over it.
_SURE = 0.75
_JOINTS = {" ", ", ", ",", "\n", ",\n", "., "}


def complete_places(text: str, findings: list[Entity]) -> list[Entity]:
    """The findings, plus streets, countries and states, with each address followed to its edges."""
    findings = [*findings, *find_streets(text)]
    # A country in a text that is about nobody ("Do you ship to Peru?") is not personal.
    findings = [*findings, *_regions(text, findings)] if findings else findings
    others = [found for found in findings if found.entity_type != "LOCATION"]
    sure = {offset for found in others if found.score >= _SURE for offset in range(found.start, found.end)}
    parts = [found for found in findings if found.entity_type == "LOCATION"]
    stops = sure | quantities(text) if parts else sure
    places = [whole_address(text, found, stops) for found in parts if not _is_label_and_value(text, found, sure)]
    places += [whole_address(text, town, stops) for street in places for town in _town_of(text, street)]
    places.sort(key=lambda found: found.start)
    return (
        others
        + places
        + [
            replace(first, end=second.end, score=min(first.score, second.score))
            for first, second in pairwise(places)
            if _are_one_place(text, first, second)
        ]
    )


def _town_of(text: str, street: Entity) -> Iterator[Entity]:
    town = _IN_TOWN.match(text, street.end)
    if town and not lexicon.is_ordinary_word(town[1]) and not re.fullmatch(MONTHS, town[1], re.IGNORECASE):
        yield replace(street, start=town.start(1), end=town.end())


def _is_label_and_value(text: str, place: Entity, sure: set[int]) -> bool:
    """Whether a rule explains all of it but one plain word, as in "cell 415 555 0132"."""
    left = [word[0] for word in _WORD.finditer(text, place.start, place.end) if word.start() not in sure]
    return place.end - 1 in sure and len(left) == 1 and (len(left[0]) == 1 or lexicon.is_ordinary_word(left[0]))


def _regions(text: str, findings: list[Entity]) -> Iterator[Entity]:
    taken = {offset for found in findings for offset in range(found.start, found.end)}
    for match in _CAPITALISED.finditer(text):
        for name in (match[1], match[1] + (match[2] or "")):
            if (name.lower() in lexicon.regions() or name.lower() in COUNTRY_ALIASES) and match.start() not in taken:
                region = Entity("LOCATION", match.start(), match.start() + len(name), 0.45)
                yield replace(region, entity_type="PERSON") if may_be_person(text, region) else region


def _are_one_place(text: str, first: Entity, second: Entity) -> bool:
    if text[first.end : min(second.start, first.end + 4)] not in _JOINTS:
        return False
    name = text[second.start : second.end]
    is_wider = name.lower() in lexicon.regions() or name in lexicon.us_states()
    return is_wider or any(map(str.isdigit, text[first.start : second.end]))

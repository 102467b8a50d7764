"""Names that a person shares with a brand, a region or a drug. A policy may keep those, so in doubt it is a name."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.detection import brands, lexicon, regions
from engine.detection.medical import is_medical_word
from engine.detection.overlaps import SURE
from engine.values.entities import NAMED_TYPES, Entity

_PAIR = re.compile(r"\b(?=([A-Z][a-z]{2,14}) ([A-Z][a-z]{2,14})\b)")
# The per cent of people in the US census who have a name, and a word's frequency on the Zipf scale.
_COMMON, _EVERYDAY = 0.01, 5.2
_SCORE = 0.45
_PLACE_BEFORE = re.compile(r"(?:\b(?:in|near|of|county|co)\.?|,) \Z", re.IGNORECASE)
_FIRM_BEFORE = re.compile(
    r"\b(?:an?|the|his|her|their|my|our|at|with|from|by|via|to|on|and|or|bank|employer|bei|chez|en|con|presso|bij|n[oa])"
    r"\W{1,3}\Z",
    re.IGNORECASE,
)


def find_listed(text: str) -> Iterator[Entity]:
    """Two words that are a state's name or a common name of a person, which the tagger can take for a label's."""
    for pair in _PAIR.finditer(text):
        span, (first, last) = (pair.start(), pair.end(2)), pair.groups()
        if regions.is_state(f"{first} {last}"):
            yield Entity("LOCATION", *span, _SCORE)
        is_common = min(lexicon.share_of_first_name(first), lexicon.share_of_surname(last)) > _COMMON
        if is_common and not lexicon.is_ordinary_word(last) and lexicon.zipf(first.lower()) < _EVERYDAY:
            yield Entity("PERSON", *span, _SCORE)


def sort_namesakes(text: str, findings: list[Entity]) -> list[Entity]:
    firms = {(found.start, found.end) for found in findings if found.entity_type == "ORGANIZATION"}
    return [
        replace(found, entity_type=_type_of(text, found, is_called_a_firm=(found.start, found.end) in firms))
        if found.score < SURE and found.entity_type in NAMED_TYPES
        else found
        for found in findings
    ]


def _type_of(text: str, guess: Entity, *, is_called_a_firm: bool) -> str:
    value, kind = text[guess.start : guess.end], guess.entity_type
    first, *rest = value.split()
    if not rest and is_medical_word(value.lower()) and not lexicon.is_ordinary_word(value):
        return "MEDICAL"
    if kind == "PERSON":
        is_firm = rest and brands.is_listed(value) and (is_called_a_firm or not lexicon.is_first_name(first))
        return "ORGANIZATION" if is_firm else kind
    is_division = regions.is_region(value) and not regions.is_country(value) and not regions.is_state(value)
    if is_division and lexicon.share_of_first_name(value) > _COMMON and not _follows(_PLACE_BEFORE, text, guess):
        return "PERSON"
    if kind == "LOCATION" or regions.is_country(value):
        return "LOCATION"
    is_name = lexicon.share_of_first_name(first) and all(map(lexicon.share_of_surname, rest))
    return "PERSON" if is_name and not _follows(_FIRM_BEFORE, text, guess) and brands.is_well_known(value) else kind


def _follows(words: re.Pattern[str], text: str, guess: Entity) -> bool:
    return bool(words.search(text, max(0, guess.start - 16), guess.start))

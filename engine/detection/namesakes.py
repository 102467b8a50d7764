"""Names that a person shares with a brand or a drug. A policy may keep those, so in doubt it is the person's."""

import re
from dataclasses import replace

from engine.detection import brands, lexicon, regions
from engine.detection.medical import is_medical_word
from engine.detection.overlaps import SURE
from engine.values.entities import Entity

_NAMED = {"PERSON", "LOCATION", "ORGANIZATION"}
_FIRM_BEFORE = re.compile(
    r"\b(?:an?|the|his|her|their|my|our|at|with|from|by|via|to|on|and|or|bank|employer|bei|chez|en|con|presso|bij|n[oa])"
    r"\W{1,3}\Z",
    re.IGNORECASE,
)


def sort_namesakes(text: str, findings: list[Entity]) -> list[Entity]:
    firms = {(found.start, found.end) for found in findings if found.entity_type == "ORGANIZATION"}
    return [
        replace(found, entity_type=_type_of(text, found, is_called_a_firm=(found.start, found.end) in firms))
        if found.score < SURE and found.entity_type in _NAMED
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
    if kind == "LOCATION" or regions.is_country(value):
        return "LOCATION"
    is_name = lexicon.share_of_first_name(first) and all(map(lexicon.share_of_surname, rest))
    is_introduced = _FIRM_BEFORE.search(text, max(0, guess.start - 16), guess.start)
    return "PERSON" if is_name and not is_introduced and brands.is_well_known(value) else kind

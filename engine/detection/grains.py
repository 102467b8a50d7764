"""How closely a place or an organisation points at one person."""

import re
from dataclasses import replace

from engine.detection import lexicon
from engine.detection.addresses import COUNTRY_ALIASES
from engine.values.entities import Entity

_PART = re.compile(r"[^\s,][^,\n]*(?<![\s,])")


def split_by_grain(text: str, entity: Entity) -> list[Entity]:
    """The finding in parts of one grain each, such as the street, town and state of an address.

    Between them they cover all its letters and digits. In doubt, a part has the finer grain.
    """
    if entity.entity_type == "ORGANIZATION":
        return [replace(entity, grain="other")]
    if entity.entity_type != "LOCATION":
        return [entity]
    parts = _PART.finditer(text, entity.start, entity.end)
    return [replace(entity, start=part.start(), end=part.end(), grain=_place_grain(part[0])) for part in parts]


def _place_grain(name: str) -> str:
    folded = lexicon.fold(name)
    if folded in lexicon.regions() or folded in COUNTRY_ALIASES or name in lexicon.us_states():
        return "region"
    return "town" if folded in lexicon.towns() else "address"

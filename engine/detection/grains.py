"""How closely a place or an organisation points at one person."""

import re
from dataclasses import replace

from engine.detection import lexicon, regions
from engine.detection.addresses import POSTCODE, is_street_word
from engine.detection.brands import is_well_known
from engine.values.entities import Entity

_WORD = re.compile(rf"(?P<code>\b(?:{POSTCODE})\b(?![/-]))|[^\W_]+(?:['’./-][^\W_]+)*", re.IGNORECASE)
_BREAK = re.compile(r"[,;\n\t()|]")
_LONGEST_NAME = 5
_IN = re.compile(r"\b(?:in|near) \Z", re.IGNORECASE)
_STATE_FOLLOWS = re.compile(r" (?:state|law|resident)", re.IGNORECASE)

Words = list[re.Match[str]]


def split_by_grain(text: str, entity: Entity) -> list[Entity]:
    """The finding in parts of one grain each, such as the street, town and state of an address.

    Between them they cover all its letters and digits. In doubt, a part has the finer grain.
    """
    if entity.entity_type == "ORGANIZATION":
        return [replace(entity, grain="well_known" if is_well_known(text[entity.start : entity.end]) else "other")]
    if entity.entity_type != "LOCATION":
        return [entity]
    parts: list[Entity] = []
    # An address widens toward its end, so it is read from there.
    for line in reversed(_lines(text, entity)):
        while line:
            count, grain = _last_part(text, line, parts)
            parts.insert(0, replace(entity, start=line[-count].start(), end=line[-1].end(), grain=grain))
            del line[-count:]
    if not any(part.grain != "address" for part in parts) and len(parts) < 2:
        return [replace(entity, grain="address")]
    return _joined(text, [_settled(text, parts, index) for index in range(len(parts))])


def _lines(text: str, entity: Entity) -> list[Words]:
    lines: list[Words] = []
    for word in _WORD.finditer(text, entity.start, entity.end):
        if not lines or _BREAK.search(text, lines[-1][-1].end(), word.start()):
            lines.append([])
        lines[-1].append(word)
    return lines


def _last_part(text: str, line: Words, later: list[Entity]) -> tuple[int, str]:
    """How many of the line's last words make one part, and its grain."""
    has_town = any(part.grain == "town" for part in later)
    if line[-1]["code"] and not has_town and (len(line) == 1 or not _is_unit(line[-2][0])):
        return 1, "address"
    for count in range(min(len(line), _LONGEST_NAME), 0, -1):
        name, before = text[line[-count].start() : line[-1].end()], [word[0] for word in line[:-count]]
        if before and (has_town or not _may_end_street(before, name)):
            continue
        if not has_town and regions.is_region(name) and not _is_street_ending(name, before):
            return count, "region"
        follows_street = before and (any(map(_has_digit, before)) or is_street_word(before[-1]))
        if lexicon.fold(name) in lexicon.towns() and (not before or (follows_street and not is_street_word(name))):
            return count, "town"
    words = [word[0] for word in line]
    is_placed = bool(later) or bool(_IN.search(text, max(0, line[0].start() - 6), line[0].start()))
    is_name = not any(map(_has_digit, words)) and not is_street_word(words[-1]) and not is_street_word(words[0])
    is_village = is_placed and is_name and not has_town and not lexicon.is_ordinary_word(words[-1])
    return len(line), "town" if is_village else "address"


def _may_end_street(before: list[str], name: str) -> bool:
    """Whether the words before a name are whole without it. "14", "Rue de" and "12 North" are not."""
    last = before[-1]
    if any(map(_has_digit, before)):
        is_numbered_last = _has_digit(last) and (len(before) > 1 or len(last) > 4)
        return is_numbered_last or (len(before) > 2 and (is_street_word(last) or not lexicon.zipf(last.lower()) > 5))
    if is_street_word(before[0]):
        return False
    is_code = len(name) <= 3 and regions.is_state(name)
    return (
        is_code or is_street_word(last) or lexicon.fold(" ".join(before)) in lexicon.towns() or regions.is_region(last)
    )


def _is_street_ending(name: str, before: list[str]) -> bool:
    """Whether a state's code is part of the street, as in "5 Quail Covey Ct" and "9 Elm St NE"."""
    if len(name) > 3 or not any(map(_has_digit, before)):
        return False
    return is_street_word(before[-1]) or not any(map(is_street_word, before))


def _settled(text: str, parts: list[Entity], index: int) -> Entity:
    """A region's name means a town where it stands in a town's place: "Lebanon, Ohio", "9 Elm St, New York"."""
    part = parts[index]
    if part.grain != "region":
        return part
    name = text[part.start : part.end]
    wider = [text[other.start : other.end] for other in parts[index + 1 :] if other.grain == "region"]
    follows_town = any(other.grain == "town" for other in parts[:index]) or (
        index > 0 and parts[index - 1].grain == "region"
    )
    if follows_town or _STATE_FOLLOWS.match(text, part.end):
        return part
    is_town = regions.is_also_town(name) or not all(map(regions.is_country, wider))
    # Many divisions are named for a point of the compass or a landscape.
    is_unsure = not regions.is_country(name) and not regions.is_state(name) and lexicon.is_ordinary_word(name)
    return replace(part, grain="town") if is_town or is_unsure else part


def _joined(text: str, parts: list[Entity]) -> list[Entity]:
    """A short number stays with its street or town. Alone, its stand-in would pass for any number."""
    joined = parts[:1]
    for part in parts[1:]:
        last = joined[-1]
        is_number = [bool(re.fullmatch(r"\d{1,4}[A-Za-z]?", text[one.start : one.end])) for one in (last, part)]
        opens = is_number[0] and len(joined) == 1
        closes = is_number[1] and (part.end - part.start < 4 or last.grain == "town")
        goes_on = last.grain == part.grain == "address" and (is_number[1] or text[last.end : part.start] == " ")
        if opens or closes or goes_on:
            joined[-1] = replace(last, end=part.end, grain="address")
        else:
            joined.append(part)
    return joined


def _is_unit(word: str) -> bool:
    return word.lower() in {"apt", "apartment", "suite", "ste", "unit", "flat", "box", "room", "no"}


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))

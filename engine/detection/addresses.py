"""Follow a postal address from the part that was found to its edges."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace

from engine.detection import brands, lexicon
from engine.detection.regions import COUNTRY_ALIASES, is_state
from engine.values.entities import Entity

_UNIT = r"(?:apt|apartment|suite|ste|unit|flat|floor|box|p\.? ?o\.? box)\b\.? ?#?\d{1,5}[a-z]?"
POSTCODE = r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{5}-\d{3,4}|\d{3} \d{2,3}|\d{2}-\d{3}|\d{4,6}"
_NEXT_PART = re.compile(
    rf"(?P<gap>[ ,]{{0,3}}\n[ ,]{{0,3}}|[ ,]{{1,3}}|\.,? (?={_UNIT})|\.\n ?)"
    rf"(?:(?P<unit>{_UNIT})|(?P<code>{POSTCODE})|(?P<number>\d{{1,3}}[a-z]?)|\(?(?P<word>[^\W\d_][\w-]{{0,30}}+)\)?)"
    r"(?![\w@%]|[:='/-]\S|[.,]\d|:)",
    re.IGNORECASE,
)
_NUMBERS_BEFORE = re.compile(rf"(?<![^\s(\"])(?:{_UNIT},? |\d{{1,5}},? |no\.? (?=\d|\Z)){{1,2}}\Z", re.IGNORECASE)
_CORNER_BEFORE = re.compile(r"\bcorner of (?:[\w.'-]{1,30} ){0,6}\Z", re.IGNORECASE)
_CROSS_STREET = re.compile(r"(?: (?:and|&)(?: [A-Z\d][\w'-]{0,30}){1,4})?")
_STREET = re.compile(
    r"(?<![^\s(\",])\d{1,5}[a-z]?,? ((?:(?:[a-z]{1,20}|\d{1,3} ?(?:st|nd|rd|th)) ){1,3}?)"
    r"(?:street|st|road|rd|avenue|ave|lane|boulevard|blvd|crescent|terrace|parkway|highway|nagar"
    r"|(?-i:Drive|Court|Place|Circle|Close|Way))\b",
    re.IGNORECASE,
)
_DATE_WORD = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august"
    r"|(?:septem|octo|novem|decem)ber|asap|i|am|pm"
)
_SHORT_OR_FOREIGN = re.compile(
    r"st|rd|ave?|ln|dr|ct|pl|blvd|pkwy|hwy|[ns][ew]|rue|calle|avenida|rua|via|viale|piazza|chemin|nagar"
    r"|\w*(?:strasse|straße|straat|gasse|gatan|weg|platz)"
)
# A number and a name, which only its ending or its setting shows to be a street.
_NUMBERED_NAME = re.compile(
    r"(?<![^\s(\"])\d{1,5}[A-Za-z]? (?P<name>[A-Z][a-z']{1,20}(?: (?:[a-z]{1,2} )?[A-Z][a-z']{1,20}){1,2})\b"
)
_TOWN_FOLLOWS = re.compile(rf"(?:, ?|,?\n)(?:(?P<town>[A-Z][a-z]{{2,}})|(?i:{POSTCODE})\b)")
_CODE_FOLLOWS = re.compile(rf"(?: [A-Z]\w{{1,20}}){{0,2}},? (?i:{POSTCODE})\b")
_ADDRESS_BEFORE = re.compile(
    r"\b(?:(?:address|property|home)(?: is|:)|(?:liv|resid)\w+ at|(?:deliver|ship|mov|post)\w* to)\s\Z", re.IGNORECASE
)
_MOST_PARTS = 12


def find_streets(text: str) -> Iterator[Entity]:
    for street in _STREET.finditer(text):
        if not any(len(word) > 1 and lexicon.zipf(word) >= 5.9 for word in street[1].lower().split()):
            yield Entity("LOCATION", *street.span(), 0.6)
    for street in _NUMBERED_NAME.finditer(text):
        if _is_street(text, street):
            yield Entity("LOCATION", *street.span(), 0.6)


def is_street_word(word: str) -> bool:
    word = word.lower()
    return word in lexicon.street_endings() or bool(_SHORT_OR_FOREIGN.fullmatch(word))


def _is_street(text: str, street: re.Match[str]) -> bool:
    words = street["name"].lower().split()
    if any(map(_DATE_WORD.fullmatch, words[:1])) and not is_street_word(words[-1]):
        return False
    if brands.opens_with_brand(words[0]) or words[-1].removesuffix("s") in lexicon.jobs():
        return False
    if _ADDRESS_BEFORE.search(text, max(0, street.start() - 24), street.start()):
        return True
    # "Windows 11 Home Edition" and "Tier 2 Data Link" have their number in the middle.
    if re.search(r"[a-z,] [A-Z]\w+ \Z", text[max(0, street.start() - 24) : street.start()]):
        return False
    after = _TOWN_FOLLOWS.match(text, street.end())
    town = (after["town"] or "").lower() if after else ""
    is_placed = (
        after and not _DATE_WORD.fullmatch(town) and (town in lexicon.towns() or not lexicon.is_ordinary_word(town))
    )
    return bool(is_placed) or is_street_word(words[-1]) or bool(after and _CODE_FOLLOWS.match(text, after.end()))


def whole_address(text: str, place: Entity, other_values: Set[int]) -> Entity:
    """The place with its house number, unit, town and postcode. It stops at the offsets of `other_values`."""
    start, end = place.start, place.end
    is_address = any(map(str.isdigit, text[start:end]))
    if corner := _CORNER_BEFORE.search(text, max(0, start - 80), start):
        cross = _CROSS_STREET.match(text, end)
        start, end = corner.start(), cross.end() if cross else end
    elif is_address and (numbers := _NUMBERS_BEFORE.search(text, max(0, start - 30), start)):
        start = start if numbers.start() in other_values else numbers.start()
    for _ in range(_MOST_PARTS):
        part = _NEXT_PART.match(text, end)
        if not part or part.end("gap") in other_values or not _belongs(text, part, is_address):
            break
        end, is_address = part.end(), is_address or bool(part["unit"])
    return replace(place, start=start, end=end)


def _belongs(text: str, part: re.Match[str], is_address: bool) -> bool:
    gap, word = part["gap"], part["word"]
    if part["number"]:
        after = _NEXT_PART.match(text, part.end())
        return is_address and gap == " " and not (after and after["word"] and after["gap"] == " ")
    if not word:
        is_year = re.fullmatch(r"(?:19|20)\d\d", part["code"] or "")
        return is_address or bool(part["unit"]) or (gap == " " and not is_year)
    folded = word.lower()
    after = _NEXT_PART.match(text, part.end())
    leads_on = bool(after and (after["code"] or after["unit"]))
    is_code = len(word) <= 3 and is_state(word)
    if is_code and (word.isupper() or (leads_on and (is_address or gap != " ")) or lexicon.zipf(folded) < 5):
        return True
    if folded in COUNTRY_ALIASES or (folded in {"city", "county"} and gap == " "):
        return True
    if _DATE_WORD.fullmatch(folded) or lexicon.zipf(folded) >= 5.7:
        return False
    is_rare = not lexicon.is_ordinary_word(folded)
    is_listed = folded in lexicon.regions() or (is_rare and folded in lexicon.towns())
    if not is_address:
        is_wider = (
            folded in lexicon.regions()
            or (is_state(word) and not is_code)
            or (word.istitle() and is_rare and not lexicon.is_first_name(word))
        )
        return "\n" not in gap and (is_wider or (word[0].isupper() and gap == " "))
    if word[0].isupper():
        return is_listed or is_rare or leads_on or "\n" not in gap
    return is_listed or (is_rare and (leads_on or lexicon.zipf(folded) < 2.5))

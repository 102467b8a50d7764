"""Check each guess at a name against what else its words could be: a measure, a brand, a job, a product or a skill."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import groupby

from engine.detection import brands, lexicon, regions
from engine.detection.addresses import is_street_word
from engine.detection.medical import is_eponym, is_medical_word
from engine.detection.quantities import quantities
from engine.values.entities import Entity

# From this score up a finding rests on a rule, and is no guess.
_SURE = 0.75
_NAMED = {"PERSON", "LOCATION", "ORGANIZATION"}
_GUESSED = _NAMED | {"ETHNICITY", "MEDICAL"}
# The per cent of people in the census who have a name, from which it is a common one.
_COMMON_FIRST_NAME, _COMMON_SURNAME = 0.02, 0.01
_REACH = 80
_WORD = re.compile(r"[^\W_]+(?:'s\b)?", re.IGNORECASE)
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_NEXT_WORD = re.compile(r"(?:'s)?(?: (?:& |of |on )?[A-Z][\w']*)?", re.ASCII)


def _before(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\Z", re.IGNORECASE)


_PERSON_BEFORE = _before(
    r"(?:mr|mrs|ms|mx|miss|dr|prof|dear|hi|hello|thanks|regards|name|surname|named|called|customer|cust|client|patient"
    r"|pt|pax|caller|candidate|applicant|holder|guest|member|borrower|employee|wife|husband|son|daughter|partner"
    r"|i am|i'm|this is|(?:spoke|speak|talk|talked|speaking) (?:to|with)|tell|ask)(?: is|'s)?\W{1,3}"
)
_PERSON_AFTER = re.compile(
    r"(?:,? (?:called|rang|phoned|wrote|emailed|asks|asked|wants|lives|here|who|aged?|dob|born|is (?:asking|calling))\b"
    r"|,? \(?\d\d[,)]|'s (?:wife|husband|son|daughter|mother|father|name|dob|birthday)\b)",
    re.IGNORECASE,
)
_THING_BEFORE = _before(r"(?:an?|his|her|their|my|our|at|via|(?:shares?|stock) (?:of|in)|(?:banks?|insured) with) ")
_DEALING_BEFORE = _before(
    r"(?:mov|transferr?|roll|switch|bought|order|account|mortgage|loan|pension|ira|invest|polic)\w*"
    r"(?:[^.!?\n]|\.\d){0,40} (?:from|with) "
)
_PLACE_BEFORE = _before(
    r"(?:in|near|(?:state|law|laws|resident) of|(?:mov|fl[iye]|travel|ship|relocat|go|went|trip|visit)\w* (?:to|from))"
    r" (?:the )?"
)
_SHIPPED_BEFORE = _before(r"ship\w* to ")
_FIRM_BEFORE = _before(r"(?:an?|the|his|her|their|my|our|at|with|from|by|via|to|on|and|or|bank|employer)\W{1,3}")
_SKILLS_BEFORE = _before(
    r"(?:skills?|stack|tools|languages|knows|uses|(?:proficient|fluent|strong|skilled|certified|written) in"
    r"|(?:years?|yrs|experience)(?: (?:of|in|using|running))|experience with)\b[^.!?\n]{0,60}"
)
_OWNED_BEFORE = _before(r"(?:an?|his|her|their|my|has) ")
_BOUGHT_BEFORE = _before(
    r"(?:bought|ordered|purchased|return(?:ed|ing|s)?) (?:an?|two|three|\d+|a pair of) |replacement "
)
_DETERMINED = _before(r"(?:an?|the|his|her|their|my) (?:(?!name|son|wife|friend|customer)\w+ )?")
_TAKEN_BEFORE = _before(r"(?:takes|taking|prescribed|dose of) ")
_LIST_JOINT = r"(?:,? (?:and|or|&) |, ?|/)"
_JOINT = re.compile(_LIST_JOINT)
_KIND_OF_PRODUCT = re.compile(
    r" (?:plan|tier|package|bundle|tariff|subscription|membership|card|edition|status|cover|room|fare|level"
    r"|certification|certificate|licen[cs]e|visa)\b",
    re.IGNORECASE,
)
# What is named after its inventor.
_EPONYMOUS = re.compile(
    r"(?:'s)? (?:catheter|(?:coma |depression )?scale|manoeuvre|maneuver|reflex|stain|smear|fracture|monitor|criteria"
    r"|simulation|convention|protocol|theorem|algorithm|chart(?=s? (?:for|of)))\b",
    re.IGNORECASE,
)


def vet(text: str, findings: list[Entity]) -> list[Entity]:
    """The findings, with each guess kept, given its right type, or dropped. In doubt, a name stays a name."""
    guesses = [found for found in findings if found.score < _SURE and found.entity_type in _GUESSED]
    if not guesses:
        return findings
    measured = quantities(text)
    parts = (part for guess in guesses for item in _items(text, guess) for part in _without(text, item, measured))
    vetted = (_vetted(text, part) for part in parts)
    others = [found for found in findings if found.score >= _SURE or found.entity_type not in _GUESSED]
    return others + [found for found in vetted if found]


def _items(text: str, guess: Entity) -> list[Entity]:
    """A guess that ran along a list of brands or tools, item by item."""
    edges = [guess.start, guess.end]
    edges[1:1] = [edge for joint in _JOINT.finditer(text, guess.start, guess.end) for edge in joint.span()]
    spans = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    names = [text[start:end] for start, end in spans]
    is_list = len(names) > 1 and any(brands.is_listed(name) and brands.is_coined(name) for name in names)
    return [replace(guess, start=start, end=end) for start, end in spans] if is_list else [guess]


def _without(text: str, guess: Entity, measured: Set[int]) -> Iterator[Entity]:
    """What is left of a guess that ran over a price, a date or a measure."""
    offsets = range(guess.start, guess.end)
    if guess.entity_type not in _NAMED or measured.isdisjoint(offsets):
        yield guess
        return
    for run in (list(run) for is_measured, run in groupby(offsets, measured.__contains__) if not is_measured):
        if core := _CORE.search(text, run[0], run[-1] + 1):
            words = _WORD.findall(lexicon.fold(core[0]))
            is_plain = all(lexicon.zipf(word) >= 3 and word.strip("'s").isalpha() for word in words)
            is_place = regions.is_region(core[0]) or not lexicon.towns().keys().isdisjoint(words[:1])
            if guess.entity_type == "PERSON" or not is_plain or (is_place and not lexicon.is_ordinary_word(core[0])):
                yield replace(guess, start=core.start(), end=core.end())


def _vetted(text: str, guess: Entity) -> Entity | None:
    value, kind = text[guess.start : guess.end], guess.entity_type
    if _follows(_PERSON_BEFORE, text, guess) or _PERSON_AFTER.match(text, guess.end):
        is_name = kind in _NAMED and not any(map(str.isdigit, value)) and _is_mistaken_name(value, is_announced=True)
        return replace(guess, entity_type="PERSON") if is_name else guess
    if is_medical_word(value.lower()) and (kind == "MEDICAL" or (kind != "PERSON" and " " in value)):
        return replace(guess, entity_type="MEDICAL")
    is_land = regions.is_country(value) or regions.is_state(value)
    if kind in _NAMED and not is_land and (_is_job(text, guess) or _is_skill(text, guess)):
        return None
    if kind in _NAMED and regions.is_region(value):
        return _as_region(text, guess)
    if brand := _as_brand(text, guess):
        return brand
    if kind == "ORGANIZATION" and _may_be_namesake(text, guess):
        return replace(guess, entity_type="PERSON")
    if _is_product(text, guess):
        return None
    if kind in _NAMED and _is_medical(text, guess):
        return replace(guess, entity_type="MEDICAL", end=guess.end + 2 * text.startswith("'s", guess.end))
    if kind in _NAMED and _is_mistaken_name(value) and not _follows(_THING_BEFORE, text, guess):
        return guess if _follows(_PLACE_BEFORE, text, guess) else replace(guess, entity_type="PERSON")
    return guess


def _follows(words: re.Pattern[str], text: str, guess: Entity) -> bool:
    return bool(words.search(text, max(0, guess.start - _REACH), guess.start))


def _is_mistaken_name(value: str, *, is_announced: bool = False) -> bool:
    """Whether what was taken for a place or a firm is more likely a person, who must be hidden sooner."""
    words = value.split()
    is_listed = all(brands.is_personal(word) or word.lower() in lexicon.surnames() for word in words)
    if is_announced and is_listed and (regions.is_region(value) or brands.is_well_known(value)):
        return True
    is_place = any(lexicon.fold(name) in lexicon.towns() or regions.is_region(name) for name in (value, *words))
    is_rare = all(word.istitle() and word.isalpha() and lexicon.zipf(word.lower()) < 2.5 for word in words)
    return len(words) == 2 and is_rare and not is_place


def _as_region(text: str, guess: Entity) -> Entity:
    value = text[guess.start : guess.end]
    if _follows(_PLACE_BEFORE, text, guess):
        is_recipient = _follows(_SHIPPED_BEFORE, text, guess)
        is_person = guess.entity_type == "PERSON" and (is_recipient or text.startswith("'s", guess.end))
        return guess if is_person and _is_in_census(value) else replace(guess, entity_type="LOCATION")
    if guess.entity_type == "LOCATION":
        return replace(guess, entity_type="PERSON") if may_be_person(text, guess) else guess
    is_known = regions.is_country(value) or regions.is_state(value)
    is_name = len(value) < 4 or any(map(_is_in_census, value.split()))
    return replace(guess, entity_type="LOCATION") if is_known and not is_name else guess


def _is_in_census(word: str) -> bool:
    return bool(lexicon.share_of_first_name(word) or lexicon.share_of_surname(word))


def may_be_person(text: str, region: Entity) -> bool:
    """Whether a region's name is a common first name, such as "Georgia", in a sentence about no other place."""
    name = text[region.start : region.end]
    is_land = regions.is_country(name) or regions.is_state(name)
    if lexicon.share_of_first_name(name) <= (_COMMON_FIRST_NAME if is_land else 0):
        return False
    clause = re.split(r"[.!?\n]", text[max(0, region.start - _REACH) : region.start])[-1]
    names = re.findall(r"(?<= )[A-Z][a-z]{3,}", clause)
    is_among_places = any(map(regions.is_country, names)) or (
        bool(names) and clause.endswith(f"{names[-1]}, ") and names[-1].lower() in lexicon.towns()
    )
    return not is_among_places and not _follows(_PLACE_BEFORE, text, region)


def _as_brand(text: str, guess: Entity) -> Entity | None:
    longer = _NEXT_WORD.match(text, guess.end)
    for end in (longer.end() if longer else guess.end, guess.end):
        name = text[guess.start : end]
        is_found = brands.is_listed(name) or brands.opens_with_brand(name)
        if is_found and _is_not_personal(text, guess, name):
            return replace(guess, entity_type="ORGANIZATION", end=end)
    return None


def _is_not_personal(text: str, guess: Entity, brand: str) -> bool:
    """A brand may be a customer's name or town too. Then the words before it must show which is meant."""
    words = _WORD.findall(lexicon.fold(brand))
    if brands.is_coined(words[0]) and (len(words) > 1 or lexicon.zipf(words[0]) > 0 or guess.entity_type != "PERSON"):
        return True
    if guess.entity_type == "LOCATION" and (brand.lower() in lexicon.towns() or is_street_word(words[-1])):
        return False
    if _follows(_THING_BEFORE, text, guess):
        return len(words) > 1 or guess.entity_type != "PERSON" or not lexicon.is_first_name(words[0])
    if len(words) == 1:
        return False
    is_common = lexicon.share_of_surname(words[-1]) >= _COMMON_SURNAME
    is_name = lexicon.is_first_name(words[0]) and (_is_in_census(words[-1]) or not lexicon.is_ordinary_word(words[-1]))
    is_name = is_name and not (lexicon.is_ordinary_word(words[0]) and not lexicon.share_of_first_name(words[0]))
    return not is_name or (not is_common and _follows(_DEALING_BEFORE, text, guess))


def _may_be_namesake(text: str, guess: Entity) -> bool:
    """Whether a firm that would be kept may be a customer, as in "The order is for Chase"."""
    value = text[guess.start : guess.end]
    is_name = all(map(_is_in_census, value.split())) and bool(lexicon.share_of_first_name(value.split()[0]))
    return is_name and brands.is_well_known(value) and not _follows(_FIRM_BEFORE, text, guess)


def _is_job(text: str, guess: Entity) -> bool:
    longer = _NEXT_WORD.match(text, guess.end)
    words = _WORD.findall(lexicon.fold(text[guess.start : longer.end() if longer else guess.end]))
    if len(words) < 2 or words[-1] not in lexicon.jobs() or lexicon.share_of_surname(words[-1]) >= _COMMON_SURNAME / 5:
        return False
    return all(
        (lexicon.is_ordinary_word(word) or (brands.is_coined(word) and lexicon.zipf(word) > 2.5))
        and (word == "junior" or not lexicon.share_of_first_name(word))
        for word in words[:-1]
    )


def _is_skill(text: str, guess: Entity) -> bool:
    value = text[guess.start : guess.end]
    if " " in value or not (_follows(_SKILLS_BEFORE, text, guess) or text.endswith(" in ", 0, guess.start)):
        return False
    before, after = text[max(0, guess.start - 30) : guess.start], text[guess.end : guess.end + 30]
    if re.search(r"\b(?:at|for|by|from|under|to) \Z", before):
        return False
    beside = re.findall(rf"(\w+){_LIST_JOINT}\Z", before) + re.findall(rf"\A{_LIST_JOINT}([A-Z]\w+)", after)
    is_beside_tool = any(brands.is_listed(word) and not lexicon.share_of_first_name(word) for word in beside)
    if lexicon.is_first_name(value) or value.lower() in lexicon.towns():
        return is_beside_tool and (brands.is_listed(value) or bool(re.search(r"years? (?:of|in) \Z", before)))
    if brands.is_listed(value):
        return is_beside_tool or _follows(_SKILLS_BEFORE, text, guess)
    return is_beside_tool and lexicon.zipf(value.lower()) >= 2.5 and not brands.is_personal(value)


def _is_product(text: str, guess: Entity) -> bool:
    value, kind = text[guess.start : guess.end], guess.entity_type
    words = _WORD.findall(value)
    if kind in _NAMED and (head := _EPONYMOUS.search(text, guess.start, guess.end + 24)) and head.start() <= guess.end:
        name = text[guess.start : head.start()]
        is_one_name = " " not in name or kind != "PERSON" or name.lower() in lexicon.towns()
        return is_one_name and not head[0].startswith("'")
    noun = re.match(r" ([a-z]+)", text[guess.end : guess.end + 20])
    is_modifier = noun and "noun" in lexicon.parts_of_speech().get(noun[1], "") and lexicon.zipf(noun[1]) < 5.5
    if kind != "MEDICAL" and is_modifier and _follows(_BOUGHT_BEFORE, text, guess):
        return True
    if kind == "LOCATION" and _follows(_OWNED_BEFORE, text, guess) and all(map(str.isalpha, words)) and words[1:]:
        is_place = any(is_street_word(word) for word in words[-1:]) or value.lower() in lexicon.towns()
        return not is_place and (lexicon.is_ordinary_word(words[-1]) or _is_initials(words[-1]))
    if not all(lexicon.is_ordinary_word(word) or _is_initials(word) for word in words):
        return False
    if kind == "MEDICAL":
        return any(map(_is_initials, words)) and bool(_KIND_OF_PRODUCT.search(value))
    if _KIND_OF_PRODUCT.match(text, guess.end):
        return not any(map(lexicon.share_of_first_name, words))
    # Initials in ordinary prose, as in "her cash ISA", name a scheme or a body.
    is_common = lexicon.share_of_first_name(value) > _COMMON_FIRST_NAME or lexicon.share_of_surname(value) > 0.001
    is_initials = _is_initials(value) and len(value) > 2 and not is_common and not lexicon.is_demonym(value)
    is_prose = not text[max(0, guess.start - 12) : guess.start].isupper()
    return is_initials and is_prose and kind in {"PERSON", "ETHNICITY"} and _follows(_DETERMINED, text, guess)


def _is_initials(word: str) -> bool:
    return word.isupper() and word.isalpha() and len(word) <= 4


def _is_medical(text: str, guess: Entity) -> bool:
    """A drug with its strength, or a disease by its short name, as in "takes it for Hashimoto's"."""
    value = text[guess.start : guess.end].lower()
    if guess.entity_type != "PERSON":
        first, _, rest = value.partition(" ")
        is_drug = is_medical_word(first) or (brands.is_coined(first) and _follows(_TAKEN_BEFORE, text, guess))
        return is_drug and not lexicon.is_ordinary_word(first) and not re.search("[a-z]", rest)
    stands_alone = re.match(r"'s(?:[.,;)]| and\b| since\b|\Z)", text[guess.end : guess.end + 9])
    return bool(stands_alone) and is_eponym(value) and lexicon.share_of_surname(value) < _COMMON_SURNAME

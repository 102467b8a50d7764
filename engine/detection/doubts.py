"""The tagger's guesses that something plainer explains."""

import calendar
import re

from engine.detection import brands, lexicon, regions
from engine.detection.addresses import is_street_word
from engine.detection.language import frequency_anywhere
from engine.detection.overlaps import SURE
from engine.detection.rules import blocked_rules
from engine.values.entities import NAMED_TYPES, SPECIAL_CATEGORIES, Entity

_WORD = re.compile(r"[^\W\d_]+")
# A drawn-out greeting, or what a spreadsheet puts in an empty cell.
_NO_NAME = re.compile(r"\w*(\w)\1\1\w*|NaN|NULL")
# The probabilities that a guess needs, by how easily it is made in error.
_LIKELY, _FIRM, _CERTAIN = 0.45, 0.7, 0.85
# The per cent of people in the US census. Many an ordinary word is the surname of a few.
_RARE_SURNAME = 0.002


def believed_type(value: str, kind: str, chance: float) -> str | None:
    """None for a guess that is to be dropped."""
    words = _WORD.findall(value.lower())
    if kind in NAMED_TYPES and _is_no_name(value, words, kind):
        return None
    if kind == "LOCATION" and not words and len(value) <= 4 and chance < _FIRM:
        return None
    if chance < _LIKELY:
        if regions.is_country(value):
            return "LOCATION"
        return "PERSON" if words and all(map(_is_only_a_name, words)) else None
    is_acronym = kind in {"ORGANIZATION", "MEDICAL"} and value.isupper() and len(words) == 1
    is_prose = kind == "PERSON" and value.islower() and len(words) > 1 and all(map(lexicon.is_ordinary_word, words))
    if is_acronym or is_prose or kind in {"AGE", *SPECIAL_CATEGORIES}:
        return kind if chance >= _FIRM else None
    return None if chance < _CERTAIN and kind in NAMED_TYPES and _is_everyday(value, words, kind) else kind


def unless_about_nobody(text: str, findings: list[Entity]) -> list[Entity]:
    """A question that names countries and nothing else, such as "Do you ship to Peru?", says nothing of a person."""
    only_countries = all(
        found.score < SURE and found.entity_type != "PERSON" and regions.is_country(text[found.start : found.end])
        for found in findings
    )
    return [] if only_countries and "?" in text else findings


def unless_explained(findings: list[Entity]) -> list[Entity]:
    """Without the guesses at a place that are all a rule's finding of another type, as a date taken for a street is."""
    sure = {at: found.entity_type for found in findings if found.score >= SURE for at in range(found.start, found.end)}

    def is_explained(guess: Entity) -> bool:
        kind = guess.entity_type
        return kind == "LOCATION" and all(sure.get(at, kind) != kind for at in range(guess.start, guess.end))

    return [found for found in findings if found.score >= SURE or not is_explained(found)]


def is_plain_word(word: str) -> bool:
    """Whether it is an English word in lower case that names no person or place."""
    is_name = word in lexicon.first_names() or lexicon.share_of_surname(word) > _RARE_SURNAME or word in lexicon.towns()
    return word.islower() and lexicon.is_ordinary_word(word) and not is_name and not is_street_word(word)


def _is_no_name(value: str, words: list[str], kind: str) -> bool:
    """In a message of a word or two, the tagger takes nearly anything for a name."""
    if len(words) != 1 or value.lower() != words[0]:
        return False
    is_listed = value.istitle() and (words[0] in lexicon.surnames() or words[0] in lexicon.first_names())
    is_label = not is_listed and not _is_only_a_name(words[0]) and blocked_rules().is_label(value)
    return is_label or (kind != "PERSON" and is_plain_word(value)) or bool(_NO_NAME.fullmatch(value))


def _is_only_a_name(word: str) -> bool:
    is_personal = word in lexicon.first_names() or bool(lexicon.share_of_surname(word) and not frequency_anywhere(word))
    return len(word) > 3 and is_personal and not lexicon.is_ordinary_word(word)


def _is_everyday(value: str, words: list[str], kind: str) -> bool:
    """Whether it is all common words of our languages, none of them a known name of that kind."""

    def is_name(word: str) -> bool:
        if kind != "PERSON" and lexicon.is_ordinary_word(word) and words[1:]:
            return False
        is_personal = word in lexicon.first_names() or lexicon.share_of_surname(word) > _RARE_SURNAME
        return is_personal or word in lexicon.towns() or (kind == "ORGANIZATION" and brands.is_listed(word))

    if words and any(map(str.isdigit, value)):
        return all(map(is_plain_word, _WORD.findall(value)))
    if value.title() in calendar.month_name and not lexicon.share_of_first_name(value):
        return True
    if not words or regions.is_region(value) or value.lower() in lexicon.towns():
        return False
    return all(frequency_anywhere(word) and not is_name(word) for word in words)

"""The tagger's guesses that something plainer explains."""

import re

from engine.detection import brands, lexicon, regions
from engine.detection.language import frequency_anywhere
from engine.detection.overlaps import SURE
from engine.values.entities import SPECIAL_CATEGORIES, Entity

_WORD = re.compile(r"[^\W\d_]+")
_NAMED = {"PERSON", "LOCATION", "ORGANIZATION"}
# The probabilities that a guess needs, by how easily it is made in error.
_LIKELY, _FIRM, _CERTAIN = 0.45, 0.7, 0.85


def believed_type(value: str, kind: str, chance: float) -> str | None:
    """None for a guess that is to be dropped."""
    words = _WORD.findall(value.lower())
    if chance < _LIKELY:
        return "PERSON" if words and all(map(_is_only_a_first_name, words)) else None
    is_acronym = kind in {"ORGANIZATION", "MEDICAL"} and value.isupper() and len(words) == 1
    if is_acronym or kind in {"AGE", *SPECIAL_CATEGORIES}:
        return kind if chance >= _FIRM else None
    return None if chance < _CERTAIN and kind in _NAMED and _is_everyday(value, words, kind) else kind


def unless_about_nobody(text: str, findings: list[Entity]) -> list[Entity]:
    """A question that names countries and nothing else, such as "Do you ship to Peru?", says nothing of a person."""
    only_countries = all(
        found.score < SURE and found.entity_type != "PERSON" and regions.is_country(text[found.start : found.end])
        for found in findings
    )
    return [] if only_countries and "?" in text else findings


def _is_only_a_first_name(word: str) -> bool:
    return len(word) > 3 and word in lexicon.first_names() and not lexicon.is_ordinary_word(word)


def _is_everyday(value: str, words: list[str], kind: str) -> bool:
    """Whether it is all common words of our languages, none of them a known name of that kind."""

    def is_name(word: str) -> bool:
        if kind != "PERSON" and lexicon.is_ordinary_word(word) and words[1:]:
            return False
        is_personal = word in lexicon.first_names() or lexicon.share_of_surname(word) > 0.001
        return is_personal or word in lexicon.towns() or (kind == "ORGANIZATION" and brands.is_listed(word))

    if not words or any(map(str.isdigit, value)) or regions.is_region(value) or value.lower() in lexicon.towns():
        return False
    return all(frequency_anywhere(word) and not is_name(word) for word in words)

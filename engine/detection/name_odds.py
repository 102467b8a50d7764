"""What the word lists add to the tagger, which goes by a word's sentence more than by the word."""

import calendar
from collections.abc import Sequence
from itertools import pairwise

from engine.detection import lexicon
from engine.detection.language import LANGUAGES, frequency_anywhere

_FIRST_NAME, _FULL_NAME = 10.0, 3000.0
# On the Zipf scale. A name is about as frequent in English as elsewhere, and another language's word is not.
_FOREIGN_LEAD, _RARE, _FREQUENT = 0.9, 3.0, 4.7
# The per cent of people in the US census.
_COMMON_NAME = 0.02
_MONTHS = {name.lower() for name in calendar.month_name}
_OTHERS = LANGUAGES[1:]


def odds_of_names(words: Sequence[str]) -> list[float]:
    """For each word, the factor by which being a listed name raises the odds that it is part of a value."""
    keys = [word.lower() for word in words]
    odds = [_FIRST_NAME if key in lexicon.first_names() and _is_no_word(key) else 1.0 for key in keys]
    for at, (first, last) in enumerate(pairwise(words)):
        if odds[at] > 1 and first[0].islower() == last[0].islower() and _may_be_surname(keys[at + 1]):
            odds[at] = odds[at + 1] = _FULL_NAME
    return odds


def _may_be_surname(key: str) -> bool:
    is_listed = key in lexicon.surnames() or key in lexicon.first_names()
    return _is_no_word(key) and (is_listed or (key.isalpha() and lexicon.zipf(key) < _RARE))


def _is_no_word(key: str) -> bool:
    is_foreign_word = frequency_anywhere(key, _OTHERS) > max(lexicon.zipf(key), _RARE) + _FOREIGN_LEAD
    # "German" is a first name too, but far too rare a one to be that frequent.
    is_mostly_a_word = lexicon.zipf(key) > _FREQUENT and lexicon.share_of_first_name(key) < _COMMON_NAME
    is_mostly_a_word |= key in _MONTHS
    return len(key) > 2 and not (is_foreign_word or is_mostly_a_word or lexicon.is_ordinary_word(key))

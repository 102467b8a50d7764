"""Names that the word lists alone give away, and the parts of a name that the tagger left out."""

import re
from collections.abc import Iterator

from engine.detection import lexicon
from engine.values.entities import Entity

_PAIR = re.compile(r"(?<![\w@./-])(?=([^\W\d_]{3,20}) ([^\W\d_]{3,20})(?![\w@]))")
_WORD_BEFORE = re.compile(r"(?<![^\s(\"])([^\W\d_]{2,20})(?: [A-Z]\.?)?[ -]\Z")
_WORD_AFTER = re.compile(
    r"(?: [A-Z]\b\.?| (?:van|von|de[lnr]?|d[aiu]|bin|al|el)\b){0,2}[ -]([^\W\d_]{2,20})(?![\w@:=]|'[^s])"
)
_LAST_INITIAL = re.compile(r" [b-hj-tvwz](?=[,.]?\Z|[,.] |\n)", re.IGNORECASE)
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|june|july|august"
    r"|(?:septem|octo|novem|decem)ber"
)
_SMALL_TALK = re.compile(r"(?:hi+|hai+|hey+|h[ae]l+o+|ok(?:ay|ey|ie)?|by+e+|tha?n?(?:ks?|x)|no|yes|sure|good|nothing)")
_MOST_ADDED_WORDS = 2


def find_listed_names(text: str) -> Iterator[Entity]:
    """A first name and then a surname, in any letter case, where neither is a word or a state."""
    for pair in _PAIR.finditer(text):
        first, last = pair[1].lower(), pair[2].lower()
        is_listed = first in lexicon.first_names() and last in lexicon.surnames()
        if is_listed and _is_only_a_name(first) and _is_only_a_name(last) and pair[1].islower() == pair[2].islower():
            yield Entity("PERSON", pair.start(1), pair.end(2), 0.45)


def whole_name(text: str, start: int, end: int) -> tuple[int, int]:
    """Take in the neighbours that belong, as in "is Will Hartigan", "Omar Little" and "priya raghunathan"."""
    before = _WORD_BEFORE.search(text, max(0, start - 26), start)
    if before and _comes_first(text, before, text[start]):
        start = before.start()
    for _ in range(_MOST_ADDED_WORDS):
        after = _WORD_AFTER.match(text, end)
        if not after or not _comes_last(after[1], text[start:end]):
            break
        end = after.end()
    initial = _LAST_INITIAL.match(text, end)
    return start, initial.end() if initial else end


def looks_like_name(word: str) -> bool:
    """A first name or a rare word in lower case, where the tagger has no capital to go by."""
    frequency = lexicon.zipf(word)
    if frequency >= 5 or len(word) < 3 or not word.islower():
        return False
    return word in lexicon.first_names() or (frequency < 3.5 and word not in lexicon.parts_of_speech())


def is_small_talk(word: str) -> bool:
    """Whether it is a greeting or a reply typed in haste, such as "hiii", "okey" and "nothanks"."""
    opening = _SMALL_TALK.match(word)
    if opening is None:
        return False
    rest = word[opening.end() :]
    is_listed = word in lexicon.first_names() or word in lexicon.surnames()
    return not rest or (not is_listed and len(rest) > 3 and lexicon.zipf(rest) >= 5)


def _comes_first(text: str, before: re.Match[str], initial: str) -> bool:
    word = before[1]
    if word.lower() not in lexicon.first_names() or word.lower() == "miss" or word.islower() != initial.islower():
        return False
    if is_small_talk(word):
        return False
    mid_sentence = re.fullmatch("[a-z:] ", text[max(0, before.start() - 2) : before.start()])
    return (len(word) > 2 and _is_only_a_name(word.lower())) or bool(
        mid_sentence and word.istitle() and lexicon.gender_of(word)
    )


def _comes_last(word: str, name: str) -> bool:
    folded = word.lower()
    if word.islower() != name.islower() or word.isupper() != name.isupper() or _CALENDAR.fullmatch(folded):
        return False
    if word.istitle() and folded in lexicon.surnames() and lexicon.is_first_name(name):
        return True
    is_listed = folded in lexicon.surnames() or folded in lexicon.first_names()
    is_rare = lexicon.zipf(folded) < (2 if word.islower() else 3)
    return len(word) > 3 and _is_only_a_name(folded) and (is_listed or (is_rare and " " not in name))


def _is_only_a_name(word: str) -> bool:
    return not (lexicon.is_ordinary_word(word) or word in lexicon.regions() or _CALENDAR.fullmatch(word))

"""Run the tagger, and cut its guesses down to values."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.detection import lexicon
from engine.detection.network import Network
from engine.detection.rules import blocked_rules, other_rules
from engine.detection.rules.rule import AFTER_REFERENCE, is_not_date, only_digits
from engine.detection.tagger import load_tagger, tokenise, words_of
from engine.entities import ENTITY_TYPES, Entity

# The tagger gives no probabilities. A guess that the word lists support gets the higher score.
_LIKELY, _POSSIBLE = 0.7, 0.5
# A missed value costs more than a word hidden for nothing.
_LEANING = {"PERSON": 0.0}
# Long texts go through in windows, to bound memory. The margins give each window's edge its context.
_WINDOW, _MARGIN = 1000, 30

_WORD = re.compile(r"[^\W\d_]+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_PHONE_CORE = re.compile(r"[+(]?\d(?:.*\d)?")
_TYPE_WORDS = "|".join(ENTITY_TYPES).replace("_", "|")
_NAME_CORE = re.compile(
    rf"(?:(?:mr|mrs|ms|mx|miss|dr|prof|dear|hi|(?-i:{_TYPE_WORDS}))\b\W*)*+(.*?)(?:'s)?", re.IGNORECASE | re.DOTALL
)
# A guess may open with a number's letter prefix, as in "plc 123773".
_WORDS_WITH_DIGITS = re.compile(r"(?<!\S)(?:\A[A-Za-z]{1,4} )?(?:[^\s\d]*+\d\S*+[^\w\n]*+)++")
# An international number's fifteen, and a short extension.
_MOST_PHONE_DIGITS = 18
_CAPITALISED_BEFORE = re.compile(r"(?<=[a-z:] )([A-Z][a-z]{2,20}) \Z")
_CAPITALISED_AFTER = re.compile(r" (?![A-Z][a-z]{2,5}day)([A-Z][a-z]{2,20})\b(?![:=])")
_PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]{2,40}(?:_\d{1,6})?\]|\b[A-Z][A-Z_]{2,40}_\d{1,6}\b")
_NOT_PERSONAL = re.compile(rf"(?:{AFTER_REFERENCE}|[$€£#] ?|\d[.,:/-]|[a-z][_-]?)\Z", re.IGNORECASE)
_PART_OF_MORE = re.compile(r"[.,:/-]\d|%|[a-z]", re.IGNORECASE)


class Guesser:
    def __init__(self) -> None:
        self._network = Network(load_tagger(), _LEANING)

    def find(self, text: str) -> list[Entity]:
        placeholders = {offset for match in _PLACEHOLDER.finditer(text) for offset in range(*match.span())}
        guesses = (guess for guess in self._tag(text) if guess.start not in placeholders)
        trimmed = (_trim(text, part) for guess in guesses for part in _parts(text, guess))
        return [_scored(text, guess) for guess in trimmed if guess and _is_plausible(text, guess)]

    def _tag(self, text: str) -> Iterator[Entity]:
        tokens = tokenise(text)
        for first in range(0, len(tokens), _WINDOW):
            before = min(first, _MARGIN)
            window = tokens[first - before : first + _WINDOW + _MARGIN]
            for label, start, end in self._network.spans(words_of(window)):
                if end > before and start < before + _WINDOW:
                    yield Entity(label, window[start].start(), window[end - 1].end(), _POSSIBLE)


def _parts(text: str, guess: Entity) -> list[Entity]:
    """A number ends at a word, though a guess may run on, as over "555-0132 or 555-0178"."""
    if guess.entity_type not in {"PHONE_NUMBER", "IDENTIFIER"}:
        return [guess]
    runs = _WORDS_WITH_DIGITS.finditer(text[guess.start : guess.end])
    return [replace(guess, start=guess.start + run.start(), end=guess.start + run.end()) for run in runs]


def _trim(text: str, guess: Entity) -> Entity | None:
    core = (_PHONE_CORE if guess.entity_type == "PHONE_NUMBER" else _CORE).search(text, guess.start, guess.end)
    if core is None:
        return None
    start, end = core.span()
    if guess.entity_type == "PERSON" and (name := _NAME_CORE.fullmatch(text, start, end)):
        start, end = _with_whole_name(text, *name.span(1))
    return replace(guess, start=start, end=end) if start < end else None


def _with_whole_name(text: str, start: int, end: int) -> tuple[int, int]:
    """Take in a neighbour that is also a word, as in "is Will Hartigan" and "Omar Little"."""
    before = _CAPITALISED_BEFORE.search(text, max(0, start - 24), start)
    if before and lexicon.gender_of(before[1]) and before[1] != "Miss":
        start = before.start(1)
    after = _CAPITALISED_AFTER.match(text, end)
    if after and lexicon.is_first_name(text[start:end]) and after[1].lower() in lexicon.surnames():
        end = after.end()
    return start, end


def _is_plausible(text: str, guess: Entity) -> bool:
    value, kind = text[guess.start : guess.end], guess.entity_type
    words = _WORD.findall(value)
    if kind == "AGE":
        return value.isdigit() and len(value) < 4 and not re.match(r"[.,:/]\d|%", text[guess.end : guess.end + 2])
    if kind in {"PHONE_NUMBER", "IDENTIFIER"} or (kind == "LOCATION" and not words):
        attached = _NOT_PERSONAL.search(text, max(0, guess.start - 30), guess.start)
        length = len(only_digits(value))
        return (
            (7 <= length <= _MOST_PHONE_DIGITS if kind == "PHONE_NUMBER" else length >= 4)
            and all(map(is_not_date, value.split()))
            and not attached
            and not _PART_OF_MORE.match(text, guess.end)
        )
    if value.isupper() and any(rules.is_label(value) for rules in (blocked_rules(), other_rules())):
        return False
    if kind == "PERSON":
        return len(value) > 1 and not _names_a_type(value) and any(_could_be_name(word) for word in words)
    return bool(words) and len(value) > 1


def _names_a_type(value: str) -> bool:
    """Whether it says what kind of number follows, as "Amex" does."""
    is_listed_name = lexicon.is_first_name(value) or value.lower() in lexicon.surnames()
    return not is_listed_name and blocked_rules().is_label(value)


def _could_be_name(word: str) -> bool:
    return lexicon.is_first_name(word) or word.lower() in lexicon.surnames() or not lexicon.is_ordinary_word(word)


def _scored(text: str, guess: Entity) -> Entity:
    words = _WORD.findall(text, guess.start, guess.end)
    return guess if all(map(lexicon.is_ordinary_word, words)) else replace(guess, score=_LIKELY)

"""Run the tagger, and cut its guesses down to values."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.detection import lexicon
from engine.detection.names import find_listed_names, is_small_talk, looks_like_name, whole_name
from engine.detection.network import Network
from engine.detection.rules import blocked_rules, other_rules
from engine.detection.rules.rule import AFTER_REFERENCE, is_not_date, only_digits
from engine.detection.tagger import load_tagger, tokenise, words_of
from engine.values.entities import ENTITY_TYPES, Entity

# The tagger gives no probabilities. A guess that the word lists support gets the higher score.
_LIKELY, _POSSIBLE = 0.7, 0.5
# A missed name costs more than a word hidden for nothing, so a word that looks like one gets this head start.
_LEANING = 1.5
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
_CODE_GOES_ON = re.compile(r"[-_#]?\d{3}")
_CODE_PREFIX = re.compile(r" [A-Z]{1,3}\Z")
_CODE_BEGAN = re.compile(r"\d[-_]?\Z")
_PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]{2,40}(?:_\d{1,6})?\]|\b[A-Z][A-Z_]{2,40}_\d{1,6}\b")
_NOT_PERSONAL = re.compile(rf"(?:{AFTER_REFERENCE}|[$€£#] ?|\d[.,:/-]|[a-z][_-]?)\Z", re.IGNORECASE)
_MEASURE = re.compile(r"\b(?:mark|score|rate|limit|total|level|weight|size|count|pulse)(?: is| was| of|:)? \Z", re.I)
_PHONE_FOLLOWS = re.compile(r" [+(]?\d[\d ().-]{6}")
_PART_OF_MORE = re.compile(r"[.,:/-]\d|%|[a-z]", re.IGNORECASE)


class Guesser:
    def __init__(self) -> None:
        self._network = Network(load_tagger())

    def find(self, text: str) -> list[Entity]:
        placeholders = {offset for match in _PLACEHOLDER.finditer(text) for offset in range(*match.span())}
        guesses = (guess for guess in self._tag(text) if guess.start not in placeholders)
        trimmed = (_trim(text, part) for guess in guesses for part in _parts(text, guess))
        found = [_scored(text, guess) for guess in trimmed if guess and _is_plausible(text, guess)]
        taken = {offset for guess in found for offset in range(guess.start, guess.end)}
        return found + [name for name in find_listed_names(text) if taken.isdisjoint((name.start, name.end - 1))]

    def _tag(self, text: str) -> Iterator[Entity]:
        tokens = tokenise(text)
        for first in range(0, len(tokens), _WINDOW):
            before = min(first, _MARGIN)
            window = tokens[first - before : first + _WINDOW + _MARGIN]
            words = words_of(window)
            for label, start, end in self._network.spans(words, [_LEANING * looks_like_name(word) for word in words]):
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
    if guess.entity_type in {"PERSON", "ORGANIZATION", "MEDICAL"} and re.match(r"[-_]?\d", text[end : end + 2]):
        end = start + len(_CODE_PREFIX.sub("", text[start:end]))
    if guess.entity_type == "PERSON" and (name := _NAME_CORE.fullmatch(text, start, end)):
        start, end = whole_name(text, *name.span(1)) if name[1] else (end, end)
    return replace(guess, start=start, end=end) if start < end else None


def _is_in_a_code(text: str, guess: Entity) -> bool:
    """Whether it is a fragment, as "EMP" is of "EMP-777001"."""
    value = text[guess.start : guess.end]
    is_name = guess.entity_type == "PERSON" and len(value) > 3 and (_is_listed_name(value) or not value.isupper())
    touches = _CODE_GOES_ON.match(text, guess.end) or _CODE_BEGAN.search(text, max(0, guess.start - 2), guess.start)
    return bool(touches) and value.isalpha() and not is_name


def _is_plausible(text: str, guess: Entity) -> bool:
    value, kind = text[guess.start : guess.end], guess.entity_type
    words = _WORD.findall(value)
    if kind == "AGE":
        if _MEASURE.search(text, max(0, guess.start - 20), guess.start):
            return False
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
    if _is_in_a_code(text, guess):
        return False
    if value.isupper() and any(rules.is_label(value) for rules in (blocked_rules(), other_rules())):
        return False
    if _is_an_instruction(text, guess):
        return False
    if kind == "PERSON":
        return len(value) > 1 and not _names_a_type(value) and any(_could_be_name(word) for word in words)
    return bool(words) and len(value) > 1


def _is_an_instruction(text: str, guess: Entity) -> bool:
    """A verb that opens a sentence before a phone number, as in "Ring 415-555-0132"."""
    word = text[guess.start : guess.end]
    opens = not text[max(0, guess.start - 3) : guess.start].strip(" .!?\n")
    is_verb = "verb" in lexicon.parts_of_speech().get(word.lower(), "") and not lexicon.is_first_name(word)
    return opens and is_verb and word.istitle() and bool(_PHONE_FOLLOWS.match(text, guess.end))


def _names_a_type(value: str) -> bool:
    """Whether it says what kind of number follows, as "Amex" does."""
    return not _is_listed_name(value) and blocked_rules().is_label(value)


def _is_listed_name(word: str) -> bool:
    return lexicon.is_first_name(word) or word.lower() in lexicon.surnames()


def _could_be_name(word: str) -> bool:
    return (_is_listed_name(word) or not lexicon.is_ordinary_word(word)) and not is_small_talk(word)


def _scored(text: str, guess: Entity) -> Entity:
    words = _WORD.findall(text, guess.start, guess.end)
    return guess if all(map(lexicon.is_ordinary_word, words)) else replace(guess, score=_LIKELY)

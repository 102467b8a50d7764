"""Cut the tagger's guesses down to values."""

import re
from dataclasses import replace

from spacy.tokens import Doc

from engine.detection import lexicon
from engine.detection.doubts import believed_type, is_plain_word
from engine.detection.rules import blocked_rules, other_rules
from engine.detection.rules.rule import AFTER_REFERENCE, is_not_date, only_digits
from engine.values.entities import ENTITY_TYPES, Entity
from engine.values.progress import Stage, steps

# From the usual minimum confidence to just below that of a rule.
_LEAST_SCORE, _SCORE_RANGE = 0.3, 0.4
_NEARLY_CERTAIN = 0.68

_WORD = re.compile(r"[^\W\d_]+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_PHONE_CORE = re.compile(r"[+(]?\d(?:.*\d)?")
_TYPE_WORDS = "|".join(ENTITY_TYPES).replace("_", "|")
_NAME_CORE = re.compile(
    rf"(?>(?:(?:mr|mrs|ms|mx|miss|dr|prof|dear|hi|(?-i:{_TYPE_WORDS}))\b\W*)*)(.*?)(?:'s)?", re.IGNORECASE | re.DOTALL
)
# A guess may open with a number's letter prefix, as in "plc 123773".
_WORDS_WITH_DIGITS = re.compile(r"(?<!\S)(?:\A[A-Za-z]{1,4} )?(?>(?:[^\s\d]*+\d\S*+[^\w\n]*+)+)")
# An international number's fifteen, and a short extension.
_MOST_PHONE_DIGITS = 18
_CODE_GOES_ON = re.compile(r"[-_#]?\d{3}")
_CODE_PREFIX = re.compile(r" [A-Z]{1,3}\Z")
_CODE_BEGAN = re.compile(r"\d[-_]?\Z")
_PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]{2,40}(?:_\d{1,6})?\]|\b[A-Z][A-Z_]{2,40}_\d{1,6}\b")
_NOT_PERSONAL = re.compile(rf"(?:{AFTER_REFERENCE}|[$€£#] ?|\d[.,:/-]|[a-z][_-]?)\Z", re.IGNORECASE)
_MEASURE = re.compile(r"\b(?:mark|score|rate|limit|total|level|weight|size|count|pulse)(?: is| was| of|:)? \Z", re.I)
_PHONE_FOLLOWS = re.compile(r" [+(]?\d[\d ().-]{6}")
_REFERENCE = re.compile(r"[A-Za-z]+[-_]\d")
_PART_OF_MORE = re.compile(r"[.,:/-]\d|%|[a-z]", re.IGNORECASE)


def guesses_in(doc: Doc) -> list[Entity]:
    text, spans = doc.text, doc.spans["tagger"]
    placeholders = {offset for match in _PLACEHOLDER.finditer(text) for offset in range(*match.span())}
    guesses = (
        Entity(kind, span.start_char, span.end_char, round(_LEAST_SCORE + _SCORE_RANGE * chance, 2))
        for span, chance in zip(spans, steps(spans.attrs["scores"], Stage.GUESSES), strict=True)
        if span.start_char not in placeholders and (kind := believed_type(span.text, span.label_, chance))
    )
    trimmed = (_trim(text, part) for guess in guesses for part in _parts(text, guess))
    return [guess for guess in trimmed if guess and _is_plausible(text, guess)]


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
        start, end = name.span(1)
        head, _, last = text[start:end].rpartition(" ")
        if head and guess.score < _NEARLY_CERTAIN and is_plain_word(last):
            end = start + len(head)
    return replace(guess, start=start, end=end) if start < end else None


def _is_in_a_code(text: str, guess: Entity) -> bool:
    """Whether it is a fragment, as "EMP" is of "EMP-777001"."""
    value = text[guess.start : guess.end]
    is_name = guess.entity_type == "PERSON" and len(value) > 3 and not value.isupper()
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
            and not _REFERENCE.match(value)
            and not _PART_OF_MORE.match(text, guess.end)
        )
    if _is_in_a_code(text, guess) or _is_an_instruction(text, guess):
        return False
    if value.isupper() and any(rules.is_label(value) for rules in (blocked_rules(), other_rules())):
        return False
    return bool(words) and len(value) > 1


def _is_an_instruction(text: str, guess: Entity) -> bool:
    """A verb that opens a sentence before a phone number, as in "Ring 415-555-0132"."""
    word = text[guess.start : guess.end]
    opens = not text[max(0, guess.start - 3) : guess.start].strip(" .!?\n")
    is_verb = "verb" in lexicon.parts_of_speech().get(word.lower(), "") and not lexicon.is_first_name(word)
    return opens and is_verb and word.istitle() and bool(_PHONE_FOLLOWS.match(text, guess.end))

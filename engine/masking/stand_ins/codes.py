"""Identifiers and quantities: other letters and digits in the same places."""

import re
from random import Random
from string import ascii_lowercase, digits

from engine.detection.lexicon import is_ordinary_word, zipf
from engine.masking.pairs import Pair
from engine.masking.shapes import cased
from engine.masking.spans import splice
from engine.masking.stand_ins.people import surname
from engine.masking.stand_ins.source import StandInSource
from engine.masking.tokens import DIGIT_WORDS, Token, key_of, tokenise, words_of

# A scheme's prefix, which says what kind of identifier it is and not whose.
_PREFIX = re.compile(r"0x|bc1|[A-Za-z]{2,4}[_-](?=.*\d)|")
_HEXADECIMAL = re.compile(r"[0-9a-fA-F-]{16,}")
_NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")
_NUMBER_IN_CODE = re.compile(r"[A-Za-z]{0,4}[_-]?0*([1-9]\d{4,})")
_KEPT_WORDS = {
    *words_of("ext extn extension tel plus the day year born"),
    *words_of("monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun"),
}
# "Diabetes" and "asthma" are rarer than this; "disease" and "pressure" are not.
_TELLING_ZIPF = 4.25


def scramble(random: Random, text: str, *, letters: bool = True) -> str:
    alphabet = "abcdef" if _HEXADECIMAL.fullmatch(text) else ascii_lowercase

    def other(position: int, character: str) -> str:
        if character.isdigit():
            leads = not text[position - 1 : position].isdigit() and character != "0"
            return random.choice(digits[1:] if leads else digits)
        if letters and character.isalpha():
            return random.choice(alphabet.upper() if character.isupper() else alphabet)
        return character

    return "".join(other(position, character) for position, character in enumerate(text))


def code(source: StandInSource, value: str) -> list[Pair]:
    tokens = tokenise(value)
    if all(token.key in DIGIT_WORDS for token in tokens):
        words = (
            (at.start, at.end, cased(source.random.choice(DIGIT_WORDS), value[at.start : at.end])) for at in tokens
        )
        return [Pair(value, splice(value, words))]
    if len(key_of(value)) < 5 and key_of(value).isalpha():
        return [Pair(value, cased(source.fresh(key_of(value), surname(source)), value))]
    prefix = match[0] if (match := _PREFIX.match(value)) else ""
    rest = value.removeprefix(prefix)
    other = scramble(source.random, rest)
    parts = [Pair(rest, other)] if prefix and len(key_of(rest)) >= 6 else []
    # One system's E0010442 is another's 10442.
    if not parts and (number := _NUMBER_IN_CODE.fullmatch(rest)) and number.start(1):
        parts = [Pair(number[1], other[number.start(1) :])]
    return [Pair(value, prefix + other), *parts]


def stray_words(source: StandInSource, value: str, tokens: list[Token]) -> list[tuple[int, int, str]]:
    """Edits for what was detected with a number or date and, unlike "ext" or "Tuesday", may be a name."""
    words = (token for token in tokens if token.key.isalpha() and token.key not in _KEPT_WORDS and len(token.key) > 2)
    return [(word.start, word.end, source.word(value[word.start : word.end], surname(source))) for word in words]


def quantity(source: StandInSource, value: str) -> list[Pair]:
    """The number is the value, whatever words were detected with it ("aged 34", "34 years old")."""
    other = scramble(source.random, value, letters=False)
    numbers = list(_NUMBER.finditer(value))
    if not numbers:
        return code(source, value)
    start, end = numbers[0].span()
    scaled = re.match(r"\s?(?:k|m|b|bn|mm|thousand|million|billion)\b", value[end:], re.IGNORECASE)
    end += scaled.end() if scaled else 0
    alone = len(numbers) == 1 and key_of(value[start:end]) != key_of(value)
    return [Pair(value, other), *([Pair(value[start:end], other[start:end])] if alone else [])]


def medical(source: StandInSource, value: str) -> list[Pair]:
    """A reply may shorten "type 2 diabetes" to its last word, or "metformin 500mg" to its rare one."""
    words = [word for word in words_of(value) if word.isalpha() and len(word) > 4]
    telling = [
        word for word in words if not is_ordinary_word(word) or (word == words[-1] and zipf(word) < _TELLING_ZIPF)
    ]
    return [code(source, text)[0] for text in (value, *(word for word in telling if word != key_of(value)))]

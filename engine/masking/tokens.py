"""Text as runs of letters and of digits, so that a value is the same whatever its case, accents and separators."""

import re
from functools import reduce
from typing import NamedTuple

from engine.values.escapes import may_have_escapes
from engine.values.normalise import normalise

# The longest run of separators inside one value; a JSON escape such as \u0040 takes all of it.
MAX_GAP = 6
DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TITLE = (
    "mr|mrs|ms|miss|mx|dr|prof|sir|madam|herr|herrn|frau|monsieur|madame|mme|mlle|señor|señora|senor|senora|sra|srta"
    "|signor|signora|meneer|mevrouw|dhr|mevr|senhor|senhora"
)

# Scripts written without spaces, where any character may begin a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_PLAIN_TOKEN = re.compile(r"[a-z]+|[0-9]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_FOLDED = bytes(ord(chr(code).lower() if code < 128 and chr(code).isalnum() else " ") for code in range(256))
_SHAPES = re.sub(rb"[a-z]", b"a", re.sub(rb"\d", b"0", _FOLDED))
_TOKEN = re.compile(rf"[^\W\d_{_UNSPACED}]+|\d+|[{_UNSPACED}]")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")


class Token(NamedTuple):
    start: int
    end: int
    key: str


def tokenise(text: str) -> list[Token]:
    if _is_plain(text):
        return [Token(*match.span(), match[0]) for match in _PLAIN_TOKEN.finditer(text.lower())]
    plain = normalise(text)
    matches = _TOKEN.finditer(plain.text)
    if plain.origins is None:
        return [Token(match.start(), match.end(), match[0].lower()) for match in matches]
    return [Token(*plain.as_typed(*match.span()), match[0].casefold()) for match in matches]


def words_of(text: str) -> list[str]:
    """The keys of the tokens, which are many times cheaper to get without their offsets."""
    if not _is_plain(text):
        is_escaped = may_have_escapes(text)
        text = normalise(text).text if is_escaped else _NOT_ASCII.sub(lambda run: normalise(run[0]).text, text)
        if not text.isascii():
            return [word.casefold() for word in _TOKEN.findall(text)]
    raw = text.encode()
    shape = raw.translate(_SHAPES)
    if b"a0" in shape or b"0a" in shape:
        return _PLAIN_TOKEN.findall(text.lower())
    return raw.translate(_FOLDED).decode().split()


def _is_plain(text: str) -> bool:
    return text.isascii() and not may_have_escapes(text)


def extend_key(key: str, word: str) -> str:
    """Words stay apart, while digits run together however they are grouped."""
    return f"{key} {word}" if key[-1:].isalpha() and word[0].isalpha() else key + word


def key_of(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text.lower()
    return reduce(extend_key, words_of(text), "")


def is_glued(left: Token, right: Token) -> bool:
    """Whether the two are parts of one word, as in "torres88"."""
    return left.end == right.start and not _IS_UNSPACED.match(left.key) and not _IS_UNSPACED.match(right.key)


def affixes(text: str) -> tuple[str, str]:
    """The punctuation before the first token and after the last, such as "$", "+" or "%"."""
    if text.isalnum() and text.isascii():
        return "", ""
    tokens = tokenise(text)
    return (text[: tokens[0].start], text[tokens[-1].end :]) if tokens else ("", "")

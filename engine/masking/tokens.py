"""Text as runs of letters and of digits, so that a value is the same whatever its case, accents and separators."""

import re
from typing import NamedTuple

from engine.normalise import normalise

# The longest run of separators inside one value; a JSON escape such as \u0040 takes all of it.
MAX_GAP = 6
DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TITLE = "mr|mrs|ms|miss|mx|dr|prof|sir|madam"

# Scripts written without spaces, where any character may begin a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Punctuation as JSON and URLs write it. In \torres the t is more likely a letter than a tab.
_ESCAPE = r"\\[nrt](?![a-z])|\\u(?:00(?:2[0-9a-fA-F]|40|5[b-fB-F])|201[389])|%(?:2[0bcBC]|40)"
_TOKEN = re.compile(rf"{_ESCAPE}|([^\W\d_{_UNSPACED}]+|\d+|[{_UNSPACED}])")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")


class Token(NamedTuple):
    start: int
    end: int
    key: str


def tokenise(text: str) -> list[Token]:
    plain = normalise(text)
    matches = (match for match in _TOKEN.finditer(plain.text) if match[1])
    if plain.origins is None:
        return [Token(match.start(), match.end(), match[1].lower()) for match in matches]
    return [Token(*plain.as_typed(*match.span()), match[1].casefold()) for match in matches]


def extend_key(key: str, word: str) -> str:
    """Words stay apart, while digits run together however they are grouped."""
    return f"{key} {word}" if key[-1:].isalpha() and word[0].isalpha() else key + word


def key_of(text: str) -> str:
    key = ""
    for token in tokenise(text):
        key = extend_key(key, token.key)
    return key


def is_glued(left: Token, right: Token) -> bool:
    """Whether the two are parts of one word, as in "torres88"."""
    return left.end == right.start and not _IS_UNSPACED.match(left.key) and not _IS_UNSPACED.match(right.key)


def affixes(text: str) -> tuple[str, str]:
    """The punctuation before the first token and after the last, such as "$", "+" or "%"."""
    tokens = tokenise(text)
    return (text[: tokens[0].start], text[tokens[-1].end :]) if tokens else ("", "")

"""Text as runs of letters and of digits, so that a value is the same whatever its case, accents and separators."""

import re
from functools import reduce
from typing import NamedTuple
from urllib.parse import unquote

from engine.values.normalise import Normalised, normalise

# The longest run of separators inside one value; a JSON escape such as \u0040 takes all of it.
MAX_GAP = 6
DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TITLE = "mr|mrs|ms|miss|mx|dr|prof|sir|madam"

# Scripts written without spaces, where any character may begin a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Punctuation as JSON and URLs write it. In \torres the t is more likely a letter than a tab.
_ESCAPE = r"\\[nrt](?![a-z])|\\u[0-9a-fA-F]{4}|%(?:2[07bcBC]|40)|&#(?:39|x27);"
# Letters as JSON and URLs write them, as in Jos\u00e9 and Jos%C3%A9.
_ENCODED_LETTER = re.compile(
    r"\\u((?i:00[c-f][0-9a-f]|0[1-9a-f][0-9a-f]{2}|[13-9a-c][0-9a-f]{3}))"
    r"|(?i:%(?:c[3-9a-f]|d[0-9a-f]|e[013-9a-d]%[89ab][0-9a-f])%[89ab][0-9a-f])"
)
_PLAIN_TOKEN = re.compile(r"[a-z]+|[0-9]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_FOLDED = bytes(ord(chr(code).lower() if code < 128 and chr(code).isalnum() else " ") for code in range(256))
_SHAPES = re.sub(rb"[a-z]", b"a", re.sub(rb"\d", b"0", _FOLDED))
_TOKEN = re.compile(rf"{_ESCAPE}|([^\W\d_{_UNSPACED}]+|\d+|[{_UNSPACED}])")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")


class Token(NamedTuple):
    start: int
    end: int
    key: str


def tokenise(text: str) -> list[Token]:
    if _is_plain(text):
        return [Token(*match.span(), match[0]) for match in _PLAIN_TOKEN.finditer(text.lower())]
    plain = _decoded(text) if _ENCODED_LETTER.search(text) else normalise(text)
    matches = (match for match in _TOKEN.finditer(plain.text) if match[1])
    if plain.origins is None:
        return [Token(match.start(), match.end(), match[1].lower()) for match in matches]
    return [Token(*plain.as_typed(*match.span()), match[1].casefold()) for match in matches]


def words_of(text: str) -> list[str]:
    """The keys of the tokens, which are many times cheaper to get without their offsets."""
    if not _is_plain(text):
        if _ENCODED_LETTER.search(text):
            return [token.key for token in tokenise(text)]
        text = _NOT_ASCII.sub(lambda run: normalise(run[0]).text, text)
        if not _is_plain(text):
            return [word.casefold() for word in _TOKEN.findall(text) if word]
    raw = text.encode()
    shape = raw.translate(_SHAPES)
    if b"a0" in shape or b"0a" in shape:
        return _PLAIN_TOKEN.findall(text.lower())
    return raw.translate(_FOLDED).decode().split()


def _is_plain(text: str) -> bool:
    return text.isascii() and "\\" not in text and "%" not in text and "&#" not in text


def _decoded(text: str) -> Normalised:
    letters, starts, position = "", list[int](), 0
    for match in _ENCODED_LETTER.finditer(text):
        letters += text[position : match.start()] + (chr(int(match[1], 16)) if match[1] else unquote(match[0])[0])
        starts += range(position, match.start() + 1)
        position = match.end()
    starts += range(position, len(text) + 1)
    plain = normalise(letters + text[position:])
    return Normalised(plain.text, [starts[origin] for origin in plain.origins] if plain.origins else starts)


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

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from bs4 import UnicodeDammit

from sessions_app.core.errors import Refused
from sessions_app.files.limits import MOST_CHARACTERS, TOO_MUCH_TEXT

_MOST_BYTES = 6 * MOST_CHARACTERS  # a JSON escape is the longest way to write a character
_ESCAPES = re.compile(r'\\["\\]|((?:\\u[0-9a-fA-F]{4}|\\[/bfnrt])+)')
_WHOLE_NUMBER = re.compile(r'(":\s{0,9}\d+)\.0(?=\s*[,}])')
_WITH_EXPONENT = re.compile(r'(":\s{0,9})(\d(?:\.\d{1,20})?[Ee]\+?[01]?\d)(?=\s*[,}])')
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n])"(?:[^"]|"")*+"(?![^,;\t|\r\n])')


def decode(data: bytes, declared: str = "utf-8") -> str:
    text = UnicodeDammit(data, user_encodings=[declared, "utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise Refused("This file is damaged, not plain text, or in an unknown encoding. Save it as UTF-8 and retry.")
    return text


def read_plain(data: bytes) -> Iterator[str]:
    if len(data) > _MOST_BYTES:
        raise Refused(TOO_MUCH_TEXT)
    yield _COLOUR_CODE.sub("", decode(data))


def read_csv(data: bytes) -> Iterator[str]:
    """A row stays on one line, so that the detector finds each cell's heading."""
    for text in read_plain(data):
        yield _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)


def read_json(data: bytes) -> Iterator[str]:
    """Spells out escapes, through which a model reads and a detector does not. Escaped quotes stay as they are."""
    for text in read_plain(data):
        spelled = _ESCAPES.sub(lambda escape: json.loads(f'"{escape[1]}"') if escape[1] else escape[0], text)
        spelled = _WITH_EXPONENT.sub(lambda number: f"{number[1]}{Decimal(number[2]).normalize():f}", spelled)
        yield _WHOLE_NUMBER.sub(r"\1", _COLOUR_CODE.sub("", spelled))

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from sessions_app.core.errors import Refused
from sessions_app.files.decoding import decode
from sessions_app.files.limits import MOST_CHARACTERS, TOO_MUCH_TEXT
from sessions_app.files.pieces import Piece

_MOST_BYTES = 6 * MOST_CHARACTERS  # a JSON escape is the longest way to write a character
_ESCAPES = re.compile(r'\\["\\]|((?:\\u[0-9a-fA-F]{4}|\\[/bfnrt])+)')
_WHOLE_NUMBER = re.compile(r'(":\s{0,9}\d+)\.0(?=\s*[,}])')
_WITH_EXPONENT = re.compile(r'(":\s{0,9})(\d(?:\.\d{1,20})?[Ee]\+?[01]?\d)(?=\s*[,}])')
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NUMBER_CELL = re.compile(r'(?<![^,;\t|"\r\n])(\d{5,20})\.0(?![^,;\t|"\r\n])')
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n])"(?>(?:[^"]++|"")*)"(?![^,;\t|\r\n])')


def read_plain(data: bytes, tidy: Callable[[str], str] = str) -> Iterator[Piece]:
    if len(data) > _MOST_BYTES:
        raise Refused(TOO_MUCH_TEXT)
    text, doubts = decode(data)
    yield _COLOUR_CODE.sub("", tidy(text))
    yield from doubts


def read_csv(data: bytes) -> Iterator[Piece]:
    return read_plain(data, _tidy_rows)


def read_json(data: bytes) -> Iterator[Piece]:
    return read_plain(data, _spelled_out)


def _tidy_rows(text: str) -> str:
    """So that the detector finds each cell's heading. A phone number that was saved as 4155550132.0 is one again."""
    text = _NUMBER_CELL.sub(r"\1", text)
    return _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)


def _spelled_out(text: str) -> str:
    """A model reads through escapes, and a detector does not. Escaped quotes stay as they are."""
    spelled = _ESCAPES.sub(lambda escape: json.loads(f'"{escape[1]}"') if escape[1] else escape[0], text)
    spelled = _WITH_EXPONENT.sub(lambda number: f"{number[1]}{Decimal(number[2]).normalize():f}", spelled)
    return _WHOLE_NUMBER.sub(r"\1", spelled)

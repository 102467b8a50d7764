"""Dates of birth: another day within a few years, in the same format and in the others that a model may choose."""

import re
from itertools import pairwise
from typing import NamedTuple

from engine.masking.date_words import DAYS_OF_MONTH, MONTHS, months, ordinal_ending
from engine.masking.pairs import Kind, Pair
from engine.masking.shapes import cased
from engine.masking.spans import splice
from engine.masking.stand_ins.codes import code, stray_words
from engine.masking.stand_ins.source import StandInSource
from engine.masking.tokens import Token, key_of, tokenise, words_of

_SPELT_DAY = re.compile(rf"\b(?:{'|'.join(reversed(DAYS_OF_MONTH))})\b".replace("-", "[ -]"), re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<=\d)[T ]\d\d?:\d\d.*\Z")
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}
_NAMES, _DAYS = ("{B}", "{b}"), ("{d}", "{d}{th}", "{d:02}")
_FORMATS = (
    *(f"{month} {day}{year}" for month in _NAMES for day in _DAYS for year in (", {y}", "")),
    *(f"{day} {month} {{y}}" for month in _NAMES for day in (*_DAYS, "{d}{th} of")),
    *("{y}-{m:02}-{d:02}", "{d:02}-{b}-{yy:02}", "{d} {B}", "{d}{th} {B}", "{d}{th} of {B}"),
)
_MONTH_FIRST = ("{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m:02}/{d:02}/{yy:02}", "{m}/{d}/{yy:02}")
_DAY_FIRST = ("{d:02}/{m:02}/{y}", "{d}/{m}/{y}", "{d:02}/{m:02}/{yy:02}", "{d}/{m}/{yy:02}")


class _Date(NamedTuple):
    year: int
    month: int
    day: int

    def written(self, shape: str) -> str:
        (year, month, day), name = self, MONTHS[self.month - 1]
        return shape.format(y=year, yy=year % 100, m=month, d=day, B=name, b=name[:3], th=ordinal_ending(day))


def date_of_birth(source: StandInSource, value: str) -> list[Pair]:
    tokens = _tokens(value)
    fields = _fields(tokens)
    if not fields:
        return _partial_date(source, value, tokens)
    year, month, day = fields
    century = 0 if len(year.key) == 4 else 1900 if int(year.key) > 25 else 2000
    real = _Date(
        century + int(year.key), int(month.key) if month.key.isdigit() else months()[month.key][0], int(day.key)
    )
    # A day past the 12th cannot be read as a month, and an earlier year cannot be in the future.
    other = _Date(
        real.year - source.random.randint(1, 3 + source.attempt),
        source.random.choice([number for number in range(1, 13) if number != real.month]),
        source.random.choice([number for number in range(13, 29) if number != real.day]),
    )
    padded = month.key.startswith("0") or day.key.startswith("0") or len(month.key) == len(day.key) == 2
    made = {
        year: f"{other.year:04}"[-len(year.key) :],
        day: _day(value, day, other),
        month: _month(value, month, other, padded),
    }
    for token in tokens:
        if token.key in _ORDINAL_ENDINGS:
            made[token] = cased(ordinal_ending(other.day), value[token.start : token.end])

    edits = [(token.start, token.end, text) for token, text in made.items()]
    edits += stray_words(source, value, [token for token in tokens if token not in made])

    def pairs(shapes: tuple[str, ...], kind: Kind) -> list[Pair]:
        written = dict.fromkeys((real.written(shape), other.written(shape)) for shape in shapes)
        return [Pair(*texts, kind) for texts in written]

    own, swapped = (_DAY_FIRST, _MONTH_FIRST) if day.start < month.start else (_MONTH_FIRST, _DAY_FIRST)
    return [
        Pair(value, splice(value, sorted(edits))),
        *pairs((*_FORMATS, *own), Kind.PSEUDONYM),
        # With day and month swapped, 03/04 is somebody else's birthday.
        *pairs(swapped, Kind.PSEUDONYM if real.day > 12 else Kind.RESTORE_ONLY),
        *filter(source.is_usable, pairs(("{B} {y}",), Kind.RESTORE_ONLY)),
    ]


def _tokens(value: str) -> list[Token]:
    """Without a time of day, and with a day that is spelt out read as its number."""
    tokens = tokenise(_TIME_OF_DAY.sub("", value))
    if not (spelt := _SPELT_DAY.search(value)):
        return tokens
    day = Token(*spelt.span(), str(DAYS_OF_MONTH.index("-".join(words_of(spelt[0]))) + 1))
    return sorted([day, *(token for token in tokens if not day.start <= token.start < day.end)])


def _partial_date(source: StandInSource, value: str, tokens: list[Token]) -> list[Pair]:
    """A year, or a day and month, has too little in it to be written in other formats."""
    other = _Date(0, source.random.randint(1, 12), source.random.randint(13, 28))
    numeric = all(token.key.isdigit() for token in tokens)
    edits: list[tuple[int, int, str]] = []
    for token in tokens:
        if token.key in months():
            edits.append((token.start, token.end, _month(value, token, other, padded=False)))
        elif token.key in _ORDINAL_ENDINGS:
            edits.append((token.start, token.end, ordinal_ending(other.day)))
        elif token.key.isdigit() and len(token.key) == 4:
            edits.append(
                (token.start, token.end, str(abs(int(token.key) - source.random.randint(1, 3 + source.attempt))))
            )
        elif token.key.isdigit() and len(token.key) <= 2:
            edits.append(
                (token.start, token.end, str(other.month) if numeric and not edits else _day(value, token, other))
            )
        elif token.key not in {"the", "of", "de"}:
            return code(source, value)
    return [Pair(value, splice(value, edits))]


def _fields(tokens: list[Token]) -> tuple[Token, Token, Token] | None:
    """The year, month and day, if the text is a whole date."""
    numbers = [token for token in tokens if token.key.isdigit()]
    names = [token for token in tokens if token.key in months()]
    if len(numbers) == 1 and len(numbers[0].key) in {6, 8} and not names:
        numbers = _split(numbers[0])
    if len(numbers) + len(names) != 3 or len(names) > 1 or any(len(number.key) > 4 for number in numbers):
        return None
    year = numbers.pop(0 if int(numbers[0].key) > 31 else -1)
    month, day = (*names, *numbers)
    if not names and int(month.key) > 12:
        month, day = day, month
    valid = len(year.key) in {2, 4} and 1 <= int(day.key) <= 31 and (names or 1 <= int(month.key) <= 12)
    return (year, month, day) if valid else None


def _split(number: Token) -> list[Token]:
    start, _, key = number
    year_first = key[:2] in {"19", "20"} and int(key[4:6]) <= 12
    cuts = (0, 4, 6, 8) if len(key) == 8 and year_first else (0, 2, 4, len(key))
    return [Token(start + left, start + right, key[left:right]) for left, right in pairwise(cuts)]


def _day(value: str, day: Token, other: _Date) -> str:
    written = value[day.start : day.end]
    return cased(DAYS_OF_MONTH[other.day - 1], written.split("-")[0]) if written[0].isalpha() else str(other.day)


def _month(value: str, month: Token, other: _Date, padded: bool) -> str:
    if month.key.isdigit():
        return f"{other.month:02}" if padded else str(other.month)
    number, names = months()[month.key]
    is_short = len(month.key) < len(key_of(names[number - 1]))
    return cased(names[other.month - 1][: 3 if is_short else None], value[month.start : month.end])

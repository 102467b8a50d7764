"""Dates of birth: another day that gives the same age and order, in every format that a model may choose."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import product

from engine.masking.date_words import DAYS_OF_MONTH, MONTHS, months, ordinal_ending
from engine.masking.pairs import Kind, Pair
from engine.masking.shapes import cased
from engine.masking.spans import splice
from engine.masking.stand_ins.calendar_dates import INFANT_MONTHS, Days, Numbers, WrittenDate, months_old
from engine.masking.stand_ins.codes import stray_words
from engine.masking.stand_ins.source import StandInSource, WouldMislead
from engine.masking.tokens import Token, key_of

_ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}
_NAMES, _DAYS = ("{B}", "{b}"), ("{d}", "{d}{th}", "{d:02}")
_FORMATS = (
    *(f"{month} {day}{year}" for month in _NAMES for day in _DAYS for year in (", {y}", "")),
    *(f"{day} {month} {{y}}" for month in _NAMES for day in (*_DAYS, "{d}{th} of")),
    *("{y}-{m:02}-{d:02}", "{d:02}-{b}-{yy:02}", "{d} {B}", "{d}{th} {B}", "{d}{th} of {B}"),
)
_MONTH_FIRST = ("{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m:02}/{d:02}/{yy:02}", "{m}/{d}/{yy:02}")
_DAY_FIRST = ("{d:02}/{m:02}/{y}", "{d}/{m}/{y}", "{d:02}/{m:02}/{yy:02}", "{d}/{m}/{yy:02}")
_YEAR = timedelta(366)


def date_of_birth(source: StandInSource, value: str) -> list[Pair]:
    written = source.read_date(value)
    if not written:
        # Any other year, alone, is another age.
        raise WouldMislead
    real, readings = written.numbers, written.readings()
    choices = _alike(source, written, readings) if readings else _impossible(source, written)
    other = next(choices, None)
    if not other:
        raise WouldMislead(_other_formats(written, real) if readings else ())
    whole = Pair(value, _in_own_format(source, value, written, other))
    if not readings:
        return [whole]
    parts = _other_formats(written, other)
    return [whole, *(part for part in parts if part.kind == Kind.PSEUDONYM or source.is_usable(part))]


def _alike(source: StandInSource, written: WrittenDate, readings: Days) -> Iterator[Numbers]:
    """Other dates that, however they are read, give the same age and lie on the same side of each known date."""
    real, first = written.numbers, readings[0]
    if not date.min + 2 * _YEAR < first < date.max - 2 * _YEAR:
        return
    orders = [
        (_order(readings, theirs), sent)
        for theirs, sent in source.dates
        if written.year and abs(theirs[0] - first) < 3 * _YEAR
        # The value itself is among the dates nearby.
        if theirs != sent or first not in theirs
    ]
    ages = [_age(day) for day in readings]
    days = (first + timedelta(offset) for offset in range(-_YEAR.days, _YEAR.days + 1))
    near = (
        Numbers(day.year, day.month, day.day)
        for day in days
        if (written.day or day.day == 1) and (written.year or day.year == real.year)
    )
    for other in _best_first(source, real, near):
        meant = written.readings(other)
        if not meant or first in meant:
            continue
        keeps_age = not written.year or [_age(day) for day in meant] == ages
        if keeps_age and all(_order(meant, sent) == order for order, sent in orders):
            yield other


def _age(born: date) -> int:
    old = months_old(born)
    return old if 0 <= old < INFANT_MONTHS else old // 12 * 12


def _order(ours: Days, theirs: Days) -> list[int]:
    return [(one > other) - (one < other) for one, other in product(ours, theirs)]


def _impossible(source: StandInSource, written: WrittenDate) -> Iterator[Numbers]:
    """Other dates of that year with the same fault, such as a day past the end of its month."""
    real = written.numbers

    def fault(numbers: Numbers) -> tuple[bool, ...]:
        _, month, day = numbers
        return month == 0, month > 12, day == 0, day > 31, month == 2 and 28 < day <= 31

    others = [
        other
        for month, day in product(range(20), range(40) if written.day else [real.day])
        if (other := Numbers(real.year, month, day)) != real and fault(other) == fault(real)
        if not written.readings(other)
    ]
    return iter(source.random.sample(others, len(others)))


def _best_first(source: StandInSource, real: Numbers, choices: Iterable[Numbers]) -> list[Numbers]:
    """A day past the 12th cannot be read as a month."""
    draw = source.random.random
    return sorted(
        choices, key=lambda other: (other.day <= 12, other.month == real.month, other.day == real.day, draw())
    )


def _other_formats(written: WrittenDate, other: Numbers) -> list[Pair]:
    """A day and month, or a month and year, have too little in them to be written in other formats."""
    if not (written.year and written.day):
        return []
    real = written.numbers

    def pairs(shapes: tuple[str, ...], kind: Kind) -> list[Pair]:
        texts = dict.fromkeys((_formatted(real, shape), _formatted(other, shape)) for shape in shapes)
        return [Pair(*both, kind) for both in texts]

    own, swapped = (_DAY_FIRST, _MONTH_FIRST) if written.day < written.month else (_MONTH_FIRST, _DAY_FIRST)
    return [
        *pairs((*_FORMATS, *own), Kind.PSEUDONYM),
        # With day and month swapped, 03/04 is somebody else's birthday.
        *pairs(swapped, Kind.PSEUDONYM if real.day > 12 else Kind.RESTORE_ONLY),
        *pairs(("{B} {y}",), Kind.RESTORE_ONLY),
    ]


def _formatted(numbers: Numbers, shape: str) -> str:
    (year, month, day), name = numbers, MONTHS[numbers.month - 1]
    return shape.format(y=year, yy=year % 100, m=month, d=day, B=name, b=name[:3], th=ordinal_ending(day))


def _in_own_format(source: StandInSource, value: str, written: WrittenDate, other: Numbers) -> str:
    tokens, year, month, day = written
    keys = [field.key for field in (month, day) if field and field.key.isdigit()]
    padded = any(key.startswith("0") for key in keys) or (month.key.isdigit() and all(len(key) == 2 for key in keys))
    made = {month: _month(value, month, other, padded)}
    if year:
        made[year] = f"{other.year:04}"[-len(year.key) :]
    if day:
        made[day] = _day(value, day, other, padded)
    for token in tokens:
        if token.key in _ORDINAL_ENDINGS:
            made[token] = cased(ordinal_ending(other.day), value[token.start : token.end])
        elif token.key == "er" and other.day != 1:
            made[token] = ""
    edits = [(token.start, token.end, text) for token, text in made.items()]
    return splice(value, sorted(edits + stray_words(source, value, [token for token in tokens if token not in made])))


def _day(value: str, day: Token, other: Numbers, padded: bool) -> str:
    written = value[day.start : day.end]
    if written[0].isalpha():
        return cased(DAYS_OF_MONTH[other.day - 1], written.split("-")[0])
    return f"{other.day:02}" if padded else str(other.day)


def _month(value: str, month: Token, other: Numbers, padded: bool) -> str:
    if month.key.isdigit():
        return f"{other.month:02}" if padded else str(other.month)
    number, names = months()[month.key]
    is_short = len(month.key) < len(key_of(names[number - 1]))
    return cased(names[other.month - 1][: 3 if is_short else None], value[month.start : month.end])

"""Reading a date as it is written: its fields, and the days that it can mean."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import NamedTuple

from engine.masking.date_words import DAYS_OF_MONTH, months
from engine.masking.tokens import Token, tokenise, words_of

_SPELT_DAY = re.compile(rf"\b(?:{'|'.join(reversed(DAYS_OF_MONTH))})\b".replace("-", "[ -]"), re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<=\d)[T ]\d\d?:\d\d.*\Z")
# What a date without a year is read in, so that 29 February exists.
_LEAP_YEAR = 2000
# Up to this age, doses and fares go by months.
INFANT_MONTHS = 24

# The two readings of 03/04, the first and last day of a month, or one day twice.
Days = tuple[date, date]


class Numbers(NamedTuple):
    year: int
    month: int
    day: int


class WrittenDate(NamedTuple):
    """A date with a month, and a year or a day or both."""

    tokens: list[Token]
    year: Token | None
    month: Token
    day: Token | None

    @property
    def numbers(self) -> Numbers:
        month = int(self.month.key) if self.month.key.isdigit() else months()[self.month.key][0]
        day = int(self.day.key) if self.day else 1
        return Numbers(self._in_century(int(self.year.key), month, day) if self.year else _LEAP_YEAR, month, day)

    @property
    def has_short_year(self) -> bool:
        return self.year is not None and len(self.year.key) == 2

    def readings(self, numbers: Numbers | None = None) -> Days | None:
        """What it means, or would mean with other numbers in its fields. None if there is no such date."""
        year, month, day = numbers or self.numbers
        if not (first := self._date(year, month, day)):
            return (swapped, swapped) if self._can_swap() and (swapped := self._date(year, day, month)) else None
        if not self.day:
            return first, first.replace(day=monthrange(first.year, month)[1])
        return first, (self._can_swap() and self._date(year, day, month)) or first

    def _can_swap(self) -> bool:
        year_first = self.year is not None and self.year.start < self.month.start
        return self.day is not None and self.month.key.isdigit() and not year_first

    def _date(self, year: int, month: int, day: int) -> date | None:
        try:
            return date(self._in_century(year, month, day), month, day)
        except ValueError:
            return None

    def _in_century(self, year: int, month: int, day: int) -> int:
        """Two digits mean the latest such year that does not put the birth in the future."""
        if not self.has_short_year:
            return year
        now = today()
        year = now.year - (now.year - year) % 100
        return year - 100 * ((year, month, day) > (now.year, now.month, now.day))


def today() -> date:
    return datetime.now(UTC).astimezone().date()


def months_old(born: date) -> int:
    now = today()
    return (now.year - born.year) * 12 + now.month - born.month - (now.day < born.day)


def read_date(text: str, *, day_first: bool = False) -> WrittenDate | None:
    """`day_first` says which reading of 03/04 comes first. With dots, that one always does."""
    tokens = _tokens(text)
    numbers = [token for token in tokens if token.key.isdecimal()]
    names = [token for token in tokens if token.key in months()]
    if len(numbers) == 1 and len(numbers[0].key) in {6, 8} and not names:
        numbers = _split(numbers[0])
    count = len(numbers) + len(names)
    if count not in {2, 3} or len(names) > 1 or any(len(number.key) not in {1, 2, 4} for number in numbers):
        return None
    year = next((number for number in numbers if len(number.key) == 4), None)
    if not year and (count == 3 or int(numbers[-1].key) > 31):
        year = numbers[0 if int(numbers[0].key) > 31 else -1]
    fields = [*names, *(number for number in numbers if number != year)]
    if (year and len(year.key) == 1) or any(len(field.key) == 4 for field in fields if field not in names):
        return None
    if len(fields) == 1:
        return WrittenDate(tokens, year, fields[0], None)
    month, day = fields
    can_swap = not names and not (year and year.start < month.start) and int(day.key) <= 12
    if can_swap and (day_first or "." in text[month.end : day.start] or int(month.key) > 12):
        month, day = day, month
    return WrittenDate(tokens, year, month, day)


def _tokens(value: str) -> list[Token]:
    """Without a time of day, and with a day that is spelt out read as its number."""
    tokens = tokenise(_TIME_OF_DAY.sub("", value))
    if not (spelt := _SPELT_DAY.search(value)):
        return tokens
    day = Token(*spelt.span(), str(DAYS_OF_MONTH.index("-".join(words_of(spelt[0]))) + 1))
    return sorted([day, *(token for token in tokens if not day.start <= token.start < day.end)])


def _split(number: Token) -> list[Token]:
    start, _, key = number
    year_first = key[:2] in {"19", "20"} and int(key[4:6]) <= 12
    cuts = (0, 4, 6, 8) if len(key) == 8 and year_first else (0, 2, 4, len(key))
    return [Token(start + left, start + right, key[left:right]) for left, right in pairwise(cuts)]

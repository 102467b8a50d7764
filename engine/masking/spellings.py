"""Values that are the same in other letters and digits: 61k and $61,000, 4 March 1991 and 1991-03-04.

Each spelling is read into an identity, which is worked out whenever it is needed and so holds for old sessions too.
"""

import re
from collections.abc import Callable, Iterator, Set
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from engine.masking.date_words import DAYS_OF_MONTH
from engine.masking.tokens import DIGIT_WORDS, key_of, words_of
from engine.masking.written_dates import months_by_name
from engine.values.normalise import normalise


class Family(Enum):
    SUM = auto()
    AGE = auto()
    DATE = auto()
    PHONE = auto()


FAMILIES = {
    **dict.fromkeys(("SALARY", "FINANCIAL_AMOUNT", "FINANCIAL_METRIC", "INTERNAL_PROJECTION"), Family.SUM),
    "AGE": Family.AGE,
    "DATE_OF_BIRTH": Family.DATE,
    "PHONE_NUMBER": Family.PHONE,
}


class Reading(NamedTuple):
    start: int
    end: int
    # More than one where the writing leaves it open, as 03/04/1991 does.
    identities: tuple[str, ...]


_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SMALL = {word: number for number, word in enumerate((*DIGIT_WORDS, *_TEENS))} | {
    word: 10 * number for number, word in enumerate(_TENS, 2)
}
_SCALES = {
    **dict.fromkeys(("k", "thousand", "grand", "tsd"), 10**3),
    **dict.fromkeys(("lakh", "lakhs"), 10**5),
    **dict.fromkeys(("m", "mm", "mn", "mil", "mio", "million"), 10**6),
    **dict.fromkeys(("crore", "crores"), 10**7),
    **dict.fromkeys(("b", "bn", "billion"), 10**9),
}
_SCALE = "|".join(_SCALES)
_UNIT = re.compile(
    rf"(?: ?-?(?P<scale>{_SCALE})(?![a-z])|(?P<percent> ?%(?![0-9a-f]{{2}})| per ?cent\b))", re.IGNORECASE
)
# The top of a range carries the scale for both ends, as in 61-65k.
_RANGE = re.compile(rf"(?: ?- ?| to | and | or )\W?\d{{1,3}}(?:\.\d)? ?({_SCALE})\b", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_TWO_DIGITS = re.compile(r"\d\d")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' _])\d{3}(?:\1\d{3}){0,4}(?!\d)|[1-9]\d?(?:,\d\d){1,3},\d{3}(?!\d)")
_FRACTION = re.compile(r"[.,](\d{1,6})(?!\d)")
_WITHIN_NUMBER = re.compile(r"(?<=\d\.)\d|(?<=\d,)(?<!\d{4},)\d{3}(?!\d)")
_NUMBER_WORDS = {*_SMALL, "hundred", "thousand", "million", "billion"}
_NUMBER_WORD = "|".join(sorted(_NUMBER_WORDS))
_IN_WORDS = re.compile(
    rf"\b(?:(?:half )?a (?=hundred|thousand|million|billion)|(?:{_NUMBER_WORD})\b)"
    rf"(?:[ -]?(?:(?<=[dn] )and |and a (?=half)|point )?(?:{_NUMBER_WORD}|half|grand|lakhs?|crores?|k)\b){{0,14}}",
    re.IGNORECASE,
)
_LONGEST_NUMBER = 18

_DAY_WORDS = {key_of(word): number for number, word in enumerate(DAYS_OF_MONTH, 1)}
_DAY = rf"(?P<day>\d\d?(?!\d)|{'|'.join(reversed(DAYS_OF_MONTH)).replace('-', '[ -]')})(?:st|nd|rd|th|er)?"
_MONTH, _YEAR = r"(?P<month>[^\W\d_]{3,12})", r"'?(?P<year>\d{4}|\d\d)(?!\d|:\d)"
_GAP = r"[ ,./-]{0,3}(?:(?:of|de|the) )?"
_NAMED_DATES = [
    re.compile(rf"\b{_GAP.join(order)}", re.IGNORECASE)
    for order in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (r"(?P<year>\d{4})", _MONTH, _DAY))
]
_NUMERIC_DATE = re.compile(r"(?<!\d)(?=((\d{1,4})( ?[-./] ?| )(\d\d?)\3(\d{1,4})|\d{8}|\d{6})(?!\d))")
# A year of two digits up to this one is of this century.
_LATEST_SHORT_YEAR = 30

_PHONE = re.compile(r"(?<![\d+])(?:\+ ?|\()?\d(?:[ ()./-]{0,3}\d){6,16}(?!\d)")
_CURRENCIES = {
    "$": r"\$|usd|dollar|bucks",
    "€": "€|eur",
    "£": "£|gbp|pound",
    "¥": "¥|jpy|cny",
    "₹": r"₹|inr|rupee|\brs",
}
_OTHER_CURRENCY = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])|[₠-₿]")


def identities(entity_type: str, value: str) -> tuple[str, ...]:
    """What a value is, whatever its spelling. Nothing for a type without spellings, a range or half a date."""
    if (family := FAMILIES.get(entity_type)) is None:
        return ()
    found = list(readings(value, {family}))
    if not found:
        return ()
    _, whole = max(found, key=lambda item: item[1].end - item[1].start)
    rest = value[: whole.start] + " " + value[whole.end :]
    # "30s" is a decade and "18 months" a time.
    is_more = re.search(r"\d|(?<![a-z])(?:s|x|months?|weeks?|days?)\b", rest, re.IGNORECASE)
    return () if is_more and family is not Family.DATE else whole.identities


def readings(text: str, families: Set[Family]) -> Iterator[tuple[Family, Reading]]:
    """Every way to read a value of these families in the text. They may overlap."""
    if not families:
        return
    plain = normalise(text)
    found: dict[Callable[[str], Iterator[Reading]], list[Reading]] = {}
    for family, reader in _READERS.items():
        if family in families:
            if reader not in found:
                found[reader] = [Reading(*plain.as_typed(*at[:2]), at.identities) for at in reader(plain.text)]
            yield from ((family, reading) for reading in found[reader])


def is_number_in_words(text: str) -> bool:
    return bool(_IN_WORDS.fullmatch(text))


def agree(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Two dates that are both open to either order are read in the same one, so 03/04 is not 04/03."""
    return ours == theirs if len(ours) == len(theirs) else not set(ours).isdisjoint(theirs)


def in_different_currencies(one: str, other: str) -> bool:
    ours, theirs = _currency(one), _currency(other)
    return bool(ours and theirs and ours != theirs)


def _currency(text: str) -> str:
    signs = (sign for sign, words in _CURRENCIES.items() if re.search(words, text, re.IGNORECASE))
    return next(signs, "") or "".join(_OTHER_CURRENCY.findall(text))


def _numbers(text: str) -> Iterator[Reading]:
    for run in _DIGITS.finditer(text):
        start = run.start()
        if len(run[0]) > _LONGEST_NUMBER or _WITHIN_NUMBER.match(text, start):
            continue
        grouped = _GROUPED.match(text, start)
        # 1.250m is not 1,250 million.
        if grouped and grouped[0].count(".") == 1 and _UNIT.match(text, grouped.end()):
            grouped = None
        if grouped:
            yield from _with_fraction(text, start, grouped.end(), re.sub(r"\D", "", grouped[0]))
        # A space may also part two numbers.
        if (not grouped or grouped[1] == " ") and not re.match(r"0\d", run[0]):
            yield from _with_fraction(text, start, run.end(), run[0])
    # Each request reads the whole history, so a text is first asked the cheap question.
    for words in () if _NUMBER_WORDS.isdisjoint(words_of(text)) else _IN_WORDS.finditer(text):
        yield from _with_unit(text, *words.span(), _value_of_words(words_of(words[0])))


def _with_fraction(text: str, start: int, end: int, whole: str) -> Iterator[Reading]:
    if fraction := _FRACTION.match(text, end):
        yield from _with_unit(text, start, fraction.end(), Decimal(f"{whole}.{fraction[1]}"))
    # A comma may also end a cell.
    if not fraction or text[end] == ",":
        yield from _with_unit(text, start, end, Decimal(whole))


def _with_unit(text: str, start: int, end: int, number: Decimal) -> Iterator[Reading]:
    def reading(end: int, scale: str = "", unit: str = "") -> Reading:
        return Reading(start, end, (f"{(number * _SCALES.get(scale.lower(), 1)).normalize():f}{unit}",))

    if unit := _UNIT.match(text, end):
        yield reading(unit.end(), unit["scale"] or "", "%" * bool(unit["percent"]))
    # A lone letter may be something else: 34 M is a man.
    if not unit or (unit["scale"] or "").lower() in {"m", "b"}:
        yield reading(end)
    if top := _RANGE.match(text, end):
        yield reading(end, top[1])


def _value_of_words(words: list[str]) -> Decimal:
    total, group, place = Decimal(0), Decimal(0), Decimal(1)
    for word in words:
        if word == "point":
            place = Decimal("0.1")
        elif word == "half":
            group += Decimal("0.5")
        elif word in _SMALL:
            group += _SMALL[word] * place
            place /= 10 if place < 1 else 1
        elif word == "hundred":
            group = (group or 1) * Decimal(100)
        elif word in _SCALES:
            total, group, place = total + (group or 1) * _SCALES[word], Decimal(0), Decimal(1)
    return total + group


def _dates(text: str) -> Iterator[Reading]:
    if not _TWO_DIGITS.search(text):
        return
    for match in _NUMERIC_DATE.finditer(text):
        whole, first, mark, second, third = match.groups()
        if not mark:
            orders = [(whole[:4], whole[4:6], whole[6:]), (whole[4:], whole[:2], whole[2:4])]
            orders.append((whole[4:], whole[2:4], whole[:2]))
            if len(whole) == 6:
                orders[0] = (whole[:2], whole[2:4], whole[4:])
        elif len(first) == 4:
            orders = [(first, second, third)]
        else:
            orders = [(third, first, second), (third, second, first)]
        if days := tuple(
            dict.fromkeys(filter(None, (_day(year, int(month), int(day)) for year, month, day in orders)))
        ):
            yield Reading(*match.span(1), days)
    for pattern in () if months_by_name().keys().isdisjoint(words_of(text)) else _NAMED_DATES:
        position = 0
        while named := pattern.search(text, position):
            position = named.start() + 1
            month, written = months_by_name().get(key_of(named["month"])), named["day"]
            number = int(written) if written.isdigit() else _DAY_WORDS.get(key_of(written), 0)
            if month and (day := _day(named["year"], month[0].number, number)):
                yield Reading(*named.span(), (day,))


def _day(year: str, month: int, day: int) -> str:
    if len(year) == 2:
        year = ("20" if int(year) <= _LATEST_SHORT_YEAR else "19") + year
    is_date = len(year) == 4 and year[:2] in {"19", "20"} and 1 <= month <= 12 and 1 <= day <= 31
    return f"{year}-{month:02}-{day:02}" if is_date else ""


def _phones(text: str) -> Iterator[Reading]:
    """The national number, which is the same with or without the calling code and the trunk zero."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    for match in _PHONE.finditer(text) if _TWO_DIGITS.search(text) else ():
        digits = re.sub(r"\D", "", match[0])
        if match[0].startswith(("+", "00")) or (digits[0] != "0" and len(digits) > 10):
            digits = digits.lstrip("0")
            codes = (digits[:length] for length in (1, 2, 3))
            digits = digits.removeprefix(next((c for c in codes if c and int(c) in COUNTRY_CODE_TO_REGION_CODE), ""))
        if len(national := digits.lstrip("0")) >= 7:
            yield Reading(*match.span(), (national,))


_READERS = {Family.SUM: _numbers, Family.AGE: _numbers, Family.DATE: _dates, Family.PHONE: _phones}

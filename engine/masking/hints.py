"""The coarse, true fact that a generalised value keeps, as in [AGE_1, 30 to 39]."""

import re
from collections.abc import Callable
from decimal import Decimal

from engine.masking.stand_ins import geography
from engine.masking.stand_ins.calendar_dates import INFANT_MONTHS, months_old, read_date
from engine.masking.tokens import key_of, words_of
from engine.values.entities import Entity

# With a two-digit year, a small child could as well be this old.
_OLDEST = 105
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_AGE_WORDS = {*words_of("age aged year years yr yrs old young of y o yo m f")}
_OTHER_UNIT = re.compile(r"[ -]?(?:months?|mos?|weeks?|wks?|days?)\b", re.IGNORECASE)
_AMOUNT = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[,.' ’\u00a0\u202f])(?:\d{2,3}(?P=mark))*\d{3}(?!\d)|\d{1,15})"
    r"(?:[.,](?P<fraction>\d{1,2}))?(?!\d)"
)
# Not "mil", which is a million in English and a thousand in Spanish.
_SCALES = {
    word: 10**power
    for power, words in {
        3: "k thousand grand",
        5: "lakh lakhs lac lacs lpa",
        6: "m mm mn mio million millions",
        7: "cr crore crores",
        9: "b bn billion",
        12: "tn trillion",
    }.items()
    for word in words.split()
}
_BESIDE_AMOUNTS = {
    *words_of(
        "usd eur gbp cad aud nzd chf inr jpy sek nok dkk pln us ca au c a r rs kr dollars euro euros pounds rupees"
    ),
    *words_of("per p an year yr annum pa annually month mo monthly week wk hour hr gross net"),
}


def hint_for(text: str, entity: Entity) -> str:
    """Empty where the fact cannot be worked out for certain."""
    value, after = text[entity.start : entity.end], text[entity.end : entity.end + 80]
    if entity.entity_type == "LOCATION":
        return _whereabouts(value, after, entity.grain)
    return _HINTS[entity.entity_type](value, after) if entity.entity_type in _HINTS else ""


def _age_from_birth(value: str, _after: str) -> str:
    if not (written := read_date(value)):
        return ""
    if not (readings := written.readings()):
        return "not a valid date"
    months = {months_old(day) for day in readings}
    ages = {old // 12 for old in months}
    if not written.year or len(ages) > 1:
        return ""
    age = ages.pop()
    if written.has_short_year and age + 100 <= _OLDEST:
        return ""
    if len(months) == 1 and 0 <= (old := months.pop()) < INFANT_MONTHS:
        return f"age {old} month{'s' * (old > 1)}" if old else "age under 1 month"
    return f"age {age}" if age >= 0 else "a date in the future"


def _decade(value: str, after: str) -> str:
    words = [word for word in words_of(value) if word not in _AGE_WORDS]
    if not words or _OTHER_UNIT.match(after):
        return ""
    if words[0] in _TENS and len(words) <= 2:
        decade = 20 + 10 * _TENS.index(words[0])
    elif len(words) == 1 and re.fullmatch("[0-9]{1,3}", words[0]):
        decade = int(words[0]) // 10 * 10
    else:
        return ""
    return f"{decade} to {decade + 9}"


def _band(value: str, after: str) -> str:
    """From the amount's first digit to the next."""
    if not (number := _AMOUNT.search(value)) or re.search(r"[-−(.]\W?\Z", value[: number.start()].removesuffix("Rs.")):
        return ""
    words = words_of(value[number.end() :]) or [word for word in words_of(after)[:1] if word in _SCALES]
    scale = _SCALES[words.pop(0)] if words and words[0] in _SCALES else 1
    # 1.250m is a million and a quarter to some, and over a billion to others.
    if (scale > 1 and number["mark"]) or not {*words, *words_of(value[: number.start()])} <= _BESIDE_AMOUNTS:
        return ""
    amount = int(Decimal(f"{key_of(number['whole'])}.{number['fraction'] or 0}") * scale)
    step = 10 ** max(len(str(amount)) - 1, 1)
    low = amount // step * step
    return f"{low:,} to {low + step:,}"


def _whereabouts(value: str, after: str, grain: str) -> str:
    """The region that is written after a place, or else the one state or country that has a town of that name."""
    if grain == "region":
        return ""
    names = {region.name for region in geography.regions_beside(value, after)}
    if not names and grain == "town":
        names = set(map(geography.region_name, geography.towns().get(key_of(value), ())))
    return f"{'a town' if grain == 'town' else 'a place'} in {names.pop()}" if len(names) == 1 else ""


_HINTS: dict[str, Callable[[str, str], str]] = {
    "DATE_OF_BIRTH": _age_from_birth,
    "AGE": _decade,
    "SALARY": _band,
    "FINANCIAL_AMOUNT": _band,
}

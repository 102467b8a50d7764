"""Phone numbers that stay in their country and are nobody's: reserved for fiction, or not assigned."""

import re
from functools import cache
from itertools import dropwhile, filterfalse, takewhile

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType, ValidationResult

from engine.masking.pairs import Pair
from engine.masking.spans import splice
from engine.masking.stand_ins.codes import stray_words
from engine.masking.stand_ins.source import StandInSource, WouldMislead
from engine.masking.tokens import DIGIT_WORDS, Token, tokenise

# By calling code: the national numbers that regulators keep for drama, mobile and fixed. An x is any digit.
_FICTION = {
    "33": (("63998xxxx",), ("19900xxxx", "26191xxxx", "35301xxxx", "46571xxxx", "53649xxxx")),
    "44": (("7700900xxx",), ("2079460xxx", "1632960xxx")),
    "46": (("70174061x", "70174062x", "70174063x", "70174064x"), ()),
    "49": (("17139200xx", "176040690xx"), ("3023125xxx", "6990009xxx", "4066969xxx", "8999998xxx")),
    "61": (("491570006", "491570156", "491570157", "491570158"), ("25550xxxx", "35550xxxx", "85550xxxx")),
    "353": ((), ("2091xxxxx",)),
}
_LINES = tuple(f"55501{line:02}" for line in range(100))
# Ways of writing a national number that show its country, even with a digit too few or too many.
_AMERICAN = re.compile(
    r"(?:1[ .-]?)?(?:\([1-9]\d\d\) ?\d{2,4}[ .-]?\d{3,5}|[1-9]\d\d([.-])\d{2,4}\1\d{3,5}|[2-9]\d\d\W+\d{3}\W+\d{4})"
    r"|[2-9]\d\d[ .-]?\d{4}"
)
_BRITISH_MOBILE = re.compile(r"07\d{3}[ -]\d{3}[ -]?\d{2,4}|07\d{9}")
_BRITISH_FIXED = re.compile(r"\(?(?:01\d{3}\)?\W?\d{3}\W?\d{3}|0[138]\d\d\)?\W\d{3}\W\d{4}|02\d\)?\W?\d{4}\W?\d{4})")
_DRAWS = 60


def phone_number(source: StandInSource, value: str) -> list[Pair]:
    tokens = tokenise(value)
    # What follows a word is an extension.
    groups = list(takewhile(_is_number, dropwhile(lambda token: not _is_number(token), tokens)))
    digits = "".join(group.key for group in groups)
    if not 7 <= len(digits) <= 17 or any(token.key in DIGIT_WORDS for token in tokens):
        raise WouldMislead
    country, prefix = _country_and_prefix(source, value, groups, digits)
    national = digits[len(prefix) :]
    other = _national(source, country, national) if country else None
    if not other:
        raise WouldMislead(_other_forms(source, country, national, national))
    remaining = iter(prefix + other)
    edits = [(group.start, group.end, "".join(next(remaining) for _ in group.key)) for group in groups]
    edits += [(at.start, at.end, source.digits(len(at.key))) for at in tokens if _is_number(at) and at not in groups]
    whole = Pair(value, splice(value, sorted([*edits, *stray_words(source, value, tokens)])))
    return [whole, *_other_forms(source, country, national, other)]


def _is_number(token: Token) -> bool:
    return token.key.isascii() and token.key.isdigit()


def _other_forms(source: StandInSource, country: str, national: str, other: str) -> list[Pair]:
    pairs = []
    if country == "1" and len(national) >= 10:
        pairs += [Pair(f"{lead}{_dashed(national)}", f"{lead}{_dashed(other)}") for lead in ("", "+1 ")]
        local = Pair(_dashed(national)[4:], _dashed(other)[4:])
        # No exchange begins with 1.
        pairs.append(local if source.is_usable(local) else Pair(local.real, f"1{source.digits(2)}-{source.digits(4)}"))
    elif len(national) >= 8:
        leads = ("", "0", *((f"+{country} ", f"00{country} ", f"+{country} (0)") if country else ()))
        pairs += [Pair(lead + national, lead + other) for lead in leads]
    # A reply often names a number by its last four digits.
    cut = 10 if country == "1" else None
    return [*pairs, Pair(national[:cut][-4:], other[:cut][-4:])]


def _dashed(national: str) -> str:
    return f"{national[:3]}-{national[3:6]}-{national[6:10]}"


def _country_and_prefix(source: StandInSource, value: str, groups: list[Token], digits: str) -> tuple[str, str]:
    """The calling code, empty if it is unknown, and all the digits ahead of the national number."""
    exit_code = "00" if digits.startswith("00") else ""
    ahead = value[: groups[0].start]
    if exit_code or "+" in ahead or "%2b" in ahead.lower():
        starts = (digits[len(exit_code) :][:length] for length in (1, 2, 3))
        country = next((start for start in starts if int(start) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE), "")
        prefix = exit_code + country
    else:
        written = value[groups[0].start - ahead.endswith("(") : groups[-1].end]
        country = _country_of_national(source, written, digits)
        prefix = "1" if country == "1" and digits.startswith("1") and len(digits) > 10 else ""
    # In Italy and a few other countries a leading 0 is part of the number.
    region = phonenumbers.region_code_for_country_code(int(country or 0))
    has_trunk = digits[len(prefix)] == "0" and (not country or phonenumbers.ndd_prefix_for_region(region, True))
    return country, prefix + ("0" if has_trunk else "")


def _country_of_national(source: StandInSource, written: str, digits: str) -> str:
    is_american = _AMERICAN.fullmatch(written)
    if is_american and _is_dialled_in("US", digits):
        return "1"
    around = {
        str(phonenumbers.country_code_for_region(region))
        for region in source.countries
        if _is_dialled_in(region, digits)
    }
    if around:
        return around.pop() if len(around) == 1 else ""
    if is_american or (written == digits and _is_dialled_in("US", digits)):
        return "1"
    is_british = _BRITISH_MOBILE.fullmatch(written) or (
        _BRITISH_FIXED.fullmatch(written) and _is_dialled_in("GB", digits)
    )
    return "44" if is_british else ""


def _is_dialled_in(region: str, digits: str) -> bool:
    """Whether these very digits, with their leading 0 or without, are a number there."""
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return False
    dialled = phonenumbers.normalize_digits_only(phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL))
    return phonenumbers.is_valid_number(number) and digits in (dialled, f"1{dialled}")


def _national(source: StandInSource, country: str, national: str) -> str | None:
    if country == "1":
        return _american(source, national)
    real = _number(country, national)
    mobile, fixed = _FICTION.get(country, ((), ()))
    is_mobile = phonenumbers.number_type(real) == PhoneNumberType.MOBILE
    is_valid = phonenumbers.is_valid_number(real)
    if not is_valid:
        is_mobile = any(shape[0] == national[0] for shape in mobile)
    # A number with a digit too few or too many gets a reserved one that is as much too short or too long.
    reserved = [shape for shape in (mobile if is_mobile else fixed) if not is_valid or len(shape) == len(national)]
    shapes = [shape for shape in reserved if shape[0] == national[0]] or reserved
    for draw in range(_DRAWS):
        if shapes:
            shape = source.random.choice(shapes)
        else:
            shape = national[0] if draw < _DRAWS // 3 else source.random.choice("123456789")
        start = shape.rstrip("x")[: len(national)]
        other = start + source.digits(len(national) - len(start))
        number = _number(country, other)
        if other == national or source.vault.holds(other) or _has_possible_length(number) != _has_possible_length(real):
            continue
        if (is_valid and shapes) or not phonenumbers.is_valid_number(number):
            return other
    return None


def _american(source: StandInSource, national: str) -> str | None:
    """Some twenty countries share the calling code, and the area code says which. A false area code stays false."""
    line = _free_line(source)
    if len(national) == len(line):
        return line
    home = phonenumbers.region_code_for_number(_number("1", national[:3] + line))
    if len(national) == 10 and not phonenumbers.is_valid_number(_number("1", national)):
        home = None
    drawn = (f"{source.random.randint(2, 9)}{source.digits(2)}" for _ in range(2 * _DRAWS))
    for area in drawn:
        region, is_geographic = _place_of_drawn(area)
        if region == home and (is_geographic or not home):
            break
    else:
        area = national[:3]
    return (area + line + source.digits(len(national)))[: len(national)]


@cache
def _place_of_drawn(area: str) -> tuple[str | None, bool]:
    """Only for a made-up area code, since it is kept. The answer is the same with each of the reserved lines."""
    number = _number("1", area + _LINES[0])
    return phonenumbers.region_code_for_number(number), phonenumbers.is_number_geographical(number)


def _free_line(source: StandInSource) -> str:
    """There are only a hundred, and a reply may leave the area code out."""
    first = source.random.randrange(len(_LINES))
    lines = () if "PHONE_NUMBER" in source.crowded else _LINES[first:] + _LINES[:first]
    if line := next(filterfalse(source.vault.holds, lines), None):
        return line
    source.crowded.add("PHONE_NUMBER")
    return _LINES[first]


def _number(country: str, national: str) -> PhoneNumber:
    zeros = len(national) - len(national.lstrip("0"))
    return PhoneNumber(int(country), int(national), italian_leading_zero=zeros > 0, number_of_leading_zeros=zeros)


def _has_possible_length(number: PhoneNumber) -> bool:
    return phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE

"""Phone numbers and IP addresses, from the ranges that are reserved for fiction and documentation."""

import re
from itertools import filterfalse

from engine.masking.pairs import Pair
from engine.masking.spans import splice
from engine.masking.stand_ins.codes import code, stray_words
from engine.masking.stand_ins.source import StandInSource
from engine.masking.tokens import tokenise

_DOCUMENTATION_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
# By calling code and length: how the national numbers kept for drama begin, mobile ones first.
_FICTION = {
    ("1", 7): ("55501",),
    ("33", 9): ("63998", "19900", "26191", "35301", "46571", "53649"),
    ("44", 10): ("7700900", "2079460", "1632960"),
    ("46", 9): ("70174061", "70174062", "70174063", "70174064"),
    ("49", 10): ("17139200", "3023125", "6990009", "4066969", "8999998"),
    ("49", 11): ("176040690",),
    ("61", 9): ("25550", "35550", "75550", "85550"),
    ("353", 9): ("2091",),
}
_LINES = tuple(f"55501{line:02}" for line in range(100))
# After this many tries the reserved range is taken to be full.
_TRIES = 24


def phone_number(source: StandInSource, value: str) -> list[Pair]:
    tokens = tokenise(value)
    groups = [token for token in tokens if token.key.isdigit()]
    digits = "".join(group.key for group in groups)
    if len(digits) < 7:
        return code(source, value)
    country, prefix = _country_and_prefix(value, digits)
    national = digits[len(prefix) :]
    other = _national(source, country, national)
    remaining = iter(prefix + other)
    edits = ((group.start, group.end, "".join(next(remaining) for _ in group.key)) for group in groups)
    pairs = [Pair(value, splice(value, sorted([*edits, *stray_words(source, value, tokens)])))]
    if country == "1" and len(national) >= 10:
        pairs += map(Pair, _american_forms(national), _american_forms(other))
    elif len(national) >= 8:
        leads = ("", "0", *((f"+{country} ", f"00{country} ", f"+{country} (0)") if country else ()))
        pairs += [Pair(lead + national, lead + other) for lead in leads]
    # A reply often names a number by its last four digits.
    cut = min(len(national), 10) if country == "1" else len(national)
    ending = Pair(national[:cut][-4:], other[:cut][-4:])
    return [*pairs, ending]


def _american_forms(national: str) -> tuple[str, ...]:
    local = f"{national[3:6]}-{national[6:10]}"
    return f"{national[:3]}-{local}", f"+1 {national[:3]}-{local}", local


def _country_and_prefix(value: str, digits: str) -> tuple[str, str]:
    """The calling code, and all the digits ahead of the national number."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    exit_code = "00" if digits.startswith("00") else ""
    if exit_code or "+" in value[:2]:
        starts = (digits[len(exit_code) :][:length] for length in (1, 2, 3))
        country = next((start for start in starts if int(start) in COUNTRY_CODE_TO_REGION_CODE), "")
        prefix = exit_code + country
        return country, prefix + ("0" if digits[len(prefix)] == "0" else "")
    if digits.startswith("0"):
        return ("44" if len(digits) == 11 else ""), "0"
    return "1", "1" if digits.startswith("1") and len(digits) > 10 else ""


def _national(source: StandInSource, country: str, national: str) -> str:
    start = national[0]
    if country == "1" and len(national) >= 10:
        area = f"{source.random.randint(2, 9)}{source.random.randint(0, 8)}{source.random.choice('02345678')}"
        start = area + _free_line(source)
    elif (reserved := _FICTION.get((country, len(national)))) and source.attempt < _TRIES:
        start = source.random.choice([each for each in reserved if each[0] == start] or reserved)
    return start + source.digits(len(national) - len(start))


def _free_line(source: StandInSource) -> str:
    """There are only a hundred, and a reply may leave the area code out."""
    first = source.random.randrange(len(_LINES))
    lines = () if "PHONE_NUMBER" in source.crowded else _LINES[first:] + _LINES[:first]
    if line := next(filterfalse(source.vault.holds, lines), None):
        return line
    source.crowded.add("PHONE_NUMBER")
    return _LINES[first]


def ip_address(source: StandInSource, value: str) -> list[Pair]:
    random = source.random
    if value.count(":") > 1:
        return [Pair(value, f"2001:db8:{random.getrandbits(16):x}::{random.getrandbits(16):x}")]
    # 198.18.0.0/15 is reserved too, for benchmarks, and is far larger.
    network = random.choice(_DOCUMENTATION_NETWORKS) if source.attempt < _TRIES else f"198.18.{random.randint(0, 255)}"
    other = f"{network}.{random.randint(1, 254)}"
    if address := re.search(r"\d+(?:\.\d+){3}", value):
        return [Pair(value, splice(value, [(*address.span(), other)])), Pair(address[0], other)]
    return [Pair(value, other)]

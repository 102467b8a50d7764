"""Postcodes: another that the same countries would accept, in the same region if the model is told regions."""

import re
from functools import cache

from engine.detection.lexicon import data_file
from engine.masking.stand_ins.codes import scramble
from engine.masking.stand_ins.geography import postal_rules
from engine.masking.stand_ins.source import StandInSource
from engine.masking.tokens import key_of

# The group that matches is the half that people write alone, such as an outward code or a ZIP without its +4.
POSTCODE = re.compile(
    r"\b(?:([a-z]{1,2}\d[a-z\d]?) ?\d[a-z]{2}|([a-z]\d[a-z]) ?\d[a-z]\d|([a-z]\d[\dw]) [a-z\d]{4}(?<![a-z]{4})"
    r"|(\d{5})-\d{3,4}|(\d{4}) ?(?-i:[A-Z]{2})|\d{3,4}-\d{3,4}|\d{3} \d{2,3}|\d{2}-\d{3}|\d{4,7})\b",
    re.IGNORECASE,
)
_DRAWS = 40


def postcode(source: StandInSource, real: str, half: str) -> str | None:
    """None if there is no other like it."""
    code = real.upper()
    accepting = {country for country, rule in _formats().items() if rule.fullmatch(code)}
    countries = accepting & source.countries or accepting
    rules = [_formats()[country] for country in countries | (source.countries & _formats().keys())]
    starts = [start for country in countries for start in _division_starts(country)] if source.keeps_regions else []

    def facts(text: str) -> list[bool]:
        return [*(bool(rule.fullmatch(text)) for rule in rules), *(bool(start.match(text)) for start in starts)]

    wanted = facts(code)
    # Two postcodes with one outward code keep one.
    known = source.vault.alias_of(half, "LOCATION") if half else None
    start = known.stand_in.upper() if known and len(known.stand_in) == len(half) else ""
    # The letters of a postal area, or the first two digits, cover about a region.
    area = len(code) - len(code.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")) or 2
    for kept in range(area if source.keeps_regions else 0, len(half or code) - half.isdigit()):
        lead = start or code[:kept]
        for _ in range(_DRAWS):
            other = lead + scramble(source.random, code)[len(lead) :]
            keys = {key_of(other), *([key_of(other[: len(half)])] if half and not start else [])}
            is_new = other[: len(half or code)] != code[: len(half or code)] and not any(map(source.vault.holds, keys))
            if is_new and facts(other) == wanted:
                return other.lower() if real.islower() else other
    return None


@cache
def _formats() -> dict[str, re.Pattern[str]]:
    countries = (path.stem.upper() for path in data_file("i18naddress", "data").glob("??.json"))
    rules = {country: postal_rules(country)[country].get("zip") for country in countries}
    return {country: re.compile(rule) for country, rule in rules.items() if rule}


@cache
def _division_starts(country: str) -> list[re.Pattern[str]]:
    return [re.compile(rule["zip"]) for key, rule in postal_rules(country).items() if key != country and "zip" in rule]

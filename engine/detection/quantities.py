"""Prices, measures and ordinary dates, whose numbers are no house's."""

import re

from engine.detection.rules.person import MONTHS

_UNITS = (
    r"km|kg|mg|mcg|ml|mmol|iu|mm|cm|lbs?|oz|mph|kwh|[kmgt]b|[mg]bps|miles|units|tablets|points|percent|degrees"
    r"|(?:(?:business|working) )?(?:days|weeks|months|years|hours|hrs|minutes|mins|nights)"
)
_QUANTITY = re.compile(
    r"[$€£] ?\d[\d,.]{0,16}(?<![,.])"
    rf"|(?<![\w.,/-])(?:\d{{1,3}}(?:,\d{{3}}){{0,3}}(?:\.\d{{1,3}})? ?(?:%|(?:{_UNITS})\b)"
    rf"|\d{{1,3}}\.\d\d?(?![\w-]|\.\d)"
    # Not "12 April Close".
    rf"|[0-3]?\d(?:st|nd|rd|th)? (?:{MONTHS})\b(?! (?-i:[A-Z][a-z]))(?: (?:19|20)\d\d\b)?)",
    re.IGNORECASE,
)


def quantities(text: str) -> set[int]:
    """The offsets that they cover."""
    return {offset for match in _QUANTITY.finditer(text) for offset in range(*match.span())}

"""Blocked values in a reply that is still arriving."""

import re
from collections.abc import Iterator
from functools import cache

from engine.detection.overlaps import as_typed, resolve
from engine.detection.reading import DIGIT_WORDS, read, read_words, with_form_spaces
from engine.detection.rules import blocked_rules, credentials, national
from engine.detection.rules.rule import Rule
from engine.detection.rules.stretch import Stretch
from engine.values.entities import Entity
from engine.values.escapes import unescaped, unfinished_escape_from
from engine.values.normalise import Normalised, plain_characters

# Longer than any label and value together, keys aside.
_TAIL = 400
_LONGEST_STRETCH = 8200
_WORDS = "|".join(DIGIT_WORDS)
_PART_WORDS = "|".join(sorted({word[:length] for word in DIGIT_WORDS for length in range(1, len(word))}))
_DIGITS = (
    rf"(?:(?:\b[a-z]{{1,4}}-?)?\d|\b(?:{_WORDS})\b)"
    rf"(?>(?:[\s,;、._/*+|:~>-]{{0,9}}(?:and )?(?:\d|(?:{_WORDS})\b)){{0,60}})"
)
# A number is open until the words after it can no longer be more digits, a unit, or its label.
_OPEN_NUMBER = re.compile(
    rf"(?:{_DIGITS}(?:[\s,;、._/>-]{{0,9}}(?:[a-z]{{0,8}}|and )|[*+|:~]"
    r"| this ?i?| (?:this )?is(?: [a-z]{0,5}| (?:my|his|her|their|your|the) [a-z. ]{0,24})?)"
    rf"|\b(?:{_PART_WORDS}))\Z",
    re.IGNORECASE,
)
_OPEN_NATIONAL_NUMBER = re.compile(national.OPEN_SHAPE)
_OPEN_KEY_BLOCK = re.compile(r"-{1,5}\Z|-----[A-Z ]{1,48}\Z")
_LAST_RUNS = re.compile(r"(?<![\w-])(?=([\w.+/=-]{1,400}+)\Z)")
_OPEN_URL_PASSWORD = re.compile(r"(?:://|-u |--user )[^\s/:@]{0,64}:(?P<value>[^\s/@]{0,200}@?)\Z")


def find_blocked(text: str) -> list[Entity]:
    """The always-blocked types, by rules alone."""
    plain = read(text)
    return resolve(text, [*as_typed(plain, blocked_rules().find(plain.text)), *escaped_credentials(text)])


def escaped_credentials(text: str) -> list[Entity]:
    """Read as typed too, since a space or quote that is spelt out would cut a password short."""
    if unescaped(with_form_spaces(text)) == text:
        return []
    plain = plain_characters(text)
    return [found for found in as_typed(plain, blocked_rules().find(plain.text)) if found.entity_type == "CREDENTIAL"]


def unsettled_from(text: str) -> int:
    """The offset of the tail that could be the start of a blocked value, or len(text) if there is none."""
    whole = text[: unfinished_escape_from(text)]
    offset = min(
        map(_first_open, {plain.text: plain for plain in (read_words(whole), plain_characters(text))}.values())
    )
    # A value that reaches the open tail may still grow, or turn out to be something else.
    return min([offset, *(found.start for found in find_blocked(text) if found.end >= offset)])


def _first_open(plain: Normalised) -> int:
    start = min(_open_values(plain.text), default=len(plain.text))
    return plain.origins[start] if plain.origins else start


def _open_values(text: str) -> Iterator[int]:
    tail = max(0, len(text) - _TAIL)
    for expression in (_OPEN_NUMBER, _OPEN_NATIONAL_NUMBER, _OPEN_KEY_BLOCK):
        if match := expression.search(text, tail):
            yield match.start()
    named = blocked_rules().named_in(text)
    # A cookie header or a list of codes may be longer than the tail.
    for rule in named if tail else ():
        if isinstance(rule, Stretch) and (
            match := _open_value(rule).search(text, max(0, len(text) - _LONGEST_STRETCH))
        ):
            yield match.start("value")
    for expression in (_OPEN_URL_PASSWORD, *(_open_value(rule) for rule in named if rule.opens)):
        position = tail
        while match := expression.search(text, position):
            yield match.start("value")
            position = match.start() + 1
    for match in _LAST_RUNS.finditer(text, tail):
        if any(match[1].startswith(prefix) or prefix.startswith(match[1]) for prefix in credentials.KEY_PREFIXES):
            yield match.start()
    for _, cell in blocked_rules().columns(text):
        if not text[cell.end : cell.end + _TAIL].strip(' "*`'):
            yield cell.start


@cache
def _open_value(rule: Rule) -> re.Pattern[str]:
    """The rule's label, then as much of its value as may come before a digit."""
    return re.compile(rf"{rule.lead}(?<![^\W_])(?P<value>{rule.opens})\Z", re.IGNORECASE)

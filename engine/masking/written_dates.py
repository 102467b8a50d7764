"""A known date in any order and in many languages, and another date written in just that way."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from engine.detection.lexicon import words_by_frequency
from engine.masking.date_words import MONTHS, ordinal_ending
from engine.masking.shapes import cased
from engine.masking.spans import splice
from engine.masking.tokens import Token, key_of, tokenise, words_of

# From a date in English, such as "17 May 1987", "17 May" or "May 1987", to the date that replaces it.
Lookup = Callable[[str], str | None]

_LANGUAGES = "en de fr es it nl pt pl cs sk sv da nb fi ro hu tr ru uk el ca id"
_ORDERS = ("dmy", "mdy", "ymd", "dm", "md", "my")
# Between two fields stand at most little words, as in "17th of May" and "17 de mayo del 87".
_JOINT = re.compile(r"(?:[ ,./'’*-]{0,3}[^\W\d_]{1,3}\b|[年月년월]){0,2}[\s,./'’*-]{0,3}")
_BEFORE_THE_DAY = frozenset({"the", "月", "월"})
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er)\b", re.IGNORECASE)
_ENGLISH = re.compile(rf"(?:\d\d? )?(?:{'|'.join(MONTHS)})(?: \d{{4}})?")
_LANGUAGE_REACH = 72


class _Month(NamedTuple):
    number: int
    language: str
    # All twelve, in the same language, length and grammatical case.
    names: tuple[str, ...]


class Rewritten(NamedTuple):
    start: int
    end: int
    english: str
    text: str


def is_english(date: str) -> bool:
    """Whether the date is written as a `Lookup` takes and gives it."""
    return bool(_ENGLISH.fullmatch(date))


def find_dates(text: str, lookup: Lookup) -> Iterator[Rewritten]:
    fields = [token for token in tokenise(text) if _is_field(token)]
    taken = 0
    for first, token in enumerate(fields):
        if token.start >= taken and (found := next(_readings(text, fields[first : first + 3], lookup), None)):
            taken = found.end
            yield found


def unfinished_from(text: str) -> int:
    """Where the tail of a growing text begins that could still turn out to be a date."""
    tokens = tokenise(text)
    start = tokens.pop().start if tokens and tokens[-1].end == len(text) and _may_be_field(tokens[-1]) else len(text)
    for token in reversed([token for token in tokens if _is_field(token)][-3:]):
        if not _JOINT.fullmatch(text, token.end, start):
            break
        start = token.start
    return start


def _is_field(token: Token) -> bool:
    return (token.key.isascii() and token.key.isdigit() and len(token.key) <= 4) or token.key in months_by_name()


def _may_be_field(unfinished: Token) -> bool:
    return unfinished.key.isdigit() or unfinished.key in _month_beginnings()


def _readings(text: str, tokens: Sequence[Token], lookup: Lookup) -> Iterator[Rewritten]:
    joined = 1
    while joined < len(tokens) and _JOINT.fullmatch(text, tokens[joined - 1].end, tokens[joined].start):
        joined += 1
    for order in (order for order in _ORDERS if len(order) <= joined):
        fields = dict(zip(order, tokens, strict=False))
        for english, number in _in_english(text, fields):
            if other := lookup(english):
                yield _rewritten(text, fields, number, english, other)


def _in_english(text: str, fields: dict[str, Token]) -> Iterator[tuple[str, int]]:
    day, month, year = (fields[name].key if name in fields else "" for name in "dmy")
    if not (day + year).isdigit() or len(year) not in ({0, 2, 4} if day else {4}):
        return
    # Two bare numbers are no date.
    if month.isdigit() and not (day and year) and not text.startswith(("月", "월"), fields["m"].end):
        return
    # No language puts other words between a month and its day. In "set to 4", the Italian September is a verb.
    if day and not _BEFORE_THE_DAY.issuperset(words_of(text[fields["m"].end : fields["d"].start])):
        return
    numbers = [int(month)] if month.isdigit() else dict.fromkeys(each.number for each in months_by_name()[month])
    for number in (number for number in numbers if 1 <= number <= 12):
        for century in ("19", "20") if len(year) == 2 else ("",):
            yield f"{day.lstrip('0')} {MONTHS[number - 1]} {century}{year}".strip(), number


def _rewritten(text: str, fields: dict[str, Token], number: int, english: str, other: str) -> Rewritten:
    new = dict(zip((name for name in "dmy" if name in fields), other.split(), strict=True))
    month = MONTHS.index(new["m"]) + 1
    padded = any(fields[name].key[0] == "0" for name in "dm" if name in fields) or (
        len(fields["m"].key) == 2 and text.startswith(tuple("/.-"), fields["m"].end)
    )
    edits = []
    for name, token in fields.items():
        end = token.end
        if name == "y":
            written = new["y"][-len(token.key) :]
        elif not token.key.isdigit():
            written = _month_like(text, token, number, month)
        else:
            written = str(month if name == "m" else new["d"]).zfill(1 + padded)
        if name == "d" and (ordinal := _ORDINAL.match(text, end)):
            end = ordinal.end()
            written += "" if ordinal[0] == "er" else cased(ordinal_ending(int(written)), ordinal[0])
        edits.append((token.start, end, written))
    start, end = edits[0][0], edits[-1][1]
    moved = ((left - start, right - start, written) for left, right, written in edits)
    return Rewritten(start, end, english, splice(text[start:end], moved))


def _month_like(text: str, token: Token, number: int, wanted: int) -> str:
    """Spanish and Portuguese share "abril" but not March, so the words before it decide."""
    written = text[token.start : token.end]
    candidates = [month for month in months_by_name()[token.key] if month.number == number]
    if len({month.names[wanted - 1].lower() for month in candidates}) > 1:
        before = words_of(text[max(token.start - _LANGUAGE_REACH, 0) : token.start])
        candidates.sort(
            key=lambda month: (
                -sum(word in _commonest_words(month.language) for word in before if len(word) > 1),
                month.names[number - 1] != written,
            )
        )
    return cased(candidates[0].names[wanted - 1].lower(), written)


@cache
def _commonest_words(language: str) -> frozenset[str]:
    words = (word for word, _ in words_by_frequency(language) if not re.match(r"\d[\d.,]", word))
    return frozenset(map(key_of, islice(words, 300)))


@cache
def _month_beginnings() -> frozenset[str]:
    return frozenset(key[: cut + 1] for key in months_by_name() for cut in range(len(key)))


@cache
def months_by_name() -> dict[str, list[_Month]]:
    from babel.dates import get_month_names
    from babel.localedata import clear_caches

    found = defaultdict(list)
    for language in _LANGUAGES.split():
        for width, context in (("wide", "format"), ("wide", "stand-alone"), ("abbreviated", "format")):
            listed = get_month_names(width, context, language)  # type: ignore[arg-type]
            # Catalan lists "de maig".
            names = tuple(re.split("[ ’]", listed[number])[-1].rstrip(".") for number in range(1, 13))
            for number, name in enumerate(names, 1):
                found[key_of(name)].append(_Month(number, language, names))
        clear_caches()  # or Babel keeps half a megabyte for each language
    return dict(found)

"""A name with a grammatical ending, as in "Müllers" and "Kowalskiej"."""

import re
from collections.abc import Iterator

from engine.masking.shapes import cased
from engine.masking.tokens import key_of

_VOWELS = "aeiouy"
_ENDING = re.compile(rf"[sn]|[{_VOWELS}]{{1,2}}(?:[a-z]{{0,2}}[{_VOWELS}]|[jmnsv]|ch)?")
_SHORTEST_STEM = 4
LONGEST_ENDING = 4


def bases_of(key: str) -> Iterator[str]:
    """The names that the word could be a form of, the likeliest first. An ending may replace a last vowel."""
    stems = [
        key[:cut] for cut in range(len(key) - 1, _SHORTEST_STEM - 1, -1)[:LONGEST_ENDING] if _ENDING.fullmatch(key, cut)
    ]
    yield from stems
    for stem in stems:
        if key[len(stem)] in _VOWELS:
            yield from (stem + vowel for vowel in _VOWELS if stem + vowel != key)


def inflected_like(written: str, base: str, other: str) -> str:
    """`written` is a form of `base`. `other` gets the same ending if it ends alike, and otherwise none."""
    if key_of(written).startswith(key_of(base)):
        ending = written[len(base) :]
        alike = key_of(base)[-1] == key_of(other)[-1] or not {key_of(base)[-1], key_of(other)[-1]} & {*_VOWELS}
        if ending.lower() in ("s", "es"):
            return cased(other + "s" * (not key_of(other).endswith(("s", "x", "z"))), written)
        return cased(other + ending * alike, written)
    alike = key_of(base)[-2:] == key_of(other)[-2:]
    return cased(other[:-1] + written[len(base) - 1 :] if alike else other, written)

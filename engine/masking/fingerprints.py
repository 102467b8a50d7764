"""Keyed hashes of blocked values: enough to recognise a repeat in any format, and nothing more."""

import re
from collections.abc import Iterator, Set
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

from engine.detection.lexicon import is_ordinary_word
from engine.masking.context import means_short_secret, surroundings
from engine.masking.tokens import DIGIT_WORDS, MAX_GAP, Token, affixes, tokenise, words_of
from engine.values.entities import ALWAYS_BLOCKED, Entity

_DISTINCTIVE_LENGTH = 6
_DIGITS = {word: str(digit) for digit, word in enumerate(DIGIT_WORDS)}
_SPACE = re.compile(r"\s")
_SYMBOLS = re.compile(r"[^\w\s]*")
_OPEN_NUMBER = re.compile(rf"(?:(?:\d|\b(?:{'|'.join(DIGIT_WORDS)})\b)[\W_]{{0,{MAX_GAP}}}+){{1,40}}+\Z", re.IGNORECASE)


class Fingerprint(NamedTuple):
    entity_type: str
    length: int
    # Unlikely to be there by chance, so it is redacted without regard to context.
    distinctive: bool
    # Whether a repeat may have spaces in it. The password Summer2024 is not the words "summer 2024".
    spaced: bool
    # How many symbols it ends with, as passwords often do.
    trail: int
    # All digits, so that only numbers need to be hashed to find it.
    numeric: bool = False


class Fingerprints:
    def __init__(self, prints: dict[str, Fingerprint] | None = None) -> None:
        self._prints = prints or {}
        self._shapes = {(known.length, known.numeric) for known in self._prints.values()}

    def __len__(self) -> int:
        return len(self._prints)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fingerprints) and self._prints == other._prints

    def add(self, secret: str, entity_type: str, value: str) -> bool:
        """Remember a blocked value. True if it is new, and must now leave whatever is stored."""
        if entity_type == "CARD_SECURITY_CODE":
            return False
        new = self.record(secret, entity_type, value)
        return new is not None and new.distinctive and entity_type in ALWAYS_BLOCKED

    def record(self, secret: str, entity_type: str, value: str) -> Fingerprint | None:
        tokens = tokenise(value)
        plain = "".join(map(_plain, tokens))
        digest = _digest(secret, plain)
        known = self._prints.get(digest)
        if not plain or (known and (known.entity_type in ALWAYS_BLOCKED or entity_type not in ALWAYS_BLOCKED)):
            return None
        credential = entity_type == "CREDENTIAL"
        ordinary = plain.isalpha() and is_ordinary_word(plain)
        by_policy = entity_type not in ALWAYS_BLOCKED and not plain.isdigit() and len(plain) > 3
        distinctive = (len(plain) >= _DISTINCTIVE_LENGTH or by_policy) and not ordinary
        spaced = not credential or plain.isdigit() or bool(_SPACE.search(value))
        trail = len(affixes(value)[1]) if credential else 0
        self._prints[digest] = Fingerprint(entity_type, len(plain), distinctive, spaced, trail, plain.isdigit())
        self._shapes.add((len(plain), plain.isdigit()))
        return self._prints[digest]

    def find(self, secret: str, text: str, types: Set[str], *, distinctive_only: bool = False) -> list[Entity]:
        """Repeats of the remembered values of these types, in order and without overlaps."""
        found: list[Entity] = []
        tokens: list[Token] = []
        for first, last, candidate in self._candidates(text) if self._prints else ():
            known = self._prints.get(_digest(secret, candidate))
            if known and known.entity_type in types and (known.distinctive or not distinctive_only):
                tokens = tokens or tokenise(text)
                is_free = not found or tokens[first].start >= found[-1].end
                if is_free and (repeat := _repeat(known, text, tokens[first : last + 1])):
                    found.append(repeat)
        return found

    def _candidates(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The runs of tokens that are as long as a remembered value: leftmost first, then longest."""
        keys = words_of(text)
        words = keys if _DIGITS.keys().isdisjoint(keys) else [_DIGITS.get(key, key) for key in keys]
        plain, shapes = "".join(words), sorted(self._shapes, reverse=True)
        if all(numeric for _, numeric in shapes) and not re.search(rf"\d{{{shapes[-1][0]}}}", plain):
            return
        offsets = [0, *accumulate(map(len, words))]
        token_ending_at = {offset: position for position, offset in enumerate(offsets[1:])}
        for first, offset in enumerate(offsets[:-1]):
            for length, numeric in shapes:
                if (last := token_ending_at.get(offset + length)) is not None:
                    candidate = plain[offset : offset + length]
                    if not numeric or candidate.isdigit():
                        yield first, last, candidate

    def unfinished_from(self, text: str) -> int:
        """Where the tail begins that could grow into a distinctive value. A hash does not tell how one starts."""
        distinctive = [known for known in self._prints.values() if known.distinctive]
        start = len(text)
        if any(not known.spaced or known.entity_type not in ALWAYS_BLOCKED for known in distinctive):
            start -= 0 if text[-1:].isspace() or not text else len(text.rsplit(maxsplit=1)[-1])
        if distinctive and (number := _OPEN_NUMBER.search(text, max(len(text) - 200, 0))):
            start = min(start, number.start())
        return start

    def copy(self) -> Self:
        return type(self)(dict(self._prints))

    def to_dict(self) -> dict[str, Any]:
        return {digest: list(known) for digest, known in self._prints.items()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls({digest: Fingerprint._make(row) for digest, row in data.items()})


def _plain(token: Token) -> str:
    return _DIGITS.get(token.key, token.key)


def _digest(secret: str, plain: str) -> str:
    return blake2b(plain.encode(), key=secret.encode(), digest_size=16).hexdigest()


def _repeat(known: Fingerprint, text: str, tokens: list[Token]) -> Entity | None:
    start, end = tokens[0].start, tokens[-1].end
    if any(right.start - left.end > MAX_GAP for left, right in pairwise(tokens)):
        return None
    if not known.spaced and _SPACE.search(text, start, end):
        return None
    before, after = surroundings(text, start, end)
    if not known.distinctive and not means_short_secret(before, text[start:end], after):
        return None
    symbols = _SYMBOLS.match(text, end, end + known.trail)
    return Entity(known.entity_type, start, symbols.end() if symbols else end, 1.0)

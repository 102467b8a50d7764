"""Keyed hashes of blocked values: enough to recognise a repeat in any format, and nothing more."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

from engine.detection.lexicon import is_ordinary_word
from engine.masking.context import may_be_a_code, means_short_secret, means_spelling, surroundings
from engine.masking.spans import merged
from engine.masking.spellings import FAMILIES, identities, readings
from engine.masking.tokens import DIGIT_WORDS, MAX_GAP, Token, affixes, tokenise, words_of
from engine.values.entities import ALWAYS_BLOCKED, Entity
from engine.values.escapes import decode, unfinished_escape_from

_DISTINCTIVE_LENGTH = 6
_DIGITS = {word: str(digit) for digit, word in enumerate(DIGIT_WORDS)}
_SPACE = re.compile(r"\s")
_SYMBOLS = re.compile(r"[^\w\s]*")
_OPEN_NUMBER = re.compile(
    rf"(?>(?:(?:\d|\b(?:{'|'.join(DIGIT_WORDS)})\b)[\W_]{{0,{MAX_GAP}}}+){{1,40}})\Z", re.IGNORECASE
)


class Fingerprint(NamedTuple):
    entity_type: str
    # 0 for the hash of a value's identity, which finds its other spellings and is no value of its own.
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
        self._shapes = {(known.length, known.numeric) for known in self._prints.values() if known.length}
        self._types = {known.entity_type for known in self._prints.values()}

    def __len__(self) -> int:
        return sum(1 for known in self._prints.values() if known.length)

    def by_type(self) -> Counter[str]:
        return Counter(known.entity_type for known in self._prints.values() if known.length)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fingerprints) and self._prints == other._prints

    def add(self, secret: str, entity_type: str, value: str) -> bool:
        """Remember a blocked value. True if it is new, and must now leave whatever is stored."""
        if entity_type == "CARD_SECURITY_CODE":
            return False
        new = self.record(secret, entity_type, value)
        return new is not None and new.distinctive and entity_type in ALWAYS_BLOCKED

    def add_by_hand(self, secret: str, entity_type: str, value: str) -> None:
        """A person said that this is a secret, so it is one in any context, however short or ordinary."""
        self.record(secret, entity_type, value)
        digest = _digest(secret, "".join(map(_plain, tokenise(value))))
        if known := self._prints.get(digest):
            self._prints[digest] = known._replace(distinctive=True)

    def record(self, secret: str, entity_type: str, value: str) -> Fingerprint | None:
        tokens = tokenise(value)
        plain = "".join(map(_plain, tokens))
        digest = _digest(secret, plain)
        known = self._prints.get(digest)
        if not plain or (
            known and known.length and (known.entity_type in ALWAYS_BLOCKED or entity_type not in ALWAYS_BLOCKED)
        ):
            return None
        self._types.add(entity_type)
        spellings = {_digest(secret, identity) for identity in identities(entity_type, value)}
        if any(self._prints[spelt].entity_type == entity_type for spelt in spellings & self._prints.keys()):
            return None
        for spelt in sorted(spellings):
            self._prints.setdefault(spelt, Fingerprint(entity_type, 0, False, True, 0))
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
        for first, last, candidate in self._candidates(text) if self._shapes else ():
            known = self._prints.get(_digest(secret, candidate))
            if known and known.length and known.entity_type in types and (known.distinctive or not distinctive_only):
                tokens = tokens or tokenise(text)
                is_free = not found or tokens[first].start >= found[-1].end
                if is_free and (repeat := _repeat(known, text, tokens[first : last + 1])):
                    found.append(repeat)
        spelt = [] if distinctive_only else list(self._spellings(secret, text, self._types & types))
        return merged([*found, *spelt]) if spelt else found

    def _spellings(self, secret: str, text: str, types: Set[str]) -> Iterator[Entity]:
        for family, (start, end, written) in readings(text, {FAMILIES[kind] for kind in types if kind in FAMILIES}):
            for identity in written:
                known = self._prints.get(_digest(secret, identity))
                if known and known.entity_type in types and FAMILIES.get(known.entity_type) is family:
                    before, after = surroundings(text, start, end)
                    if means_spelling(known.entity_type, identity, before, text[start:end], after):
                        yield Entity(known.entity_type, start, end, 1.0)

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
        if distinctive:
            tail = max(len(text) - 200, 0)
            plain, typed = decode(text[tail : unfinished_escape_from(text)])
            if number := _OPEN_NUMBER.search(plain):
                start = min(start, tail + (typed[number.start()] if typed else number.start()))
        return start

    def copy(self) -> Self:
        return type(self)(dict(self._prints))

    def to_dict(self) -> dict[str, Any]:
        return {digest: list(known) for digest, known in self._prints.items()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls({digest: Fingerprint._make(row) for digest, row in data.items()})


def code_length(entity_type: str, value: str) -> int | None:
    """How many digits the value has, if it could be a card's security code, of which no hash may be kept."""
    plain = "".join(map(_plain, tokenise(value)))
    return len(plain) if entity_type == "CARD_SECURITY_CODE" and plain.isdigit() and len(plain) <= 4 else None


def possible_codes(text: str, lengths: Set[int]) -> Iterator[Entity]:
    """Without a hash, every number of a code's length has to be taken for it, unless it is clearly something else."""
    runs: list[list[Token]] = []
    for token in tokenise(text) if lengths else ():
        if not _plain(token).isdigit():
            continue
        if runs and text[runs[-1][-1].end : token.start] in (" ", "-"):
            runs[-1].append(token)
        else:
            runs.append([token])
    for run in runs:
        for tokens in (run, *([token] for token in run if len(run) > 1)):
            start, end = tokens[0].start, tokens[-1].end
            if sum(len(_plain(token)) for token in tokens) in lengths:
                before, after = surroundings(text, start, end)
                if may_be_a_code(before, text[start:end], after):
                    yield Entity("CARD_SECURITY_CODE", start, end, 1.0)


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

"""Each value's stand-ins: a table from every way of writing it to what the model gets, and back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any, Self

from engine.masking.context import means_number, means_spelling, means_value, surroundings
from engine.masking.everyday import is_listed_word, means_everyday_word
from engine.masking.index import Index
from engine.masking.pairs import Alias, Kind, Pair
from engine.masking.shapes import in_same_style, is_same_value
from engine.masking.spellings import FAMILIES, Family, Reading, agree, identities, in_different_currencies, readings
from engine.masking.tokens import affixes, key_of, words_of
from engine.values.entities import NAMED_TYPES
from engine.values.escapes import suits, unfinished_escape_from

_OPENING_BRACKET = re.compile(r"\\?\[\Z")
# A generalised value's hint comes before the bracket. A model may keep it, reword it or leave it out.
_HINT = r"(?:[,;:]| \(| [-–—] | (?i:aged?)\b)[^\[\]\n]{0,80}"
_CLOSING_BRACKET = re.compile(rf"(?:{_HINT}?)?\\?\]")
_UNFINISHED_HINT = re.compile(rf"\[[A-Za-z][\w\\ ]{{0,70}}\d(?:{_HINT}| [-–—]?| (?i:ag?))\Z")
_OPENING_PUNCTUATION = re.compile(r"\\?[\[(+@]{0,2}\Z")
_DISTINCTIVE_LENGTH = 5
_INITIAL = re.compile(r"[^\W\d]\. ")


Found = tuple[int, int, Alias]


class Vault:
    def __init__(self, aliases: Iterable[Alias] = (), words: dict[str, str] | None = None) -> None:
        # One stand-in for each word of a name, whoever bears it: that keeps people apart and families together.
        self.words = words or {}
        self.aliases = list(aliases)

    @cached_property
    def _index(self) -> Index:
        # Built on first use, since a state is often loaded or kept without being searched.
        return Index(self.aliases, self.words.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vault) and (self.aliases, self.words) == (other.aliases, other.words)

    def add(self, value_id: int, entity_type: str, pairs: Sequence[Pair]) -> None:
        """Enter a value, whole first. It gets a placeholder as well, since a policy edit may call for either."""
        placeholder = Pair(pairs[0].real, self._next_placeholder(entity_type), Kind.PLACEHOLDER)
        for pair in (*pairs, placeholder):
            self._append(
                Alias(
                    value_id, entity_type, pair.kind.value, pair.real, pair.stand_in, pair.real_key, pair.stand_in_key
                )
            )

    def add_spelling(self, alias: Alias, text: str) -> None:
        """Keep another way of writing a known value, so that McDonald does not come back as Mcdonald."""
        if text != alias.real:
            self._append(alias._replace(real=text, stand_in=in_same_style(text, alias.real, alias.stand_in)))

    def forget(self, value_ids: Set[int]) -> None:
        gone = (alias.real for alias in self.aliases if alias.value_id in value_ids)
        keys = {key for real in gone for key in (*words_of(real), *map(key_of, re.split(r"[\W_]", real)), key_of(real))}
        self.aliases = [alias for alias in self.aliases if alias.value_id not in value_ids]
        left = {alias.real_key for alias in self.aliases if alias.kind != Kind.PLACEHOLDER}
        self.words = {key: word for key, word in self.words.items() if key not in keys or key in left}
        self._index = Index(self.aliases, self.words.values())

    def add_word(self, key: str, stand_in: str) -> None:
        self.words[key] = stand_in
        self._index.stand_in_words.add(stand_in.lower())

    def has_word(self, key: str) -> bool:
        """Whether this is a word of a name, real or made up."""
        return key in self.words or key in self._index.stand_in_words

    def holds(self, key: str) -> bool:
        """Whether a real value or a stand-in has this key."""
        return bool(self._index.by_real.get(key) or self._index.by_stand_in.get(key))

    def is_real(self, key: str) -> bool:
        return bool(self._index.by_real.get(key))

    def with_real(self, key: str) -> Sequence[Alias]:
        return self._index.by_real.get(key)

    def with_stand_in(self, key: str) -> Sequence[Alias]:
        return self._index.by_stand_in.get(key)

    def has_type(self, entity_type: str) -> bool:
        return entity_type in self._index.numbered

    def stands_for(self, stand_in_key: str) -> set[str]:
        return {alias.real_key for alias in self._index.by_stand_in.get(stand_in_key)}

    def alias_of(self, text: str, entity_type: str) -> Alias | None:
        """The known value of this type that the text is, or is a part of."""
        aliases = [alias for alias in self._index.by_real.get(key_of(text)) if alias.kind != Kind.RESTORE_ONLY]
        aliases.sort(key=self.is_whole, reverse=True)
        return _closest(text, (alias for alias in aliases if alias.entity_type == entity_type))

    def values_spelt(self, text: str, entity_type: str) -> list[int]:
        """The known values, of any type, that the text is as a whole. Those of this type come first."""
        wholes = [alias for alias in self._index.by_real.get(key_of(text)) if self.is_whole(alias)]
        same = [alias for alias in wholes if _is_one_value(alias, text, entity_type)]
        if own := identities(entity_type, text):
            same += self._with_identity(FAMILIES[entity_type], own)
        # Without a label, the detector may take 3 000 000 for a phone number, or 19870517 for a customer's.
        for family, reading in readings(text, self._index.families - {Family.AGE, FAMILIES.get(entity_type)}):
            if len(key_of(text)) >= 4 and key_of(text[reading.start : reading.end]) == key_of(text):
                same += self._with_identity(family, reading.identities)
        same.sort(key=lambda alias: alias.entity_type != entity_type)
        return [alias.value_id for alias in same if not _are_other_sums(alias, text)]

    def is_whole(self, alias: Alias) -> bool:
        return alias.real_key == self._index.placeholders[alias.value_id].real_key

    def names_with(self, word: str) -> Iterator[list[str]]:
        """The words of each person's name that has this one in it, the latest first."""
        return map(str.split, self._index.names.get(word, ()))

    def placeholder(self, value_id: int, hint: str = "") -> str:
        bare = self._index.placeholders[value_id].stand_in
        return f"{bare.removesuffix(']')}, {hint}]" if hint else bare

    def pseudonym(self, value_id: int, text: str) -> str | None:
        """The stand-in for a value as `text` writes it, if the vault lists that way of writing it."""
        aliases = self._index.by_real.get(key_of(text))
        for exact in aliases:
            if exact.value_id == value_id and exact.real == text:
                return exact.stand_in
        own = _closest(text, (alias for alias in aliases if alias.value_id == value_id))
        alias = own or _closest(text, aliases)
        return in_same_style(text, alias.real, alias.stand_in) if alias else None

    def find_values(self, text: str, *, opens_message: bool, prefer: Callable[[Alias], bool]) -> list[Found]:
        def choose(aliases: Sequence[Alias], start: int, end: int) -> Found | None:
            meant = [found for alias in aliases if (found := _as_value(alias, text, start, end, opens_message))]
            return max(meant, key=lambda found: (prefer(found[2]), found[2].entity_type == "PERSON"), default=None)

        listed = self._index.by_real.find(text, choose)
        spelt = [
            found
            for family, reading in readings(text, self._index.families)
            for alias in self._with_identity(family, reading.identities)
            if (found := _as_spelling(alias, text, reading, opens_message))
        ]
        return _best_of([*listed, *spelt], prefer) if spelt else listed

    def _with_identity(self, family: Family, written: tuple[str, ...]) -> list[Alias]:
        known = (entry for identity in written for entry in self._index.by_identity.get((family, identity), ()))
        return [alias for alias, own in known if agree(own, written)]

    def find_stand_ins(self, text: str, wanted: Callable[[Alias], bool]) -> list[Found]:
        def choose(aliases: Sequence[Alias], start: int, end: int) -> Found | None:
            meant = [found for alias in aliases if wanted(alias) and (found := _as_stand_in(alias, text, start, end))]
            before = text[max(start - 80, 0) : start]
            return max(
                meant,
                key=lambda found: (text[found[0] : found[1]] == found[2].stand_in, suits(found[2].real, before)),
                default=None,
            )

        return self._index.by_stand_in.find(text, choose)

    def unfinished_from(self, text: str, wanted: Callable[[Alias], bool]) -> int:
        """Where the tail of a growing text begins that could still turn out to be a stand-in."""
        start = self._index.by_stand_in.unfinished_from(text, wanted)
        if (escape := unfinished_escape_from(text)) < len(text):
            start = min(start, self._index.by_stand_in.unfinished_from(text[:escape], wanted))
        if hinted := _UNFINISHED_HINT.search(text, max(len(text) - 160, 0)):
            start = min(start, hinted.start())
        opening = _OPENING_PUNCTUATION.search(text, max(start - 3, 0), start)
        return opening.start() if opening else start

    def copy(self) -> Self:
        twin = type(self)(self.aliases, self.words.copy())
        twin._index = self._index.copy()
        return twin

    def to_dict(self) -> dict[str, Any]:
        return {"aliases": list(map(list, self.aliases)), "words": dict(self.words)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(map(Alias._make, data["aliases"]), dict(data["words"]))

    def _next_placeholder(self, entity_type: str) -> str:
        number = self._index.numbered[entity_type] + 1
        while self.holds(key_of(placeholder := f"[{entity_type.upper()}_{number}]")):
            number += 1
        return placeholder

    def _append(self, alias: Alias) -> None:
        if self._index.add(alias):
            self.aliases.append(alias)


def _closest(text: str, aliases: Iterable[Alias]) -> Alias | None:
    same = (alias for alias in aliases if is_same_value(alias.entity_type, text, alias.real))
    return max(same, key=lambda alias: alias.real == text, default=None)


def _extent(entity_type: str, known: str, text: str, start: int, end: int) -> tuple[int, int] | None:
    """A match with the punctuation that belongs to it, such as "$" or "+". None if it is another value."""
    if not is_same_value(entity_type, text[start:end], known) or (_INITIAL.match(known) and text[start + 1] != "."):
        return None
    lead, trail = affixes(known)
    return start - len(lead) * text.endswith(lead, 0, start), end + len(trail) * text.startswith(trail, end)


def _as_value(alias: Alias, text: str, start: int, end: int, opens_message: bool) -> Found | None:
    if alias.kind == Kind.RESTORE_ONLY or not (extent := _extent(alias.entity_type, alias.real, text, start, end)):
        return None
    start, end = extent
    before, after = surroundings(text, start, end, opens_message=opens_message)
    return (start, end, alias) if means_value(alias.entity_type, alias.real, before, text[start:end], after) else None


def _as_spelling(alias: Alias, text: str, reading: Reading, opens_message: bool) -> Found | None:
    start, end, (identity, *_) = reading
    before, after = surroundings(text, start, end, opens_message=opens_message)
    if not means_spelling(alias.entity_type, identity, before, text[start:end], after):
        return None
    sign = affixes(alias.real)[0]
    return start - len(sign) * text.endswith(sign, 0, start), end, alias


def _best_of(finds: list[Found], prefer: Callable[[Alias], bool]) -> list[Found]:
    """Where finds overlap, a preferred one wins, then the longest."""
    taken: set[int] = set()
    kept = []
    for found in sorted(finds, key=lambda found: (not prefer(found[2]), found[0] - found[1])):
        if taken.isdisjoint(stretch := range(found[0], found[1])):
            taken.update(stretch)
            kept.append(found)
    return sorted(kept)


def _is_one_value(alias: Alias, text: str, entity_type: str) -> bool:
    """For a text with the alias's key. Two things can share a word or a short number by chance, as Austins do."""
    types = {alias.entity_type, entity_type}
    if alias.kind == Kind.RESTORE_ONLY or not all(is_same_value(kind, text, alias.real) for kind in types):
        return False
    if len(types) == 1:
        return True
    # A person's name brings parts to hide, which the value of another type has none of.
    if entity_type == "PERSON" or (alias.real_key.isalpha() and types & NAMED_TYPES):
        return False
    if Family.SUM in map(FAMILIES.get, types) and not (text == alias.real or text.isdigit()):
        return False
    return len(alias.real_key) >= _DISTINCTIVE_LENGTH


def _are_other_sums(alias: Alias, text: str) -> bool:
    return FAMILIES.get(alias.entity_type) is Family.SUM and in_different_currencies(alias.real, text)


def _as_stand_in(alias: Alias, text: str, start: int, end: int) -> Found | None:
    if alias.kind == Kind.PLACEHOLDER:
        return _as_placeholder(alias, text, start, end)
    if not (extent := _extent(alias.entity_type, alias.stand_in, text, start, end)):
        return None
    start, end = extent
    # Only the text before it counts, since in a stream the rest has not come yet.
    before, _ = surroundings(text, start, end)
    if alias.stand_in_key.isdigit() and not means_number(
        alias.entity_type, alias.stand_in, before, text[start:end], ""
    ):
        return None
    # No such stand-in is drawn now, but a stored session may have one.
    is_name = alias.entity_type in NAMED_TYPES and is_listed_word(alias.stand_in)
    if is_name and means_everyday_word(alias.entity_type, alias.stand_in, before, text[start:end], ""):
        return None
    return start, end, alias


def _as_placeholder(alias: Alias, text: str, start: int, end: int) -> Found | None:
    written = text[start:end]
    if words_of(written) != words_of(alias.stand_in):
        return None
    opening, closing = _OPENING_BRACKET.search(text, max(start - 2, 0), start), _CLOSING_BRACKET.match(text, end)
    if opening and closing:
        # A model that knows it is a sum writes $[SALARY_1], though the sum has its own sign.
        sign = affixes(alias.real)[0]
        return opening.start() - len(sign) * text.endswith(sign, 0, opening.start()), closing.end(), alias
    # Without its brackets, "AGE_1" is still the placeholder, but "age 1" is plain English.
    return (start, end, alias) if "_" in written or written.isupper() else None

"""The vault's look-up tables. They are derived from its aliases, and never stored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Self

from engine.masking.pairs import Alias, Kind
from engine.masking.phrases import PhraseIndex
from engine.masking.spellings import FAMILIES, Family, identities

# The latest bearers of a name that are looked at for initials, so that a long list stays quick.
_RELATIVES = 26


class Index:
    def __init__(self, aliases: Sequence[Alias], stand_in_words: Iterable[str]) -> None:
        self.by_real = PhraseIndex(
            ((alias.real_key, alias) for alias in aliases if alias.kind != Kind.PLACEHOLDER),
            sought=lambda alias: alias.kind != Kind.RESTORE_ONLY,
        )
        self.by_stand_in = PhraseIndex((alias.stand_in_key, alias) for alias in aliases)
        self.stand_in_words = set(map(str.lower, stand_in_words))
        self.placeholders: dict[int, Alias] = {}
        self.numbered: Counter[str] = Counter()
        # From a word of a name to the keys of the whole names, the latest first.
        self.names: dict[str, tuple[str, ...]] = {}
        # The values that have spellings, as their placeholders, each with all of its identities.
        self.by_identity: dict[tuple[Family, str], tuple[tuple[Alias, tuple[str, ...]], ...]] = {}
        self.families: set[Family] = set()
        for alias in aliases:
            if alias.kind == Kind.PLACEHOLDER:
                self._add_value(alias)

    def add(self, alias: Alias) -> bool:
        """False if the same pair is already there."""
        if alias.kind == Kind.PLACEHOLDER:
            self._add_value(alias)
        elif alias[1:5] in [other[1:5] for other in self.by_real.get(alias.real_key)]:
            return False
        else:
            self.by_real.add(alias.real_key, alias)
        self.by_stand_in.add(alias.stand_in_key, alias)
        return True

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update({name: table.copy() for name, table in vars(self).items()})
        return twin

    def _add_value(self, placeholder: Alias) -> None:
        self.placeholders[placeholder.value_id] = placeholder
        self.numbered[placeholder.entity_type] += 1
        for identity in (own := identities(placeholder.entity_type, placeholder.real)):
            self.families.add(family := FAMILIES[placeholder.entity_type])
            self.by_identity[family, identity] = (*self.by_identity.get((family, identity), ()), (placeholder, own))
        for word in placeholder.real_key.split() if placeholder.entity_type == "PERSON" else ():
            self.names[word] = (placeholder.real_key, *self.names.get(word, ())[: _RELATIVES - 1])

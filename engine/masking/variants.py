"""Ways of writing a stand-in that are too many to list in the vault: dates and inflected names."""

from collections.abc import Callable, Iterator

from engine.detection.language import frequency_anywhere
from engine.detection.lexicon import is_ordinary_word
from engine.masking import written_dates
from engine.masking.everyday import is_everyday_word
from engine.masking.inflection import LONGEST_ENDING, bases_of, inflected_like
from engine.masking.pairs import Alias, Kind
from engine.masking.spans import Cover
from engine.masking.tokens import Token, key_of, tokenise
from engine.masking.vault import Found, Vault
from engine.values.entities import NAMED_TYPES

# No form of a made-up name is as frequent as this.
_WORD_ZIPF = 4.2


class Variants:
    """Each find comes with an alias made for it: the text as it is written, and the other side written likewise."""

    def __init__(self, vault: Vault, wanted: Callable[[Alias], bool], *, of_real: bool = False) -> None:
        self._vault = vault
        self._wanted = wanted
        self._of_real = of_real

    def with_listed(self, text: str, listed: list[Found]) -> list[Found]:
        """The finds of the vault's own aliases, and the variants, in order and without overlaps."""
        # The German "17. April" has the key of a listed English date, so it gives way to a variant.
        loose = {(start, end) for start, end, alias in listed if text[start:end] != self._sides(alias)[0]}
        covered = Cover(found[:2] for found in listed)
        dates = [found for found in self._dates(text) if found[:2] in loose or not covered.holds(*found[:2])]
        of_dates = Cover(found[:2] for found in dates)
        kept = sorted([*dates, *(found for found in listed if not of_dates.touches(*found[:2]))])
        taken = Cover(found[:2] for found in kept)
        return sorted([*kept, *(found for found in self._names(text) if not taken.touches(*found[:2]))])

    def unfinished_from(self, text: str) -> int:
        """Where the tail of a growing text begins that could still turn out to be a variant."""
        start = written_dates.unfinished_from(text) if self._vault.has_type("DATE_OF_BIRTH") else len(text)
        for token in tokenise(text)[-1:] if text[-1:].isalpha() else ():
            # Half an ending is none, as in "Novakow" on the way to "Novakowi".
            stems = (token.key[: len(token.key) - cut] for cut in range(min(LONGEST_ENDING, len(token.key))))
            if any(self._base_of(text, token._replace(key=stem)) for stem in stems):
                start = min(start, token.start)
        return start

    def _dates(self, text: str) -> Iterator[Found]:
        def alias_of(english: str) -> Alias | None:
            dates = (alias for alias in self._aliases(key_of(english)) if alias.entity_type == "DATE_OF_BIRTH")
            exact = (alias for alias in dates if self._sides(alias)[0] == english)
            return next((alias for alias in exact if written_dates.is_english(self._sides(alias)[1])), None)

        def lookup(english: str) -> str | None:
            return self._sides(alias)[1] if (alias := alias_of(english)) else None

        for found in written_dates.find_dates(text, lookup) if self._vault.has_type("DATE_OF_BIRTH") else ():
            if alias := alias_of(found.english):
                yield found.start, found.end, self._made(alias, text[found.start : found.end], found.text)

    def _names(self, text: str) -> Iterator[Found]:
        for token in tokenise(text) if self._vault.words else ():
            if (alias := self._base_of(text, token)) and not _is_a_word(token.key):
                written = text[token.start : token.end]
                yield token.start, token.end, self._made(alias, written, inflected_like(written, *self._sides(alias)))

    def _base_of(self, text: str, token: Token) -> Alias | None:
        if not (text[token.start].isupper() and token.key.isalpha()) or self._vault.holds(token.key):
            return None
        aliases = (alias for base in bases_of(token.key) for alias in self._aliases(base))
        named = (alias for alias in aliases if alias.entity_type in NAMED_TYPES)
        return next((alias for alias in named if self._sides(alias)[0].isalpha()), None)

    def _aliases(self, key: str) -> Iterator[Alias]:
        aliases = self._vault.with_real(key) if self._of_real else self._vault.with_stand_in(key)
        return (alias for alias in aliases if alias.kind != Kind.PLACEHOLDER and self._wanted(alias))

    def _sides(self, alias: Alias) -> tuple[str, str]:
        return (alias.real, alias.stand_in) if self._of_real else (alias.stand_in, alias.real)

    def _made(self, alias: Alias, written: str, other: str) -> Alias:
        real, stand_in = (written, other) if self._of_real else (other, written)
        return alias._replace(real=real, stand_in=stand_in)


def _is_a_word(key: str) -> bool:
    return is_ordinary_word(key) or is_everyday_word(key) or frequency_anywhere(key) >= _WORD_ZIPF

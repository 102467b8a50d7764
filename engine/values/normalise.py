"""Text as a reader sees it, with a way back to offsets in the text as typed."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from engine.values.escapes import decode

_QUOTES = {"‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "−": "-"}
_INVISIBLE = {"Cf", "Mn", "Me", "Cs"}
# As JSON and logs write them. In \torres the t is more likely a letter than a tab.
_ESCAPED_SPACE = re.compile(r"\\(?<!Users\\)(?<!Users\\\\)[nrt](?![a-z])")
_SPACES = {r"\n": " \n", r"\r": "  ", r"\t": "  "}


@dataclass(frozen=True, slots=True)
class Normalised:
    text: str = field(repr=False)
    # For each character, its offset as typed, then the typed length. None when no offset moved.
    origins: list[int] | None = field(default=None, repr=False)

    def as_typed(self, start: int, end: int) -> tuple[int, int]:
        """The typed offsets of text[start:end], with the accents and invisible characters that trail it."""
        if self.origins is None:
            return start, end
        return self.origins[start], max(self.origins[end], self.origins[end - 1] + 1)


def normalise(text: str) -> Normalised:
    """Spell out escapes, and make the characters plain."""
    text, typed = decode(text)
    plain = plain_characters(text)
    if typed is None:
        return plain
    return Normalised(plain.text, [typed[origin] for origin in plain.origins] if plain.origins else typed)


def plain_characters(text: str) -> Normalised:
    """Drop accents and invisible characters, and make digits, dashes, quotes, spaces and full-width forms plain."""
    if "\\" in text:
        text = _ESCAPED_SPACE.sub(lambda escape: _SPACES[escape[0]], text)
    if text.isascii():
        return Normalised(text)
    plain = [_plain(character) for character in text]
    origins = [offset for offset, piece in enumerate(plain) for _ in piece]
    return Normalised("".join(plain), [*origins, len(text)])


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    if character in _QUOTES:
        return _QUOTES[character]
    category = unicodedata.category(character)
    if category == "Pd":
        return "-"
    if category == "Nd":
        return str(unicodedata.decimal(character))
    parts = unicodedata.normalize("NFKD", character)
    return "".join(part for part in parts if unicodedata.category(part) not in _INVISIBLE)

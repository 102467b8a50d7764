"""The source of a session's stand-ins, which sees to it that none is taken twice."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from random import Random
from string import ascii_lowercase, digits

from engine.detection.lexicon import is_ordinary_word, zipf
from engine.masking.pairs import Pair
from engine.masking.shapes import cased
from engine.masking.tokens import key_of, words_of
from engine.masking.vault import Vault

Draw = Callable[[Random], str]

# After this many draws a list of names is nearly used up, and two names are joined into a new one.
_DRAWS = 16
# About once in 60,000 words.
_COMMON_ZIPF = 4.2


def is_common(word: str) -> bool:
    """Whether a model may well write the word unprompted, as it does "April", "Jordan" and "Sarah"."""
    return is_ordinary_word(word) or zipf(word) >= _COMMON_ZIPF


class StandInSource:
    def __init__(self, secret: str, vault: Vault, nearby: Iterable[str]) -> None:
        self.vault = vault
        self._seed = f"{secret}:{len(vault.aliases)}"
        self._nearby = nearby
        # About the value in hand: the text ahead of it, and how many stand-ins for it were turned down.
        self.before = ""
        self.attempt = 0
        # The types whose short forms have been found to be used up.
        self.crowded: set[str] = set()

    @cached_property
    def random(self) -> Random:
        return Random(self._seed)

    @cached_property
    def _taken(self) -> set[str]:
        return {word for text in self._nearby for word in words_of(text)}

    def _is_taken(self, word: str) -> bool:
        return word in self._taken or self.vault.has_word(word)

    def word(self, real: str, draw: Draw) -> str:
        """The session's one stand-in for this word, in the word's letter case."""
        key = key_of(real)
        if key not in self.vault.words:
            self.vault.add_word(key, self.fresh(key, draw))
        return cased(self.vault.words[key], real)

    def fresh(self, real_key: str, draw: Draw) -> str:
        for attempt in count():
            word = draw(self.random)
            if attempt >= _DRAWS:
                word = word[:4] + "".join(draw(self.random)[-4:].lower() for _ in range(attempt // _DRAWS))
            if self._is_free(word.lower(), real_key):
                break
        self._taken.add(word.lower())
        return word

    def is_usable(self, pair: Pair) -> bool:
        """Whether the stand-in differs from the value, and stands for nothing else."""
        real, stand_in = pair.real_key, pair.stand_in_key
        return real != stand_in and self.vault.stands_for(stand_in) <= {real} and not self._is_real(real, stand_in)

    def digits(self, length: int, unlike: str | None = None) -> str:
        while (drawn := "".join(self.random.choices(digits, k=length))) == unlike:
            pass
        return drawn

    def letter(self, unlike: str = "") -> str:
        return self.random.choice(ascii_lowercase.replace(unlike.lower(), ""))

    def _is_free(self, key: str, real_key: str) -> bool:
        if self._is_taken(key) or self.vault.holds(key) or (len(real_key) > 2 and (real_key in key or key in real_key)):
            return False
        # Johnston would seem to give John away.
        ends = (end for cut in range(3, len(key)) for end in (key[:cut], key[-cut:]))
        return not key.isalpha() or not (is_common(key) or any(end in self.vault.words for end in ends))

    def _is_real(self, real: str, stand_in: str) -> bool:
        # A word keeps its stand-in even if someone real has since turned up under that name.
        if stand_in == self.vault.words.get(real, "").lower():
            return False
        return self.vault.is_real(stand_in) and not all(map(self._is_taken, stand_in.split()))

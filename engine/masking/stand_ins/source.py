"""The source of a session's stand-ins, which sees to it that none is taken twice."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count
from random import Random
from string import ascii_lowercase, digits

from engine.detection.language import frequency_anywhere, language_of
from engine.detection.lexicon import is_ordinary_word
from engine.detection.rules.person import DATE
from engine.masking.everyday import is_everyday_word
from engine.masking.pairs import Kind, Pair
from engine.masking.shapes import cased
from engine.masking.stand_ins.calendar_dates import Days, WrittenDate, read_date
from engine.masking.stand_ins.geography import countries_in
from engine.masking.tokens import key_of, words_of
from engine.masking.vault import Vault

Draw = Callable[[Random], str]

# After this many draws a list of names is nearly used up, and two names are joined into a new one.
_DRAWS = 16
# About once in 60,000 words.
_COMMON_ZIPF = 4.2
_DATE = re.compile(DATE, re.IGNORECASE)


def is_common(word: str) -> bool:
    """Whether a model may well write the word unprompted, as it does "April", "Jordan" and "Sarah"."""
    return is_ordinary_word(word) or frequency_anywhere(word) >= _COMMON_ZIPF or is_everyday_word(word)


class WouldMislead(Exception):
    """No made-up value would be true to this one, so it gets a placeholder. Its parts are to be hidden all the same."""

    def __init__(self, parts: Iterable[Pair] = ()) -> None:
        super().__init__()
        self.spellings = [part.real for part in parts if part.kind == Kind.PSEUDONYM]


class StandInSource:
    def __init__(self, secret: str, vault: Vault, nearby: Sequence[str]) -> None:
        self.vault = vault
        self._seed = f"{secret}:{len(vault.aliases)}"
        self._nearby = nearby
        # About the value in hand: the text on either side, and how many stand-ins for it were turned down.
        self.before = self.after = ""
        # Whether the model is told regions. If so a place's stand-in stays in its own, and if not it must not show it.
        self.keeps_regions = False
        self.attempt = 0
        # The types whose short forms have been found to be used up.
        self.crowded: set[str] = set()

    @cached_property
    def random(self) -> Random:
        return Random(self._seed)

    @cached_property
    def _taken(self) -> set[str]:
        return {word for text in self._nearby for word in words_of(text)}

    @cached_property
    def language(self) -> str:
        """That of the message, or if it is too short to tell, of the latest before it."""
        return language_of((*self._nearby[:1], *reversed(self._nearby[1:])))

    @cached_property
    def countries(self) -> frozenset[str]:
        """Those that the conversation points to."""
        places = (alias.real for alias in self.vault.aliases if alias.entity_type in {"LOCATION", "PHONE_NUMBER"})
        return countries_in("\n".join((*self._nearby, *places)))

    @cached_property
    def dates(self) -> list[tuple[Days, Days]]:
        """Each date that the model reads, as it is and as it is sent: dates of birth, and the ordinary ones nearby."""
        wholes = {
            alias.value_id: (alias.real, alias.stand_in)
            for alias in reversed(self.vault.aliases)
            if alias.entity_type == "DATE_OF_BIRTH"
        }
        found = (match[0] for text in self._nearby for match in _DATE.finditer(text))
        ordinary = ((text, text) for text in dict.fromkeys(found) if not self.vault.is_real(key_of(text)))
        return [pair for texts in (*wholes.values(), *ordinary) if (pair := self._read_dates(*texts))]

    def repeats_date(self, whole: Pair) -> bool:
        """Whether this is a known date of birth with its own stand-in, both written another way."""
        return self._read_dates(whole.real, whole.stand_in) in self.dates

    def note_date(self, whole: Pair) -> None:
        if pair := self._read_dates(whole.real, whole.stand_in):
            self.dates[:] = [pair, *(known for known in self.dates if known != (pair[0], pair[0]))]

    def read_date(self, text: str) -> WrittenDate | None:
        return read_date(text, day_first=bool(self.countries) and "US" not in self.countries)

    def _read_dates(self, *texts: str) -> tuple[Days, Days] | None:
        real, sent = (
            written.readings() if written and written.year else None for written in map(self.read_date, texts)
        )
        return (real, sent) if real and sent else None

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
            if self.is_free(word.lower(), real_key):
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

    def is_free(self, key: str, real_key: str) -> bool:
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

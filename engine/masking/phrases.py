"""Finding many phrases in a text at once, by look-up over its tokens."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile, zip_longest
from typing import Generic, Self, TypeVar

from engine.masking.tokens import MAX_GAP, Token, extend_key, is_glued, key_of, tokenise, words_of

Item = TypeVar("Item")
# Given the items under a matching key and the match's offsets: the one meant and its full extent, if any.
Choose = Callable[[Sequence[Item], int, int], tuple[int, int, Item] | None]

# A number this long is no accident, even with letters stuck to it.
_UNMISTAKABLE_DIGITS = 7
_FEW_KEYS = 256


class PhraseIndex(Generic[Item]):
    def __init__(self, entries: Iterable[tuple[str, Item]] = (), sought: Callable[[Item], bool] = bool) -> None:
        """An item that is not `sought` is there for `get`, and its key alone does not make a text worth searching."""
        self._sought = sought
        self._items: dict[str, tuple[Item, ...]] = {}
        for key, item in entries:
            self._items[key] = (*self._items.get(key, ()), item)
        self._sorted = sorted(self._items)
        self._unsorted: list[str] = []
        self._openings = set(map(_opening, self._items))

    def add(self, key: str, item: Item) -> None:
        if key not in self._items:
            self._unsorted.append(key)
            self._openings.add(_opening(key))
        self._items[key] = (*self.get(key), item)

    def get(self, key: str) -> tuple[Item, ...]:
        return self._items.get(key, ())

    def copy(self) -> Self:
        twin = type(self)(sought=self._sought)
        twin._items, twin._sorted = self._items.copy(), self._sorted_keys.copy()
        # Shared, since an opening too many only costs a closer look.
        twin._openings = self._openings
        return twin

    def find(self, text: str, choose: Choose[Item], *, whole_words: bool = True) -> list[tuple[int, int, Item]]:
        """The leftmost, longest phrases that `choose` accepts, without overlaps."""
        found: list[tuple[int, int, Item]] = []
        if not self._items:
            return found
        escaped = "\\" in text
        openers = self._openers(words_of(text))
        tokens = tokenise(text) if openers or escaped else []
        taken = 0
        for first, token in enumerate(tokens):
            if token.start < taken or not (escaped or token.key in openers):
                continue
            for start, end, key in self._phrases_at(text, tokens, first, whole_words):
                if chosen := choose(self._items[key], start, end):
                    found.append((max(chosen[0], taken), chosen[1], chosen[2]))
                    taken = chosen[1]
                    break
        return found

    def unfinished_from(self, text: str, wanted: Callable[[Item], bool]) -> int:
        """Where the tail begins that more text could still make into a wanted phrase, or into a longer word."""
        words = words_of(text) if self._items else []
        openers = self._openers(words)
        if not (openers or "\\" in text or any(map(self._begins_a_key, words[-1:]))):
            return len(text)
        tokens = tokenise(text)
        if not tokens or len(text) - tokens[-1].end > MAX_GAP:
            return len(text)
        word_is_open = tokens[-1].end == len(text)
        for first in range(len(tokens)):
            if first < len(tokens) - 1 and tokens[first].key not in openers and "\\" not in text:
                continue
            for opening in _readings(text, tokens[first]):
                for last, key in self._prefixes(tokens, first, opening.key):
                    if last == len(tokens) - 1 and self._can_grow(key, word_is_open, wanted):
                        return opening.start
        return len(text)

    @property
    def _sorted_keys(self) -> list[str]:
        """New keys join in one step, since inserting a long list's one by one takes quadratic time."""
        if len(self._unsorted) > _FEW_KEYS:
            self._sorted = sorted(self._items)
            self._unsorted.clear()
        while self._unsorted:
            insort(self._sorted, self._unsorted.pop())
        return self._sorted

    def _openers(self, words: list[str]) -> set[str]:
        """The words that a phrase could begin with. Most texts have none, and need no closer look."""
        likely = self._openings.intersection(words)
        if not "".join(words).isalpha():
            likely.update(word for word in words if not word.isalpha())
        if not likely:
            return likely
        pairs = {pair for pair in zip_longest(words, words[1:], fillvalue="") if pair[0] in likely}
        return {
            word
            for word, following in pairs
            if any(map(self._sought, self.get(word)))
            or self._begins_a_key(extend_key(word, following) if following else word)
        }

    def _begins_a_key(self, prefix: str) -> bool:
        keys = self._sorted_keys
        return (position := bisect_left(keys, prefix)) < len(keys) and keys[position].startswith(prefix)

    def _can_grow(self, prefix: str, word_is_open: bool, wanted: Callable[[Item], bool]) -> bool:
        for position in range(bisect_left(self._sorted_keys, prefix), len(self._sorted_keys)):
            key = self._sorted_keys[position]
            if not key.startswith(prefix):
                break
            rest = key[len(prefix) :]
            next_word_follows = rest and not (rest[0].isalpha() and prefix[-1].isalpha())
            if (word_is_open or next_word_follows) and any(map(wanted, self._items[key])):
                return True
        return False

    def _phrases_at(self, text: str, tokens: list[Token], first: int, whole_words: bool) -> list[tuple[int, int, str]]:
        phrases = [
            (opening.start, tokens[last].end, key)
            for opening in _readings(text, tokens[first])
            for last, key in self._prefixes(tokens, first, opening.key)
            if key in self._items and (not whole_words or _stands_alone(tokens, first, last, key))
        ]
        return phrases[::-1]

    def _prefixes(self, tokens: list[Token], last: int, key: str) -> Iterator[tuple[int, str]]:
        """Each run of tokens from here that some phrase begins with."""
        while self._begins_a_key(key):
            yield last, key
            last += 1
            if last == len(tokens) or tokens[last].start - tokens[last - 1].end > MAX_GAP:
                return
            key = extend_key(key, tokens[last].key)


def _opening(key: str) -> str:
    """The first word. A number has none, since its digits may be grouped in any way."""
    word = key.partition(" ")[0]
    return word if word.isalpha() else "".join(takewhile(str.isalpha, word))


def _readings(text: str, token: Token) -> tuple[Token, ...]:
    """After a backslash, "nancy" may also be a line break and "ancy"."""
    if token.start and text[token.start - 1] == "\\" and token.key[0] in "nrt" and len(token.key) > 1:
        return token, Token(token.start + 1, token.end, token.key[1:])
    return (token,)


def _stands_alone(tokens: list[Token], first: int, last: int, key: str) -> bool:
    if key.isdigit() and len(key) >= _UNMISTAKABLE_DIGITS:
        return True
    glued_before = first > 0 and is_glued(tokens[first - 1], tokens[first])
    return not glued_before and not (last + 1 < len(tokens) and is_glued(tokens[last], tokens[last + 1]))


class Terms:
    """A policy's list of terms, found in any letter case and with any separators."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._index = PhraseIndex((key, key) for key in map(key_of, terms) if key)
        self._empty = not terms

    def find(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self.find_keys(text)]

    def find_keys(self, text: str) -> list[tuple[int, int, str]]:
        return self._index.find(text, lambda keys, start, end: (start, end, keys[0]), whole_words=False)

    def equals(self, text: str) -> bool:
        return not self._empty and bool(self._index.get(key_of(text)))


class EitherTerms:
    """Two lists read as one, so that a policy's long list is not indexed again for each session."""

    def __init__(self, first: Terms, second: Terms) -> None:
        self._lists = first, second

    def find(self, text: str) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        for start, end in sorted(
            (at for terms in self._lists for at in terms.find(text)), key=lambda at: (at[0], -at[1])
        ):
            if not found or start >= found[-1][1]:
                found.append((start, end))
        return found

    def equals(self, text: str) -> bool:
        return any(terms.equals(text) for terms in self._lists)


@lru_cache(maxsize=32)
def terms_of(terms: tuple[str, ...]) -> Terms:
    return Terms(terms)

"""A text as the encoder reads it: words, cut into pieces. Training and tagging share this."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from engine.values.progress import Stage, steps

# Splitting at every change of character class opens up JSON, CSV, URLs and logs as well as prose.
_WORD = re.compile(r"[^\W\d_]{1,40}|\d{1,40}|\n|\t|([^\w\s]|_)\1{0,80}")
_VISIBLE = {"\n": "¶", "\t": "→"}
_MOST_PIECES_OF_A_WORD = 6
_LONGEST_NUMBER = 12
# What a word's pieces no longer show: that it was in capitals, or a number of some length. Each may follow a space.
SHAPES = 2 * (_LONGEST_NUMBER + 1)
# Attention costs the square of a window's pieces. The margins give each window's edge its context.
WINDOW, _MARGIN = 256, 24
START, END = 0, 2


class Word(NamedTuple):
    start: int
    end: int
    pieces: Sequence[int]
    shape: int


class Window(NamedTuple):
    pieces: list[int]
    shapes: list[int]
    # By the index of each word that this window decides, the place of its first piece.
    places: dict[int, int]


def words_in(text: str, tokenizer: Tokenizer) -> list[Word]:
    words = []
    for match in steps(list(_WORD.finditer(text)), Stage.WORDS):
        start, end = match.span()
        form, shape = _form_of(match[1] or match[0])
        is_joined = start > 0 and not text[start - 1].isspace()
        lead = "" if is_joined and not form.isalnum() else "▁"
        pieces = [piece.id for piece in tokenizer.model.tokenize(lead + form)]
        words.append(Word(start, end, pieces[:_MOST_PIECES_OF_A_WORD], 2 * shape + is_joined))
    return words


def windows_over(words: Sequence[Word]) -> Iterator[Window]:
    pieces = [piece for word in words for piece in word.pieces]
    shapes = [word.shape for word in words for _ in word.pieces]
    count = -(-len(pieces) // WINDOW)
    size = -(-len(pieces) // max(count, 1))
    places: list[dict[int, int]] = [{} for _ in range(count)]
    place = 0
    for index, word in enumerate(words):
        places[place // size][index] = place
        place += len(word.pieces)
    for number, own in enumerate(places):
        first, last = max(number * size - _MARGIN, 0), (number + 1) * size + _MARGIN
        moved = {index: place - first + 1 for index, place in own.items()}
        yield Window([START, *pieces[first:last], END], [0, *shapes[first:last], 0], moved)


def _form_of(word: str) -> tuple[str, int]:
    """Long numbers share one form, so the model learns their settings and not the values."""
    if word.isdigit() and len(word) > 2:
        is_year = len(word) == 4 and word.startswith(("19", "20"))
        return "2010" if is_year else "123", min(len(word), _LONGEST_NUMBER)
    if word.isupper() and len(word) > 3:
        return word.title(), 1
    return _VISIBLE.get(word, word), 0

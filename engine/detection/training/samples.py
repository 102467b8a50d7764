"""An endless mix of the sources, as batches of windows with the tags that each word may have."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from random import Random
from typing import NamedTuple

from tokenizers import Tokenizer

from engine.detection.labelled import UNKNOWN
from engine.detection.pieces import windows_over, words_in
from engine.detection.tagger import LABELS, OUTSIDE, tag_of
from engine.detection.training.corpus import PLAIN, Sample, recased, with_fresh_values
from engine.detection.training.generator import Generator
from engine.detection.training.values import Values
from engine.detection.training.written import Written
from engine.values.entities import SPECIAL_CATEGORIES

NO_TAG = -1
# Of the characters. The corpora share the rest by the root of their size, so that none crowds out the others.
_WRITTEN_SHARE, _GENERATED_SHARE = 0.45, 0.08
USUAL_GENERATED = 12000
_BATCH_PIECES = 768
# So many batches are drawn at once, and sorted by length so that little of a batch is padding.
BATCHES_A_ROUND = 100


class Source(NamedTuple):
    draw: Callable[[], Sample]
    share: float
    # The labels that its authors never gave, so that a word which they left unlabelled may have one.
    unlabelled: frozenset[str] = frozenset()


class Row(NamedTuple):
    pieces: list[int]
    shapes: list[int]
    tags: list[int]
    unlabelled: frozenset[str]


class Mix:
    def __init__(self, corpora: Sequence[list[Sample]], seed: int, generated: int = USUAL_GENERATED) -> None:
        self._random = random = Random()
        self._seed = seed
        self.values = values = Values(random)
        roots = [sum(map(_length, corpus)) ** 0.5 for corpus in corpora]
        self.written = Written(values, random)
        templates = _GENERATED_SHARE * generated / USUAL_GENERATED
        self._sources = [
            Source(self.written.sample, _WRITTEN_SHARE),
            Source(Generator(values, random).sample, templates, frozenset(SPECIAL_CATEGORIES)),
        ]
        for corpus, root in zip(corpora, roots, strict=True):
            used = {piece.label for sample in corpus for piece in sample}.intersection(LABELS)
            share = (1 - _WRITTEN_SHARE - _GENERATED_SHARE) * root / sum(roots)
            self._sources.append(Source(partial(self._varied, corpus), share, frozenset(LABELS if used else ()) - used))

    def samples(self, number: int, characters: int) -> Iterator[tuple[Sample, Source]]:
        """The same `number` gives the same samples, so that training can resume."""
        self._random.seed(f"{self._seed} {number}")
        self.values.reseed()
        for source in self._sources:
            room = characters * source.share
            while room > 0:
                yield (sample := recased(source.draw(), self._random)), source
                room -= _length(sample) + 8

    def batches(self, number: int, tokenizer: Tokenizer) -> list[list[Row]]:
        samples = self.samples(number, 3 * _BATCH_PIECES * BATCHES_A_ROUND)
        rows = [row for sample, source in samples for row in _rows(sample, source, tokenizer)]
        batches: list[list[Row]] = [[]]
        for row in sorted(rows, key=lambda row: len(row.pieces) * self._random.uniform(0.9, 1.1)):
            if (len(batches[-1]) + 1) * len(row.pieces) > _BATCH_PIECES:
                batches.append([])
            batches[-1].append(row)
        self._random.shuffle(batches)
        return batches

    def _varied(self, corpus: list[Sample]) -> Sample:
        return with_fresh_values(self._random.choice(corpus), self.values, self._random)


def _length(sample: Sample) -> int:
    return sum(len(piece.text) for piece in sample)


def _rows(sample: Sample, source: Source, tokenizer: Tokenizer) -> Iterator[Row]:
    words = words_in("".join(piece.text for piece in sample), tokenizer)
    ends = list(accumulate(len(piece.text) for piece in sample))
    tags, at, before = [], 0, -1
    for word in words:
        while ends[at] <= word.start:
            at += 1
        label = sample[at].label
        tags.append(OUTSIDE if label == PLAIN else NO_TAG if label == UNKNOWN else tag_of(label, goes_on=at == before))
        before = at
    for window in windows_over(words):
        by_place = {place: tags[index] for index, place in window.places.items()}
        row = [by_place.get(place, NO_TAG) for place in range(len(window.pieces))]
        if max(row) != NO_TAG:
            yield Row(window.pieces, window.shapes, row, source.unlabelled)

"""The tagger: a small multilingual encoder, run in int8 on CTranslate2, as a spaCy component."""

import ctypes
import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, cast
from zipfile import ZipFile

import numpy as np
from ctranslate2 import Encoder  # type: ignore[import-untyped]
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from tokenizers import Tokenizer

from engine.detection.name_odds import odds_of_names
from engine.detection.pieces import Word, windows_over, words_in
from engine.values.entities import SPECIAL_CATEGORIES
from engine.values.progress import Stage, pausable, steps

WEIGHTS = Path(__file__).with_name("tagger.bin")
TAGGER = "camp_tagger"
# IDENTIFIER is a number that may be an account's, a card's or an SSN. It is a hint to the rules, not a type.
LABELS = (
    *("PERSON", "LOCATION", "ORGANIZATION", "MEDICAL", "AGE", "ETHNICITY", "PHONE_NUMBER", "IDENTIFIER"),
    *SPECIAL_CATEGORIES,
)
# A word is outside any value, or begins or goes on with one of each label.
OUTSIDE, TAGS = 0, 1 + 2 * len(LABELS)
# A missed value costs more than a word hidden for nothing.
_LEAST_CHANCE = 0.35
# Between a name and something else it is a name, which policies hide soonest.
_LEANING = np.array([2 if label == "PERSON" else 1 for label in LABELS])


def tag_of(label: str, *, goes_on: bool) -> int:
    return 1 + 2 * LABELS.index(label) + goes_on


class Tagger:
    """Sets `doc.spans["tagger"]`, with each span's probability in the group's "scores"."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights
        with ZipFile(weights) as archive:
            self._tokenizer = Tokenizer.from_buffer(archive.read("tokenizer.json"))
            head = np.load(BytesIO(archive.read("head.npy")))
        # Its cache would keep words past their session's erasure.
        self._tokenizer.model._resize_cache(0)
        self._weight, self._bias = head[:-1], head[-1]

    def __call__(self, doc: Doc) -> Doc:
        found = list(self.find(doc.text))
        spans = [
            cast(Span, doc.char_span(start, end, label, alignment_mode="expand")) for label, start, end, _ in found
        ]
        doc.spans["tagger"] = SpanGroup(doc, spans=spans, attrs={"scores": [chance for *_, chance in found]})
        return doc

    def find(self, text: str) -> Iterator[tuple[str, int, int, float]]:
        words = words_in(text, self._tokenizer)
        chances = self._odds(words)
        chances[:, OUTSIDE] /= np.array(odds_of_names([text[word.start : word.end] for word in words]), np.float32)
        chances /= chances.sum(axis=1, keepdims=True)
        begins, goes_on = chances[:, 1::2], chances[:, 2::2]
        runs: list[list[int]] = []
        for index in np.flatnonzero(1 - chances[:, OUTSIDE] >= _LEAST_CHANCE).tolist():
            if runs and runs[-1][-1] == index - 1 and goes_on[index].sum() > begins[index].sum():
                runs[-1].append(index)
            else:
                runs.append([index])
        for run in pausable(runs):
            by_label = (begins[run] + goes_on[run]).mean(axis=0)
            yield LABELS[(by_label * _LEANING).argmax()], words[run[0]].start, words[run[-1]].end, float(by_label.sum())

    def _odds(self, words: list[Word]) -> NDArray[np.float32]:
        scores = np.zeros((len(words), TAGS), np.float32)
        for window in steps(list(windows_over(words)), Stage.TAGGING):
            output = _encoder(self._weights).forward_batch([window.pieces], token_type_ids=[window.shapes])
            states = np.asarray(output.last_hidden_state)[0, list(window.places.values())]
            scores[list(window.places)] = np.einsum("ij,jk->ik", states, self._weight) + self._bias
        return cast(NDArray[np.float32], np.exp(scores - scores.max(axis=1, keepdims=True)))


_encoders: dict[Path, Any] = {}


def _encoder(weights: Path) -> Any:
    if weights not in _encoders:
        with ZipFile(weights) as archive:
            files = {name: archive.read(name) for name in ("model.bin", "config.json", "vocabulary.json")}
        # One thread for each text, since a server screens many at once.
        _encoders[weights] = Encoder("tagger", files=files, compute_type="int8", intra_threads=1, inter_threads=2)
    return _encoders[weights]


def _abandon_encoders() -> None:
    """Their threads do not survive a fork, so the child would wait for ever, to use one or to free it."""
    while _encoders:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(_encoders.popitem()[1]))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_encoders)


@Language.factory(TAGGER)
def _make_tagger(nlp: Language, name: str) -> Tagger:
    return Tagger()

"""The tagger's forward pass in plain arrays. It gives spaCy's answers without spaCy's cost for each call and word."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.pipeline import EntityRecognizer
from spacy.strings import get_string_id
from thinc.api import NumpyOps

from engine.detection.tagger import LABELS, features_of

Array = NDArray[Any]

# Its matrix product stays on one thread, where NumPy's would keep every core spinning.
_OPS: Any = NumpyOps()


class Network:
    def __init__(self, tagger: EntityRecognizer) -> None:
        model: Any = tagger.model
        encoder, lower, upper = model.layers
        nodes = list(encoder.walk(order="dfs_pre"))
        self._tables = [(node.get_param("E"), node.attrs["seed"]) for node in nodes if node.name == "hashembed"]
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        self._mix, *self._convolutions = map(_Layer, maxouts, norms)
        # The encoder's last projection and the parser's first are both linear, so they fold into one.
        projection = encoder.layers[-1]
        weights = lower.get_param("W").transpose(3, 0, 2, 1).reshape(projection.get_dim("nO"), -1)
        self._state_weights = np.ascontiguousarray(projection.get_param("W").T @ weights)
        self._state_bias = projection.get_param("b") @ weights
        self._bias = lower.get_param("b").T
        self._no_value_open = lower.get_param("pad")[0, 1:].sum(axis=0).T + self._bias

        moves = [tagger.moves.get_class_name(move) for move in range(tagger.moves.n_moves)]
        self._openings = ["O", *(f"{move}-{label}" for move in "UB" for label in LABELS)]
        rows = [moves.index(move) for move in self._openings]
        weights, bias = upper.get_param("W"), upper.get_param("b")
        self._opening_weights = np.ascontiguousarray(weights[rows].T)
        self._opening_bias = bias[rows]
        self._opens_a_name = np.array([move.endswith("PERSON") for move in self._openings])
        pairs = {label: (moves.index(f"L-{label}"), moves.index(f"I-{label}")) for label in LABELS}
        self._closing = {label: (weights[a] - weights[b], bias[a] - bias[b]) for label, (a, b) in pairs.items()}

    def spans(self, words: Sequence[str], leanings: Sequence[float]) -> Iterator[tuple[str, int, int]]:
        """Each value's label, first word, and the word after its last.

        A word's leaning is added to its score for beginning a name.
        """
        states = self._states(words)
        scores = _OPS.gemm((states[:, 0] + self._no_value_open).max(axis=1), self._opening_weights) + self._opening_bias
        scores += np.outer(leanings, self._opens_a_name)
        scores[-1, 1 + len(LABELS) :] = -np.inf  # the last word cannot begin a longer value
        moves = scores.argmax(axis=1)
        end = 0
        for start in moves.nonzero()[0].tolist():
            if start >= end:
                move, label = self._openings[moves[start]].split("-")
                end = start + 1 if move == "U" else self._end_of(label, start, states)
                yield label, start, end

    def _end_of(self, label: str, start: int, states: Array) -> int:
        weights, bias = self._closing[label]
        opened = states[start, 1] + self._bias
        for at in range(start + 1, len(states) - 1):
            if (states[at, 0] + opened + states[at - 1, 2]).max(axis=0) @ weights + bias > 0:
                return at + 1
        return len(states)

    def _states(self, words: Sequence[str]) -> Array:
        """What each word adds to the parser's state as the next word, as a value's first and as its latest."""
        margin = len(self._convolutions)
        vectors = np.zeros((len(words) + 2 * margin, self._mix.width), np.float32)
        vectors[margin:-margin] = self._embed(words)
        for layer in self._convolutions:
            vectors = vectors[1:-1] + layer(np.concatenate((vectors[:-2], vectors[1:-1], vectors[2:]), axis=1))
        states: Array = _OPS.gemm(vectors, self._state_weights) + self._state_bias
        return states.reshape(len(words), 3, *self._bias.shape)

    def _embed(self, words: Sequence[str]) -> Array:
        """Nothing is remembered from one text to the next, since any word, or a piece of one, may be somebody's."""
        distinct = {word: row for row, word in enumerate(dict.fromkeys(words))}
        columns = zip(*map(features_of, distinct), strict=True)
        parts = [
            table[_OPS.hash(np.array(list(map(get_string_id, column)), np.uint64), seed) % len(table)].sum(axis=1)
            for column, (table, seed) in zip(columns, self._tables, strict=True)
        ]
        vectors: Array = self._mix(np.concatenate(parts, axis=1))[[distinct[word] for word in words]]
        return vectors


class _Layer:
    """A maxout layer and its normalisation."""

    def __init__(self, maxout: Any, norm: Any) -> None:
        self.width, self._pieces, inputs = maxout.get_param("W").shape
        self._weights = np.ascontiguousarray(maxout.get_param("W").transpose(2, 1, 0).reshape(inputs, -1))
        self._bias = maxout.get_param("b").T.ravel()
        self._gain, self._shift = norm.get_param("G"), norm.get_param("b")

    def __call__(self, inputs: Array) -> Array:
        pieces = inputs @ self._weights if len(inputs) == 1 else _OPS.gemm(inputs, self._weights)
        best = (pieces + self._bias).reshape(-1, self._pieces, self.width).max(axis=1)
        best -= best.sum(axis=1, keepdims=True) / self.width
        spread = np.sqrt((best * best).sum(axis=1, keepdims=True) / self.width + 1e-8)
        normalised: Array = best / spread * self._gain + self._shift
        return normalised

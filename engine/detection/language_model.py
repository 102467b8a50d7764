"""py3langid's classifier, with its two tables held in a quarter of the memory. It gives the same answers."""

import lzma
import shutil
from array import array
from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

_RUN = 16
_ROWS_AT_ONCE = 1024


def load_classifier() -> Any:
    with TemporaryFile() as unpacked:
        with lzma.open(MODEL_DIR / MODEL_FILE) as packed:
            shutil.copyfileobj(packed, unpacked)
        unpacked.seek(0)
        with np.load(unpacked) as model, model.zip.open("ptc.npy") as weights, model.zip.open("nextmove.npy") as moves:
            classes = model["classes"].tolist()
            classifier = LanguageIdentifier(
                _Weights(weights, len(classes)),
                model["pc"],
                classes,
                _Moves(moves),
                array("i", model["out_feat"]),
                norm_probs=True,
                tk_row=array("I", model["nextmove_row"]),
            )
    classifier._rowbase = array("I", classifier._rowbase)
    return classifier


class _Moves:
    """The automaton that finds features. Its rows differ in only a few cells, so equal runs are held once."""

    def __init__(self, file: IO[bytes]) -> None:
        places: dict[bytes, int] = {}
        self._runs = array("I")
        for block in _blocks(file, _RUN):
            runs = block.astype(np.uintc).view(f"V{_RUN * self._runs.itemsize}").ravel().tolist()
            self._runs.extend([places.setdefault(run, len(places)) for run in runs])
        self._states = array("I")
        for run in places:
            self._states.frombytes(run)

    def __getitem__(self, cell: int) -> int:
        return self._states[self._runs[cell // _RUN] * _RUN + cell % _RUN]


class _Weights:
    """Each feature's weight for each language. Most are the language's least, so only the others are held."""

    def __init__(self, file: IO[bytes], languages: int) -> None:
        blocks = _blocks(file, languages)
        first = next(blocks)
        self._least = first.min(axis=0)
        columns, values, sizes = bytearray(), bytearray(), [np.zeros(1, np.intp)]
        for block in chain([first], blocks):
            is_held = block != self._least
            sizes.append(is_held.sum(axis=1))
            columns += is_held.nonzero()[1].astype(np.uint8).tobytes()
            values += block[is_held].tobytes()
        self._columns, self._values = np.frombuffer(columns, np.uint8), np.frombuffer(values, first.dtype)
        self._starts = np.concatenate(sizes).cumsum()

    def __getitem__(self, features: NDArray[np.intp]) -> NDArray[Any]:
        ends = self._starts[features + 1]
        sizes = ends - self._starts[features]
        places = np.arange(sizes.sum()) + np.repeat(ends - sizes.cumsum(), sizes)
        rows = np.tile(self._least, (len(features), 1))
        rows[np.repeat(np.arange(len(features)), sizes), self._columns[places]] = self._values[places]
        return rows


def _blocks(file: IO[bytes], width: int) -> Iterator[NDArray[Any]]:
    np.lib.format.read_magic(file)
    _, _, kind = np.lib.format.read_array_header_1_0(file)
    while data := file.read(_ROWS_AT_ONCE * width * kind.itemsize):
        yield np.frombuffer(data, kind).reshape(-1, width)

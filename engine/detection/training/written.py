"""The model-written, model-labelled messages in texts/, where a value is marked as ⟦text|KIND⟧."""

import re
from collections import defaultdict
from pathlib import Path
from random import Random

from engine.detection.training.corpus import Piece, Sample
from engine.detection.training.values import Values

TEXTS = Path(__file__).with_name("texts")
_MARKED = re.compile(r"⟦([^⟦⟧]*)\|(\w+)⟧")
# Other values agree with their sentence in gender, number or case, so they stay in it.
_SWAPPED = {"TOWN", "REGION", "ADDRESS", "POSTCODE", "ORGANIZATION", "BRAND", "MEDICAL", "product", "skill"}


def read_messages(path: Path) -> list[Sample]:
    samples = []
    for line in filter(None, path.read_text(encoding="utf-8").split("\n")):
        parts = _MARKED.split(line.replace(r"\n", "\n").replace(r"\t", "\t"))
        # The split gives plain text, a value, its kind, plain text, and so on.
        pieces = [Piece(parts[0])]
        for value, kind, plain in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            pieces += [Piece(value, kind), Piece(plain)]
        samples.append(tuple(pieces))
    return samples


class Written:
    def __init__(self, values: Values, random: Random) -> None:
        self._values, self._random = values, random
        self.messages: list[tuple[str, Sample]] = []
        self._pools: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in sorted(TEXTS.glob("*.txt")):
            language = path.name.partition("-")[0]
            for sample in read_messages(path):
                self.messages.append((language, sample))
                for text, kind in sample:
                    self._pools[language, kind].append(text)
                    self._pools["", kind].append(text)

    def sample(self) -> Sample:
        """One message with fresh values, or a few in a row."""
        language, sample = self._random.choice(self.messages)
        pieces = [Piece(self._swapped(piece, language), piece.kind) for piece in sample]
        if self._random.random() < 0.15:
            pieces += [Piece(self._random.choice((" ", " ", "\n"))), *self.sample()]
        return tuple(pieces)

    def _swapped(self, piece: Piece, language: str) -> str:
        draw = self._random.random()
        if piece.kind == "PERSON" and draw < 0.75:
            words = self._random.choice(self._pools["", "PERSON"]).split()
            written = " ".join(words) if " " in piece.text and words[1:] else self._random.choice((words[0], words[-1]))
            new = written if draw < 0.25 and len(written) > 2 else self._values.swap("PERSON", piece.text)
        elif piece.kind in _SWAPPED and draw < 0.6:
            is_universal = piece.kind in {"product", "skill", "BRAND", "TOWN"} and draw > 0.45
            made = self._values.local(piece.kind, language) if draw < 0.3 else None
            new = made or self._random.choice(self._pools["" if is_universal else language, piece.kind])
        else:
            return self._values.swap("", piece.text) if piece.kind else piece.text
        return (
            new.lower()
            if piece.text.islower()
            else new.upper()
            if piece.text.isupper() and len(piece.text) > 4
            else new
        )

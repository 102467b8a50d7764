"""Support text as staff write and paste it, from the grammar in support.grammar."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from random import Random

from engine.detection.training.corpus import PLAIN, Piece, Sample
from engine.detection.training.values import Values

_CHOICE = re.compile(r"«([^«»]*)»")
_SLOT = re.compile(r"\{(\^?\w+)\}")


class Generator:
    def __init__(self, values: Values, random: Random) -> None:
        self._values, self._random = values, random
        self._grammar: dict[str, list[str]] = {}
        for section in Path(__file__).with_name("support.grammar").read_text(encoding="utf-8").split("\n== ")[1:]:
            name, *lines = section.strip().split("\n")
            self._grammar[name] = [line.replace(r"\n", "\n").replace(r"\t", "\t") for line in lines]

    def sample(self) -> Sample:
        runs = groupby(self._expand("message", PLAIN), lambda piece: piece.kind)
        return tuple(Piece("".join(piece.text for piece in run), kind) for kind, run in runs)

    def _expand(self, name: str, kind: str) -> Iterator[Piece]:
        if name.startswith("^"):
            yield from (Piece(piece.text.title(), piece.kind) for piece in self._expand(name[1:], kind))
            return
        if name not in self._grammar:
            yield Piece(self._values.make(name), kind)
            return
        kind = kind or "_".join(filter(str.isupper, name.split("_")))
        line = self._random.choice(self._grammar[name])
        while "«" in line:
            line = _CHOICE.sub(lambda choice: self._random.choice(choice[1].split("¦")), line)
        for index, part in enumerate(_SLOT.split(re.sub("§", lambda _: str(self._random.randrange(10)), line))):
            yield from self._expand(part, kind) if index % 2 else [Piece(part, kind)]

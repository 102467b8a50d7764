"""Labelled texts, read from JSON Lines and varied afresh for each epoch."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from engine.detection.labelled import UNKNOWN, LabelledTurn, read_conversations
from engine.detection.lexicon import fold, is_first_name, is_ordinary_word, towns, zipf
from engine.detection.tagger import LABELS
from engine.detection.training.values import Values
from engine.values.normalise import normalise

PLAIN = ""
_LABEL_OF = {label: label for label in (*LABELS, PLAIN)} | {
    **dict.fromkeys(("STREET_ADDRESS", "ZIP_CODE"), "LOCATION"),
    **dict.fromkeys(("ACCOUNT_NUMBER", "US_SSN", "CREDIT_CARD"), "IDENTIFIER"),
}
# The value within a loosely drawn span: "42 years old", "born in Lebanon", "asthma diagnosis".
_CORES = {
    "AGE": re.compile(r"\d+"),
    "LOCATION": re.compile(r"(?<!\w)[A-Z\d](?:.*[A-Z\d]\w*|\w*)"),
    "MEDICAL": re.compile(r"(?:(?<=with )|^(?!diagnosed))\w.*?(?= diagnosis|$)"),
}


class Piece(NamedTuple):
    """A stretch of a text, and the type that its corpus gives it."""

    text: str
    kind: str = PLAIN

    @property
    def label(self) -> str:
        return _LABEL_OF.get(self.kind.upper(), UNKNOWN)


Sample = tuple[Piece, ...]


def read_corpus(path: Path) -> list[Sample]:
    """Each distinct turn in the file."""
    return list(dict.fromkeys(tuple(_pieces(turn)) for turns in read_conversations(path) for turn in turns))


def vary(sample: Sample, values: Values, random: Random) -> Sample:
    """Swap most values for fresh ones, and sometimes change the letter case of the whole text."""
    pieces = [values.swap(piece.kind, piece.text) if random.random() < 0.6 else piece.text for piece in sample]
    pieces = [text if old.kind else _mistype(text, random) for text, old in zip(pieces, sample, strict=True)]
    draw = random.random()
    if draw < 0.25 or "".join(piece.text for piece in sample).islower():
        recase = str.title if draw > 0.8 else str.lower
        named = ("PERSON", "LOCATION", "STREET_ADDRESS")
        pieces = [recase(text) if old.kind in named else text.lower() for text, old in zip(pieces, sample, strict=True)]
    elif draw < 0.28:
        pieces = [text.upper() for text in pieces]
    return tuple(Piece(normalise(text).text, old.kind) for text, old in zip(pieces, sample, strict=True))


def _mistype(text: str, random: Random) -> str:
    """Drop a letter now and then, so that an unknown word is not always a name."""
    at = random.randrange(500)
    return text[:at] + text[at + 1 :] if re.fullmatch("[a-z]{4}", text[max(0, at - 2) : at + 2]) else text


def _pieces(turn: LabelledTurn) -> Iterator[Piece]:
    done = 0
    for start, end, kind in turn.labels:
        if start >= done:
            yield from _unlabelled(turn.text[done:start])
            yield from _labelled(turn.text[start:end], kind)
            done = end
    yield from _unlabelled(turn.text[done:])


def _labelled(value: str, kind: str) -> list[Piece]:
    core = _CORES[kind].search(value) if kind in _CORES else None
    if core is None:
        return [Piece(value, kind)]
    return [Piece(value[: core.start()]), Piece(core[0], kind), Piece(value[core.end() :])]


def _unlabelled(text: str) -> Iterator[Piece]:
    """Corpora miss names, and a missed name must not teach that it is none."""
    done = 0
    is_short = len(text.split()) <= 3
    for word in re.finditer(r"[^\W\d_]{3,}", text):
        could_be_name = is_first_name(word[0]) or word[0].lower() in towns() or (is_short and zipf(fold(word[0])) < 2)
        if could_be_name and not is_ordinary_word(word[0]):
            yield from (Piece(text[done : word.start()]), Piece(word[0], UNKNOWN))
            done = word.end()
    yield Piece(text[done:])

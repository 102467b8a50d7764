"""Labelled texts, read from JSON Lines and varied afresh each time."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from pathlib import Path
from random import Random
from typing import NamedTuple

from engine.detection.labelled import UNKNOWN, LabelledTurn, read_conversations
from engine.detection.lexicon import fold, is_first_name, is_ordinary_word, towns, zipf
from engine.detection.tagger import LABELS
from engine.detection.training.values import Values
from engine.values.normalise import normalise

PLAIN = ""
_WORD = re.compile(r"[^\W\d_]{3,}")
_LABEL_OF = {label: label for label in (*LABELS, PLAIN)} | {
    **dict.fromkeys(("STREET_ADDRESS", "ZIP_CODE", "ADDRESS", "TOWN", "POSTCODE", "REGION", "PLACE"), "LOCATION"),
    **dict.fromkeys(("PRODUCT", "SKILL"), PLAIN),
    "BRAND": "ORGANIZATION",
    **dict.fromkeys(("ACCOUNT_NUMBER", "US_SSN", "CREDIT_CARD"), "IDENTIFIER"),
}
# The value within a loosely drawn span: "42 years old", "born in Lebanon", "asthma diagnosis".
_CORES = {
    "AGE": re.compile(r"\d+"),
    "LOCATION": re.compile(r"(?<!\w)[A-ZÀ-Þ\d](?:.*[A-ZÀ-Þ\d]\w*|\w*)"),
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
    turns = [turn for turns in read_conversations(path) for turn in turns]
    seen = Counter(word for turn in turns for word in _WORD.findall(turn.text))
    labelled = Counter(word for text, labels in turns for at in labels for word in _WORD.findall(text, *at[:2]))
    settled = {word for word, count in seen.items() if count > 4 + 10 * labelled[word]}
    return list(dict.fromkeys(tuple(_pieces(turn, settled)) for turn in turns))


def with_fresh_values(sample: Sample, values: Values, random: Random) -> Sample:
    recase = str.lower if "".join(piece.text for piece in sample).islower() and random.random() < 0.8 else str
    return tuple(
        Piece(recase(values.swap(kind, text)) if kind and random.random() < 0.4 else text, kind)
        for text, kind in sample
    )


def recased(sample: Sample, random: Random) -> Sample:
    """As the detector reads it, with a few typing errors, and sometimes all in one letter case."""
    pieces = [text if kind else _mistype(text, random) for text, kind in sample]
    draw = random.random()
    if draw < 0.18:
        pieces = [text.lower() for text in pieces]
    elif draw < 0.2:
        pieces = [text.upper() for text in pieces]
    return tuple(Piece(normalise(text).text, old.kind) for text, old in zip(pieces, sample, strict=True))


def _mistype(text: str, random: Random) -> str:
    """Drop a letter now and then, so that an unknown word is not always a name."""
    at = random.randrange(250)
    return text[:at] + text[at + 1 :] if re.fullmatch("[a-z]{4}", text[max(0, at - 2) : at + 2]) else text


def _pieces(turn: LabelledTurn, settled: Set[str]) -> Iterator[Piece]:
    done = 0
    for start, end, kind in turn.labels:
        if start >= done:
            yield from _unlabelled(turn.text[done:start], settled)
            yield from _labelled(turn.text[start:end], kind)
            done = end
    yield from _unlabelled(turn.text[done:], settled)


def _labelled(value: str, kind: str) -> list[Piece]:
    core = _CORES[kind].search(value) if kind in _CORES else None
    if core is None:
        return [Piece(value, kind)]
    return [Piece(value[: core.start()]), Piece(core[0], kind), Piece(value[core.end() :])]


def _unlabelled(text: str, settled: Set[str]) -> Iterator[Piece]:
    """Corpora miss names, and a missed name must not teach that it is none. `settled` are often seen and no names."""
    done = 0
    is_short = len(text.split()) <= 3
    for word in _WORD.finditer(text):
        could_be_name = (
            is_first_name(word[0])
            or word[0].lower() in towns()
            or (is_short and word[0].islower() and zipf(fold(word[0])) < 2)
        )
        if could_be_name and word[0] not in settled and not is_ordinary_word(word[0]):
            yield from (Piece(text[done : word.start()]), Piece(word[0], UNKNOWN))
            done = word.end()
    yield Piece(text[done:])

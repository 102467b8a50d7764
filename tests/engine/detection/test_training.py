import json
from random import Random

import pytest

from engine.detection.tagger import LABELS, blank_tagger
from engine.detection.training.__main__ import train
from engine.detection.training.corpus import Piece, read_corpus
from engine.detection.training.generator import Generator
from engine.detection.training.values import Values


def write_corpus(folder, text, *spans):
    turn = {"text": text, "spans": [dict(zip(("start", "end", "type"), span, strict=True)) for span in spans]}
    path = folder / "corpus.jsonl"
    path.write_text(json.dumps({"turns": [turn]}) + "\n", encoding="utf-8-sig")
    return path


def test_a_loosely_drawn_span_is_cut_to_its_value(tmp_path):
    [sample] = read_corpus(write_corpus(tmp_path, "I am 42 years old", (5, 17, "AGE")))
    assert [piece for piece in sample if piece.text] == [Piece("I am "), Piece("42", "AGE"), Piece(" years old")]


def test_a_span_outside_its_text_is_refused_by_line(tmp_path):
    with pytest.raises(ValueError, match="line 1"):
        read_corpus(write_corpus(tmp_path, "short", (0, 9, "PERSON")))


def test_the_generator_teaches_every_label():
    random = Random(0)
    generator = Generator(Values(random), random)
    assert {piece.label for _ in range(1000) for piece in generator.sample()} == {*LABELS, "", "OTHER"}


def test_the_same_seed_trains_the_same_loadable_weights(tmp_path):
    corpus = read_corpus(write_corpus(tmp_path, "ask Maria", (4, 9, "PERSON")))
    for name in ("first", "second"):
        train([corpus], tmp_path / name, epochs=1, generated=30, seed=7)
    weights = (tmp_path / "first").read_bytes()
    assert weights == (tmp_path / "second").read_bytes()
    assert set(blank_tagger().from_bytes(weights, exclude=["vocab"]).labels) == set(LABELS)

import json

import pytest

from engine.detection.language import LANGUAGES
from engine.detection.tagger import LABELS
from engine.detection.training.corpus import Piece, read_corpus
from engine.detection.training.samples import Mix
from engine.detection.training.written import TEXTS, read_messages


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


def test_the_written_messages_teach_every_label_in_every_language():
    for language in LANGUAGES:
        pieces = [piece for path in TEXTS.glob(f"{language}-*") for sample in read_messages(path) for piece in sample]
        assert {piece.label for piece in pieces} == {*LABELS, "", "OTHER"} - {"IDENTIFIER"}
        assert [piece.text for piece in pieces if "⟦" in piece.text or "⟧" in piece.text] == []


def test_a_round_is_the_same_whatever_came_before_so_training_can_resume(tmp_path):
    mix = Mix([read_corpus(write_corpus(tmp_path, "ask Maria", (4, 9, "PERSON")))], seed=7)

    first, second, again = ([sample for sample, _ in mix.samples(number, 5000)] for number in (1, 2, 1))

    assert first == again != second

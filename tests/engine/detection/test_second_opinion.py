import pytest
import spacy

from engine.detection import ModelUnavailable, analyzer
from engine.detection.second_opinion import SecondOpinion


def test_an_installed_pipeline_adds_its_findings(tmp_path, monkeypatch):
    pipeline = spacy.blank("en")
    rules = [{"label": "PERSON", "pattern": "table"}, {"label": "DATE", "pattern": "today"}]
    pipeline.add_pipe("entity_ruler").add_patterns(rules)
    pipeline.to_disk(tmp_path)
    text = "Ask the table today"
    assert analyzer.analyze(text, ()) == []

    monkeypatch.setenv("CAMP_SPACY_MODEL", str(tmp_path))
    monkeypatch.setattr(analyzer, "_analyzer", analyzer._analyzer.__wrapped__)

    assert [(found.entity_type, found.start, found.end) for found in analyzer.analyze(text, ())] == [("PERSON", 8, 13)]


def test_a_missing_pipeline_is_named_and_not_downloaded():
    with pytest.raises(ModelUnavailable, match="no_such_pipeline"):
        SecondOpinion("no_such_pipeline")

"""Presidio's analyzer over our own recognizers.

None of its stock parts is used: they download a model and a suffix list, skip a pattern that times out,
and log the words around a finding.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NlpArtifacts, NoOpNlpEngine

from engine.detection.answers import read_as_answer
from engine.detection.guesses import Guesser
from engine.detection.medical import find_medical
from engine.detection.places import complete_places
from engine.detection.rules import blocked_rules, other_rules
from engine.detection.second_opinion import SecondOpinion
from engine.detection.tables import within_cells
from engine.detection.vetting import vet
from engine.values.entities import ENTITY_TYPES, Entity

_NAME = RecognizerResult.RECOGNIZER_NAME_KEY


def analyze(text: str, previous: Sequence[str]) -> list[Entity]:
    """Every finding in a normalised text, overlapping ones included."""
    return _entities(_analyzer().analyze(text, "en", list(ENTITY_TYPES), context=list(previous), score_threshold=0))


class _Recognizer(EntityRecognizer):
    def __init__(self, name: str, find: Callable[[str], Iterable[Entity]]) -> None:
        super().__init__(list(ENTITY_TYPES), name)
        self._find = find

    def load(self) -> None:
        """Each finder comes loaded."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts) -> list[RecognizerResult]:
        return _results(self._find(text))


class _ConversationContext(ContextAwareEnhancer):
    def enhance_using_context(
        self,
        text: str,
        raw_results: list[RecognizerResult],
        nlp_artifacts: NlpArtifacts,
        recognizers: list[EntityRecognizer],
        context: list[str] | None = None,
    ) -> list[RecognizerResult]:
        findings = read_as_answer(text, context or (), _entities(raw_results))
        return _results(within_cells(text, complete_places(text, vet(text, findings))))


@cache
def _analyzer() -> AnalyzerEngine:
    recognizers: list[EntityRecognizer] = [
        _Recognizer("blocked rules", blocked_rules().find),
        _Recognizer("other rules", other_rules().find),
        _Recognizer("medical terms", find_medical),
        _Recognizer("tagger", Guesser().find),
    ]
    if name := os.environ.get("CAMP_SPACY_MODEL", "").strip():
        recognizers.append(_Recognizer("second opinion", SecondOpinion(name).find))
    return AnalyzerEngine(
        registry=RecognizerRegistry(recognizers),
        # The tagger is a recognizer, so that no spaCy document outlives its memory zone.
        nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}]),
        context_aware_enhancer=_ConversationContext(0, 0, 0, 0),
    )


def _results(findings: Iterable[Entity]) -> list[RecognizerResult]:
    return [
        RecognizerResult(
            found.entity_type,
            found.start,
            found.end,
            found.score,
            recognition_metadata={_NAME: found.recognizer} if found.recognizer else {},
        )
        for found in findings
    ]


def _entities(results: Iterable[RecognizerResult]) -> list[Entity]:
    return [
        Entity(each.entity_type, each.start, each.end, each.score, recognizer=each.recognition_metadata.get(_NAME, ""))
        for each in results
    ]

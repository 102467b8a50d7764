"""Presidio's analyzer over our own recognizers, and any that the operator adds.

None of its stock parts is used: they download a model and a suffix list, skip a pattern that times out,
and log the words around a finding.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NlpArtifacts
from spacy.tokens import Doc

from engine.detection.added import AddedRecognizer
from engine.detection.added_sources import added_recognizers
from engine.detection.answers import read_as_answer
from engine.detection.columns import by_columns
from engine.detection.doubts import unless_about_nobody, unless_explained
from engine.detection.guesses import guesses_in
from engine.detection.machine import without_machine_text
from engine.detection.medical import find_medical
from engine.detection.namesakes import find_listed, sort_namesakes
from engine.detection.nlp import ANY_LANGUAGE, ForgetfulEngine
from engine.detection.places import complete_places
from engine.detection.reading import without_list_labels
from engine.detection.rules import blocked_rules, other_rules
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.ruleset import RuleSet
from engine.detection.second_opinion import SecondOpinion
from engine.detection.tables import cells, within_cells
from engine.values.entities import ENTITY_TYPES, Entity
from engine.values.progress import pausable

_NAME, _ID = RecognizerResult.RECOGNIZER_NAME_KEY, RecognizerResult.RECOGNIZER_IDENTIFIER_KEY
# What the words around another finding show to be a value, such as the rest of an address.
_FROM_CONTEXT = "surrounding words"


def analyze(text: str, previous: Sequence[str]) -> list[Entity]:
    """Every finding in a normalised text, overlapping ones included."""
    return _entities(_analyzer().analyze(text, ANY_LANGUAGE, context=list(previous), score_threshold=0))


class _Finder(EntityRecognizer):
    name: str

    def __init__(self, name: str, find: Callable[[Doc], Iterable[Entity]]) -> None:
        super().__init__(list(ENTITY_TYPES), name, ANY_LANGUAGE)
        self._find = find

    def load(self) -> None:
        """Each finder comes loaded."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts) -> list[RecognizerResult]:
        return _results(self._find(nlp_artifacts.tokens), self.name)


class _RuleRecognizer(EntityRecognizer):
    """The first of a set's recognizers to be asked runs the search for them all."""

    name: str

    def __init__(self, recognizer: Recognizer, rules: RuleSet) -> None:
        super().__init__(recognizer.entity_types, recognizer.name, ANY_LANGUAGE, context=list(recognizer.context))
        self._rules = rules

    def load(self) -> None:
        """A rule is compiled when it is first needed."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts) -> list[RecognizerResult]:
        searches = nlp_artifacts.tokens.user_data.setdefault("rule searches", {})
        if self._rules not in searches:
            searches[self._rules] = by_name = defaultdict(list)
            for found in dict.fromkeys([*self._rules.find(text), *self._in_list_items(text)]):
                by_name[found.recognizer].append(found)
        return _results(searches[self._rules].get(self.name, ()), self.name)

    def _in_list_items(self, text: str) -> Iterable[Entity]:
        """Not what only the lack of their numbers would join into one value."""
        bare = without_list_labels(text)
        for found in self._rules.find(bare.text) if bare.text != text else ():
            start, end = bare.as_typed(found.start, found.end)
            if end - start == found.end - found.start:
                yield replace(found, start=start, end=end)


class _ConversationContext(ContextAwareEnhancer):
    def enhance_using_context(
        self,
        text: str,
        raw_results: list[RecognizerResult],
        nlp_artifacts: NlpArtifacts,
        recognizers: list[EntityRecognizer],
        context: list[str] | None = None,
    ) -> list[RecognizerResult]:
        # What an operator's recognizer finds is not second-guessed.
        added = {recognizer.id for recognizer in recognizers if isinstance(recognizer, AddedRecognizer)}
        theirs = _entities(result for result in raw_results if result.recognition_metadata[_ID] in added)
        ours = _entities(result for result in raw_results if result.recognition_metadata[_ID] not in added)
        findings = read_as_answer(text, context or (), ours)
        findings = without_machine_text(text, findings)
        findings = complete_places(text, sort_namesakes(text, unless_explained(findings)))
        table = list(cells(text))
        findings = unless_about_nobody(text, within_cells(text, table, findings))
        findings = by_columns(text, table, findings)
        return _results([*theirs, *findings], _FROM_CONTEXT)


@cache
def _analyzer() -> AnalyzerEngine:
    recognizers: list[EntityRecognizer] = [
        *added_recognizers(os.environ.get("CAMP_RECOGNIZERS", "")),
        *(_RuleRecognizer(each, rules) for rules in (blocked_rules(), other_rules()) for each in rules.recognizers),
        _Finder("medical terms", lambda doc: find_medical(doc.text)),
        _Finder("listed names", lambda doc: find_listed(doc.text)),
        _Finder("tagger", guesses_in),
    ]
    if name := os.environ.get("CAMP_SPACY_MODEL", "").strip():
        second = SecondOpinion(name)
        recognizers.append(_Finder("second opinion", lambda doc: second.find(doc.text)))
    return AnalyzerEngine(
        registry=RecognizerRegistry(recognizers, supported_languages=[ANY_LANGUAGE]),
        nlp_engine=ForgetfulEngine(),
        supported_languages=[ANY_LANGUAGE],
        context_aware_enhancer=_ConversationContext(0, 0, 0, 0),
    )


def _results(findings: Iterable[Entity], name: str) -> list[RecognizerResult]:
    """`name` is for those that have none."""
    return [
        RecognizerResult(
            each.entity_type, each.start, each.end, each.score, recognition_metadata={_NAME: each.recognizer or name}
        )
        for each in pausable(findings)
    ]


def _entities(results: Iterable[RecognizerResult]) -> list[Entity]:
    return [
        Entity(each.entity_type, each.start, each.end, each.score, recognizer=each.recognition_metadata[_NAME])
        for each in pausable(results)
    ]

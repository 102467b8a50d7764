"""An operator's Presidio recognizer, run so that it fails closed and logs no word."""

import logging
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any

import regex  # type: ignore[import-untyped]
from presidio_analyzer import EntityRecognizer, PatternRecognizer, RecognizerResult
from presidio_analyzer.nlp_engine import NlpArtifacts

from engine.detection.errors import RecognizerFailed
from engine.detection.nlp import ANY_LANGUAGE
from engine.detection.patterns import CONTEXT_BOOST, CONTEXT_REACH
from engine.values.entities import ALWAYS_BLOCKED
from engine.values.normalise import normalise

logger = logging.getLogger(__name__)

SECONDS_ALLOWED = 10.0
# As in Presidio, a context word lifts the weakest match this far.
_LEAST_WITH_CONTEXT = 0.4
_QUESTION_TAIL = 400
_RANGE_OR_LETTER = re.compile(r"[^\0-\x7f]-[^\0-\x7f]|\\?([^\0-\x7f])")


class AddedRecognizer(EntityRecognizer):
    """It reads every message, whatever language it was written for."""

    name: str

    def __init__(self, inner: EntityRecognizer) -> None:
        context = [normalise(word).text.lower() for word in inner.context or ()]
        super().__init__(inner.supported_entities, inner.name, ANY_LANGUAGE, context=context)  # type: ignore[has-type]
        self._inner = inner
        if isinstance(inner, PatternRecognizer):
            for pattern in inner.patterns:  # type: ignore[has-type]
                pattern.compiled_regex = _Strict(pattern.regex, inner.global_regex_flags)
                pattern.compiled_with_flags = inner.global_regex_flags

    def load(self) -> None:
        """A recognizer loads as it is made."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts) -> list[RecognizerResult]:
        return self._guarded(text, lambda: self._inner.analyze(text, self.supported_entities, nlp_artifacts))

    def enhance_using_context(
        self,
        text: str,
        raw_recognizer_results: list[RecognizerResult],
        other_raw_recognizer_results: list[RecognizerResult],
        nlp_artifacts: NlpArtifacts,
        context: list[str] | None = None,
    ) -> list[RecognizerResult]:
        """In place of Presidio's own enhancer, which logs the words around a finding and takes quadratic time."""
        if not raw_recognizer_results:
            return []
        arguments = text, raw_recognizer_results, other_raw_recognizer_results, nlp_artifacts, context
        results = self._guarded(text, lambda: self._inner.enhance_using_context(*arguments))
        question = normalise(context[-1][-_QUESTION_TAIL:]).text if context else ""
        for result in results:
            nearby = f"{question}\n{text[max(0, result.start - CONTEXT_REACH) : result.end + CONTEXT_REACH]}".lower()
            if any(word in nearby for word in self.context):
                result.score = min(1.0, max(result.score + CONTEXT_BOOST, _LEAST_WITH_CONTEXT))
        return [result for result in results if result.score >= self._least_score(result.entity_type)]

    def _least_score(self, entity_type: str) -> float:
        thresholds = self._inner.score_thresholds
        # No policy's minimum confidence applies to these, so a weak pattern would block every number.
        usual = _LEAST_WITH_CONTEXT if entity_type in ALWAYS_BLOCKED else 0
        return thresholds.get(entity_type, thresholds.get("default", usual))

    def _guarded(self, text: str, find: Callable[[], list[RecognizerResult] | None]) -> list[RecognizerResult]:
        outcome: Future[list[RecognizerResult]] = Future()

        def run() -> None:
            try:
                outcome.set_result([self._checked(text, result) for result in find() or ()])
            except Exception as error:
                # Its own message may quote the text.
                outcome.set_exception(self._failure(f"raised {type(error).__name__}"))

        Thread(target=run, name="recognizer", daemon=True).start()
        with suppress(TimeoutError):
            return outcome.result(SECONDS_ALLOWED)
        raise self._failure(f"took more than {SECONDS_ALLOWED:g} seconds")

    def _failure(self, cause: str) -> RecognizerFailed:
        # The application's log leaves out an exception's message.
        logger.error("The recognizer %r %s.", self.name, cause)
        return RecognizerFailed(f"The recognizer {self.name!r} {cause}.")

    def _checked(self, text: str, result: RecognizerResult) -> RecognizerResult:
        if result.entity_type not in self.supported_entities or not 0 <= result.start < result.end <= len(text):
            raise _UndeclaredTypeOrBadOffsets
        source = {result.RECOGNIZER_NAME_KEY: self.name, result.RECOGNIZER_IDENTIFIER_KEY: self.id}
        start, end, score = int(result.start), int(result.end), float(result.score)
        return RecognizerResult(result.entity_type, start, end, score, recognition_metadata=source)


class _UndeclaredTypeOrBadOffsets(Exception):
    pass


class _PatternTimedOut(Exception):
    """Presidio would catch a TimeoutError, and go on without the pattern."""


class _Strict:
    """Stands in for a pattern's compiled expression."""

    def __init__(self, expression: str, flags: int | None) -> None:
        self._compiled = regex.compile(_RANGE_OR_LETTER.sub(_as_read, expression), flags or 0)

    def finditer(self, text: str, **_options: object) -> Iterator[Any]:
        try:
            yield from self._compiled.finditer(text, timeout=SECONDS_ALLOWED, concurrent=True)
        except TimeoutError:
            raise _PatternTimedOut from None


def _as_read(match: re.Match[str]) -> str:
    """The text has lost its accents, so the expression must too."""
    return re.escape(normalise(match[1]).text) if match[1] else match[0]

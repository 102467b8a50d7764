"""Stock Presidio's rules on one message at a time. It has no language model, since that would be a download."""

import logging
from functools import cache

from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import EmailRecognizer, SpacyRecognizer
from tldextract import TLDExtract

from engine.masking.spans import merged, splice
from engine.values.entities import Entity

_SUFFIXES = TLDExtract(cache_dir=None, suffix_list_urls=())


class _OfflineEmailRecognizer(EmailRecognizer):
    """The stock one downloads a list of suffixes. This uses the bundled list."""

    def validate_result(self, pattern_text: str) -> bool:
        return _SUFFIXES(pattern_text).fqdn != ""


def mask_by_stock_rules(text: str) -> str:
    found = (Entity(each.entity_type, each.start, each.end, each.score) for each in _analyzer().analyze(text, "en"))
    return splice(text, ((entity.start, entity.end, f"<{entity.entity_type}>") for entity in merged(found)))


def stock_recognizers() -> RecognizerRegistry:
    # It warns of each recognizer for another language.
    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    registry = RecognizerRegistry()
    registry.load_predefined_recognizers(["en"])
    others = [each for each in registry.recognizers if not isinstance(each, EmailRecognizer)]
    registry.recognizers = [*others, _OfflineEmailRecognizer()]
    return registry


@cache
def _analyzer() -> AnalyzerEngine:
    registry = stock_recognizers()
    registry.recognizers = [each for each in registry.recognizers if not isinstance(each, SpacyRecognizer)]
    return AnalyzerEngine(registry=registry, nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}]))

"""Stock Presidio's rules on one message at a time. It has no language model, since that would be a download."""

import logging
from functools import cache

from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import EmailRecognizer, SpacyRecognizer
from tldextract import TLDExtract

from engine.entities import Entity
from engine.masking.spans import merged, splice


class _OfflineEmailRecognizer(EmailRecognizer):
    """The stock one downloads a list of suffixes. This uses the bundled list."""

    def validate_result(self, pattern_text: str) -> bool:
        return TLDExtract(cache_dir=None, suffix_list_urls=())(pattern_text).fqdn != ""


def mask_by_stock_rules(text: str) -> str:
    found = (Entity(each.entity_type, each.start, each.end, each.score) for each in _analyzer().analyze(text, "en"))
    return splice(text, ((entity.start, entity.end, f"<{entity.entity_type}>") for entity in merged(found)))


@cache
def _analyzer() -> AnalyzerEngine:
    # It warns of each recognizer for another language.
    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    registry = RecognizerRegistry()
    registry.load_predefined_recognizers(["en"])
    rules = [each for each in registry.recognizers if not isinstance(each, EmailRecognizer | SpacyRecognizer)]
    registry.recognizers = [*rules, _OfflineEmailRecognizer()]
    return AnalyzerEngine(registry=registry, nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}]))

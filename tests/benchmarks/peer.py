"""Stock Presidio, with nothing downloaded."""

import logging
import os
from importlib.util import find_spec


def stock_presidio():
    """Its analyze function and a name for it. Without en_core_web_lg installed, that is its rules alone."""
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    if not find_spec("en_core_web_lg"):
        from engine.evaluation.baseline import mask_by_stock_rules

        return mask_by_stock_rules, "Presidio's rules alone (install en_core_web_lg for the whole of it)"
    from presidio_analyzer import AnalyzerEngine

    analyzer = AnalyzerEngine()
    return lambda text: analyzer.analyze(text, "en"), "stock Presidio with en_core_web_lg"

"""Stock Presidio, with nothing downloaded."""

from importlib.util import find_spec

from presidio_analyzer import AnalyzerEngine

from engine.evaluation.baseline import mask_by_stock_rules, stock_recognizers


def stock_presidio():
    """Its analyze function and a name for it. Without en_core_web_lg installed, that is its rules alone."""
    if not find_spec("en_core_web_lg"):
        return mask_by_stock_rules, "Presidio's rules alone (install en_core_web_lg for the whole of it)"
    analyzer = AnalyzerEngine(registry=stock_recognizers())
    return lambda text: analyzer.analyze(text, "en"), "stock Presidio with en_core_web_lg"

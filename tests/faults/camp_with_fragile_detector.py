"""The camp command, with a detector that raises on one word and quotes the text in its error."""

import runpy

from presidio_analyzer import AnalyzerEngine

analyze = AnalyzerEngine.analyze


def fragile(self, text, *arguments, **options):
    if "kaboom" in text:
        raise RuntimeError(text)
    return analyze(self, text, *arguments, **options)


AnalyzerEngine.analyze = fragile
runpy.run_module("manage", run_name="__main__")

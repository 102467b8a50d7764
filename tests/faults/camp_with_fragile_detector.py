"""Run the manage.py named first, with a detector that raises on one word and quotes the text in its error."""

import runpy
import sys

from presidio_analyzer import AnalyzerEngine

analyze = AnalyzerEngine.analyze


def fragile(self, text, *arguments, **options):
    if "kaboom" in text:
        raise RuntimeError(text)
    return analyze(self, text, *arguments, **options)


AnalyzerEngine.analyze = fragile
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")

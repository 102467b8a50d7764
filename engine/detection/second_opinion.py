"""An installed spaCy pipeline, named by CAMP_SPACY_MODEL. It can add findings, and never takes one away."""

import re
from threading import Lock

from engine.values.entities import Entity

_TYPES = {"PERSON": "PERSON", "PER": "PERSON", "GPE": "LOCATION", "LOC": "LOCATION", "ORG": "ORGANIZATION"}
_UNUSED = ["tagger", "parser", "attribute_ruler", "lemmatizer", "morphologizer"]
# Just above the usual minimum confidence, so that a policy can turn it off by raising that.
_SCORE = 0.45
# Such models take acronyms, codes and redactions for names.
_NOT_A_NAME = re.compile(r"[A-Z]{1,5}|.*[\d_\[\]{}@=\n].*|BLOCKED", re.DOTALL)


class ModelUnavailable(Exception):
    pass


class SecondOpinion:
    def __init__(self, name: str) -> None:
        import spacy

        try:
            self._pipeline = spacy.load(name, exclude=_UNUSED)
        except (OSError, ValueError, AttributeError):
            raise ModelUnavailable(
                f"CAMP_SPACY_MODEL names {name}, which is not an installed spaCy pipeline. Install it, or unset this."
            ) from None
        self._lock = Lock()

    def find(self, text: str) -> list[Entity]:
        # Outside a memory zone spaCy keeps every word it has seen. Zones cannot be shared between threads.
        with self._lock, self._pipeline.memory_zone():
            return [
                Entity(_TYPES[span.label_], span.start_char, span.end_char, _SCORE)
                for span in self._pipeline(text).ents
                if span.label_ in _TYPES and not _NOT_A_NAME.fullmatch(span.text)
            ]

"""Presidio's NLP engine: a multilingual spaCy pipeline, whose one component is the tagger."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import spacy
from presidio_analyzer.nlp_engine import NlpArtifacts, NlpEngine
from spacy.attrs import IS_ALPHA, IS_DIGIT, LOWER  # type: ignore[import-not-found]
from spacy.tokens import Doc
from spacy.vocab import Vocab

from engine.detection.tagger import TAGGER

# spaCy's code for text in any language. A message may mix several, so Presidio is never told of one.
ANY_LANGUAGE = "xx"

# Splitting at every change of character class opens up JSON, CSV, URLs and logs as well as prose.
_TOKEN = re.compile(r"([^\W\d_]{1,40}|\d{1,40}|\s+|\S)( ?)")
_ATTRIBUTES: dict[Any, Any] = {LOWER: str.lower, IS_ALPHA: str.isalpha, IS_DIGIT: str.isdigit}


class ForgetfulEngine(NlpEngine):
    """A vocabulary keeps every word that it has seen, so each text has its own, which goes with its document.

    Threads therefore share nothing but the components, and those must keep nothing of a document.
    """

    def __init__(self) -> None:
        self.pipeline = spacy.blank(ANY_LANGUAGE)
        self.pipeline.tokenizer = _tokenise
        self.pipeline.add_pipe(TAGGER)
        self.pipeline.max_length = sys.maxsize

    def load(self) -> None:
        """It comes loaded."""

    def is_loaded(self) -> bool:
        return True

    def process_text(self, text: str, language: str) -> NlpArtifacts:
        doc = self.pipeline(text)
        lemmas, offsets = [token.lower_ for token in doc], [token.idx for token in doc]
        return NlpArtifacts(list(doc.ents), doc, offsets, lemmas, self, language)

    def process_batch(
        self, texts: Iterable[str], language: str, batch_size: int = 1, n_process: int = 1, **kwargs: Any
    ) -> Iterator[tuple[str, NlpArtifacts]]:
        return ((text, self.process_text(text, language)) for text in texts)

    def is_stopword(self, word: str, language: str) -> bool:
        """None is: one language's stop word is another's label."""
        return False

    def is_punct(self, word: str, language: str) -> bool:
        return not word.isalnum()

    def get_supported_entities(self) -> list[str]:
        return sorted({label for labels in self.pipeline.pipe_labels.values() for label in labels})

    def get_supported_languages(self) -> list[str]:
        return [ANY_LANGUAGE]


def _tokenise(text: str) -> Doc:
    """The document's text is the given one exactly, so offsets hold."""
    tokens = _TOKEN.findall(text)
    words, spaces = [word for word, _ in tokens], [bool(space) for _, space in tokens]
    return Doc(Vocab(lex_attr_getters=_ATTRIBUTES), words=words, spaces=spaces)

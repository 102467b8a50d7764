"""How the engine reads and compares text, for callers who must read it the same way."""

from engine.detection.lexicon import is_ordinary_word
from engine.masking.phrases import Terms
from engine.masking.spans import gaps, merged, rewrite, splice
from engine.masking.tokens import TITLE, key_of, words_of
from engine.values.entities import Entity
from engine.values.normalise import normalise

__all__ = [
    "TITLE",
    "Entity",
    "Terms",
    "gaps",
    "is_ordinary_word",
    "key_of",
    "merged",
    "normalise",
    "rewrite",
    "splice",
    "words_of",
]

"""How the engine reads and compares text, for callers who must read it the same way."""

from engine.detection.lexicon import is_ordinary_word
from engine.masking.spans import gaps, merged
from engine.masking.tokens import TITLE, key_of, words_of
from engine.values.normalise import normalise

__all__ = ["TITLE", "gaps", "is_ordinary_word", "key_of", "merged", "normalise", "words_of"]

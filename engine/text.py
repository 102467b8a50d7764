"""How the engine reads and compares text, for callers who must read it the same way."""

import re

from engine.detection.lexicon import is_ordinary_word
from engine.detection.patterns import forget_expressions
from engine.detection.pictures import PICTURE_ENDS, as_picture, split_at_pictures, without_picture_marks
from engine.detection.recent import forget_findings
from engine.masking.phrases import Terms, terms_of
from engine.masking.spans import gaps, merged, rewrite, splice
from engine.masking.tokens import TITLE, key_of, words_of
from engine.values.entities import PICTURED_NUMBER, Entity
from engine.values.normalise import normalise

__all__ = [
    "PICTURED_NUMBER",
    "PICTURE_ENDS",
    "TITLE",
    "Entity",
    "Terms",
    "as_picture",
    "forget_cached_text",
    "gaps",
    "is_ordinary_word",
    "key_of",
    "merged",
    "normalise",
    "rewrite",
    "splice",
    "split_at_pictures",
    "without_picture_marks",
    "words_of",
]


def forget_cached_text() -> None:
    """Empty every cache in this process that may hold a policy's term, or an expression that spells out a value."""
    terms_of.cache_clear()
    forget_expressions()
    forget_findings()
    re.purge()

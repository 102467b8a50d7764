"""Find personal data in a text. Nothing is loaded until it is needed, and nothing is ever downloaded."""

import ctypes
import gc
import sys
from collections.abc import Callable, Sequence, Set
from functools import cache
from threading import Lock

from engine.detection.errors import BadRecognizer, RecognizerFailed
from engine.detection.overlaps import as_typed, resolve, unless_named_by
from engine.detection.patterns import Pattern, PatternError
from engine.detection.reading import read
from engine.detection.recent import unless_recent
from engine.detection.second_opinion import ModelUnavailable
from engine.detection.streaming import escaped_credentials, find_blocked, unsettled_from
from engine.values.entities import ALWAYS_BLOCKED, ENTITY_TYPES, Entity

__all__ = [
    "DEFAULT_MIN_CONFIDENCE",
    "BadRecognizer",
    "ModelUnavailable",
    "Pattern",
    "PatternError",
    "RecognizerFailed",
    "detect",
    "find_blocked",
    "load_detector",
    "unsettled_from",
]

DEFAULT_MIN_CONFIDENCE = 0.4

Analyze = Callable[[str, Sequence[str]], list[Entity]]

_loading = Lock()


def detect(
    text: str,
    *,
    previous: Sequence[str] = (),
    patterns: Sequence[Pattern] = (),
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    blocked: Set[str] = ALWAYS_BLOCKED,
) -> list[Entity]:
    """The values in `text`, in order and without overlaps, at their offsets as typed.

    `previous` is the last few messages, oldest first, so that a bare answer is read with its question.
    Where findings overlap, a `blocked` type wins. `min_confidence` never drops an always-blocked type.
    """
    analyze = _loaded()
    plain = read(text)
    findings = [*as_typed(plain, unless_recent(analyze, plain.text, previous)), *escaped_credentials(text)]

    def is_confident(found: Entity) -> bool:
        return found.score >= min_confidence or found.entity_type in ALWAYS_BLOCKED

    own = [found for pattern in patterns for found in pattern.find(text) if is_confident(found)]
    confident = list(filter(is_confident, findings))
    added = [found for found in confident if found.entity_type not in ENTITY_TYPES]
    return resolve(text, [*unless_named_by([*own, *added], confident), *own], blocked)


def load_detector() -> None:
    """Load the model, rules and word lists now, so that the first message does not wait for them."""
    _loaded()


def _loaded() -> Analyze:
    with _loading:
        return _load()


@cache
def _load() -> Analyze:
    # Loading makes a million objects and no garbage, so collecting meanwhile would only cost time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        from engine.detection.analyzer import analyze

        analyze("Dr. Ada Byron of 1 Mill Garth, Leeds has asthma, and works at Norvale Books on +44 113 496 0000.", ())
    finally:
        if was_collecting:
            gc.enable()
    _release_freed_memory()
    return analyze


def _release_freed_memory() -> None:
    """glibc keeps what reading the model's files took, and Python's small objects cannot use it again."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

"""CAMP's method, in plain Python: guard a whole conversation, not one message at a time."""

from engine.masker import CAMPMasker
from engine.session import CAMPSession

__all__ = ["CAMPMasker", "CAMPSession"]

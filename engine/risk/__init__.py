"""What a session has given away so far, and how much that adds up to."""

from engine.risk.score import Band, band_of

__all__ = ["Band", "band_of"]

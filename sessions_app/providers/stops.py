"""Ending a reply at a stop sequence, for a model that cannot do so itself."""

from collections.abc import Sequence


class StopFilter:
    def __init__(self, sequences: Sequence[str]) -> None:
        self._sequences = sequences
        self._longest = max(map(len, sequences), default=1)
        self.held = ""
        self.reached = False

    def feed(self, piece: str) -> str:
        """The part that is known by now to come before any stop sequence."""
        if self.reached:
            return ""
        text = self.held + piece
        if found := [text.index(sequence) for sequence in self._sequences if sequence in text]:
            self.held, self.reached = "", True
            return text[: min(found)]
        safe = max(len(text) - self._longest + 1, 0)
        self.held = text[safe:]
        return text[:safe]

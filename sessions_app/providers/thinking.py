"""Leaving out the reasoning that some models write before their reply, between <think> and </think>."""

_OPENING, _CLOSING = "<think>", "</think>"


class ThinkingFilter:
    """Only reasoning that opens the reply is dropped. Further on, the same tags are the reply's own text."""

    def __init__(self) -> None:
        self._held = ""
        self._thinking = self._has_thought = self._replying = False

    def feed(self, piece: str) -> str:
        """The part that is known by now to be the reply. A tag may be split between pieces."""
        self._held += piece
        while not self._replying:
            if self._thinking:
                _, closed, rest = self._held.partition(_CLOSING)
                if not closed:
                    self._held = self._held[-len(_CLOSING) :]
                    return ""
                self._held, self._thinking = rest, False
            elif (start := self._held.lstrip()).startswith(_OPENING):
                self._held, self._thinking, self._has_thought = start, True, True
            elif _OPENING.startswith(start):
                return ""
            else:
                self._held, self._replying = start if self._has_thought else self._held, True
        return self.rest()

    def rest(self) -> str:
        """What was held back in case it began a tag."""
        if self._thinking:
            return ""
        held, self._held = self._held, ""
        return held

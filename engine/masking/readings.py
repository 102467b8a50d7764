"""Remembering where the values stand in a text that the caller keeps, without keeping any of the text."""

import json
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from engine.masking.spans import splice
from engine.masking.state import SessionState
from engine.values.messages import Span, read_spans, stored_spans

_CODE = "CARD_SECURITY_CODE"


class Readings:
    """`place` tells apart the same words in different roles. Spans are in the text as it was typed."""

    def __init__(self, state: SessionState) -> None:
        self._state = state

    def get(self, place: str, text: str) -> tuple[Span, ...] | None:
        readings = self._state.readings
        if (stored := readings.get(self._key(place, text))) is not None:
            return read_spans(stored)
        for codes in readings.get(self._shelf(place, text), ()):
            if (stored := readings.get(self._key(place, text, codes))) is not None:
                return read_spans(stored)
        return None

    def keep(self, place: str, text: str, spans: Sequence[Span]) -> None:
        readings = dict(self._state.readings)
        # A hash of a text with a security code in it would give the code away to a few guesses. So the code is left
        # out, and its position is filed under the text's length.
        if codes := [[span.start, span.end] for span in spans if span.entity_type == _CODE]:
            readings.pop(self._key(place, text), None)
            shelf = self._shelf(place, text)
            readings[shelf] = [codes, *(other for other in readings.get(shelf, ()) if other != codes)]
        readings[self._key(place, text, codes)] = stored_spans(spans)
        self._state.readings = readings

    def _key(self, place: str, text: str, codes: Iterable[Sequence[int]] = ()) -> str:
        cuts = [(start, end, "") for start, end in codes]
        # Many callers trim a reply before they send it back.
        return self.digest(place, splice(text, cuts).rstrip(), cuts)

    def _shelf(self, place: str, text: str) -> str:
        return self.digest(place, len(text))

    def digest(self, *content: object) -> str:
        return blake2b(json.dumps(content).encode(), key=self._state.secret.encode(), digest_size=16).hexdigest()

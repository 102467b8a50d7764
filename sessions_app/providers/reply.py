"""Reading a streamed answer: its text, and whether it really finished.

An SDK's own reader takes a cut stream or an HTML page for a whole reply, and closes the connection after each one.
"""

import asyncio
import codecs
import json
from abc import ABC, abstractmethod
from typing import Any

import httpx2

from sessions_app.providers.base import Emit
from sessions_app.providers.errors import ProviderError

MAX_REPLY_CHARACTERS = 100_000
# Reading on after the finish reason frees the connection for the next request, but is not worth a long wait.
_DRAIN_SECONDS = 0.5


class Reply(ABC):
    # Finish reasons that mean the reply is whole, and the error codes of others. An unknown one leaves a doubt.
    good_finishes: set[str]
    bad_finishes: dict[str, str]
    broken_connection: tuple[type[Exception], ...]

    def __init__(self, emit: Emit) -> None:
        self._finished = False
        self._emit = emit
        self._room = MAX_REPLY_CHARACTERS
        # JSON can carry half of a surrogate pair, which could be neither stored nor shown.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    async def read(self, response: httpx2.Response, timeout: float) -> None:
        """Raises TimeoutError after `timeout` seconds without an event. Keep-alives do not count."""
        clock = asyncio.get_running_loop().time
        try:
            async with asyncio.timeout(timeout) as silence:
                async for event in httpx2.EventSource(response):
                    if self._parse(event.data):
                        silence.reschedule(clock() + (_DRAIN_SECONDS if self._finished else timeout))
        except httpx2.SSEError:
            raise ProviderError("bad_response") from None
        except self.broken_connection:
            pass  # Whether the reply was whole is decided below.
        except TimeoutError:
            if not self._finished:
                raise
        if not self._finished:
            raise ProviderError("cut")

    @abstractmethod
    def _take(self, event: Any) -> bool:
        """Pass the event's text to `_add` and its finish reason to `_finish`. False for a mere keep-alive."""

    def _parse(self, data: str) -> bool:
        try:
            return data.strip() not in {"", "[DONE]"} and self._take(json.loads(data))
        except (ValueError, AttributeError, LookupError, TypeError):
            raise ProviderError("bad_response") from None

    def _add(self, text: str) -> None:
        text = self._decoder.decode(text.encode("utf-16-le", "surrogatepass"))
        if kept := text[: self._room]:
            self._emit(kept)
        self._room -= len(text)
        if self._room < 0:
            raise ProviderError("length")

    def _finish(self, reason: str | None) -> None:
        if not reason:
            return
        if reason.lower() not in self.good_finishes:
            raise ProviderError(self.bad_finishes.get(reason.lower(), "unfinished"))
        self._finished = True

"""Reading a streamed answer: its text, and whether it really finished.

An SDK's own reader takes a cut stream or an HTML page for a whole reply, and closes the connection after each one.
"""

import asyncio
import codecs
import json
import secrets
from abc import ABC, abstractmethod
from typing import Any

import httpx2

from sessions_app.providers.errors import ProviderError
from sessions_app.providers.pieces import Emit, Ending, Pause, ToolCallPiece

MAX_REPLY_CHARACTERS = 100_000
# Reading on after the finish reason frees the connection for the next request, but is not worth a long wait.
_DRAIN_SECONDS = 0.5
# An event that was awaited this long shows that the reader has caught up with the server.
_CAUGHT_UP_SECONDS = 0.005
_MOST_CALLS = 128
_TOOL_FINISHES = {"tool_calls", "tool_use"}
# The reply is not whole, but the stream goes on to give its usage.
_EARLY_FINISHES = {"length", "content_filter"}


class Reply(ABC):
    # Finish reasons that mean the reply is whole, and the error codes of others. An unknown one leaves a doubt.
    good_finishes: set[str]
    bad_finishes: dict[str, str]
    broken_connection: tuple[type[Exception], ...]

    def __init__(self, emit: Emit) -> None:
        self._finished = ""
        self._tokens: dict[str, int] = {}
        # The number of each tool call, by whatever the server tells them apart with.
        self._calls: dict[object, int] = {}
        self._emit = emit
        self._room = MAX_REPLY_CHARACTERS
        # JSON can carry half of a surrogate pair, which could be neither stored nor shown.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    async def read(self, response: httpx2.Response, timeout: float, pause: Pause | None = None) -> None:
        """Raises TimeoutError after `timeout` seconds without an event. Keep-alives do not count."""
        clock = asyncio.get_running_loop().time
        asked_at, has_rested = clock(), False
        try:
            async with asyncio.timeout(timeout) as silence:
                async for event in httpx2.EventSource(response):
                    has_caught_up = clock() - asked_at >= _CAUGHT_UP_SECONDS and not has_rested
                    if self._parse(event.data):
                        silence.reschedule(clock() + (_DRAIN_SECONDS if self._finished else timeout))
                    # Waking for an event costs more than reading it, so the next ones are left to gather in the socket.
                    rest = min(pause(), timeout / 2) if pause and has_caught_up and not self._finished else 0
                    if has_rested := rest > 0:
                        await asyncio.sleep(rest)
                    asked_at = clock()
        except httpx2.SSEError:
            raise ProviderError("bad_response") from None
        except self.broken_connection:
            pass  # Whether the reply was whole is decided below.
        except TimeoutError:
            if not self._finished:
                raise
        if not self._finished:
            raise ProviderError("cut")
        self._emit(Ending(self._finished, **self._tokens))
        if self._finished in _EARLY_FINISHES:
            raise ProviderError(self._finished)

    @abstractmethod
    def _take(self, event: Any) -> bool:
        """Pass the event's text to `_add` and its finish reason to `_finish`. False for a mere keep-alive."""

    def _parse(self, data: str) -> bool:
        try:
            return data.strip() not in {"", "[DONE]"} and self._take(json.loads(data))
        except (ValueError, AttributeError, LookupError, TypeError):
            raise ProviderError("bad_response") from None

    def _add(self, text: str) -> None:
        if kept := self._within_limit(text):
            self._emit(kept)
        if self._room < 0:
            raise ProviderError("length")

    def _add_to_call(self, key: object, arguments: str, call_id: str | None = None, name: str | None = None) -> None:
        kept = self._within_limit(arguments)
        if key not in self._calls:
            call_id = call_id or f"call_{secrets.token_hex(12)}"
            if not name or not (name + call_id).isprintable() or len(name + call_id) > 1024:
                raise ProviderError("bad_response")
            self._calls[key] = len(self._calls)
            self._emit(ToolCallPiece(self._calls[key], call_id, name, kept))
        elif kept:
            self._emit(ToolCallPiece(self._calls[key], arguments=kept))
        if self._room < 0 or len(self._calls) > _MOST_CALLS:
            raise ProviderError("length")

    def _within_limit(self, text: str) -> str:
        text = self._decoder.decode(text.encode("utf-16-le", "surrogatepass"))
        kept = text[: self._room]
        self._room -= len(text)
        return kept

    def _count(self, **tokens: object) -> None:
        """A count that makes no sense is left out, and costs nobody a reply."""
        self._tokens |= {name: count for name, count in tokens.items() if type(count) is int and 0 <= count < 2**31}

    def _finish(self, reason: str | None) -> None:
        if not reason:
            return
        reason = reason.lower()
        if reason in self.good_finishes or (self._calls and reason in _TOOL_FINISHES):
            self._finished = self._finished or ("tool_calls" if self._calls else "stop")
        elif (code := self.bad_finishes.get(reason, "unfinished")) in _EARLY_FINISHES:
            self._finished = code
        else:
            raise ProviderError(code)

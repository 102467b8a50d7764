"""Reading an OpenAI-compatible answer: its text, and whether it really finished.

The SDK's own reader takes a cut stream or an HTML page for a whole reply, and closes the connection after each one.
"""

import asyncio
import codecs
import json
import re

import httpx2

from sessions_app.providers.base import Emit
from sessions_app.providers.errors import ProviderError

MAX_REPLY_CHARACTERS = 100_000
# Reading on after the finish reason frees the connection for the next request, but is not worth a long wait.
_DRAIN_SECONDS = 0.5
_BAD_FINISHES = {"length": "length", "content_filter": "content_filter", "error": "server_error", "abort": "cut"}
_STATUSES = {
    401: "bad_key",
    402: "quota",
    403: "bad_key",
    404: "unknown_model",
    405: "bad_response",
    408: "timeout",
    413: "context_full",
    429: "rate_limited",
    504: "timeout",
}
# Servers agree on no codes for these, so they are known by their wording.
_WORDINGS = {
    "quota": re.compile(r"insufficient_quota|billing_hard_limit"),
    "rate_limited": re.compile(r"rate_limit"),
    "context_full": re.compile(r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long"),
    "content_filter": re.compile(r"content_filter|content_policy"),
    "unknown_model": re.compile(r"model_not_found|invalid model"),
}


def refusal(status: int, body: object) -> ProviderError:
    text = str(body).lower()
    worded = next((code for code, wording in _WORDINGS.items() if wording.search(text)), None)
    if 300 <= status < 400:
        return ProviderError("redirect")
    if status in _STATUSES and worded not in {"quota", "unknown_model"}:
        return ProviderError(_STATUSES[status])
    return ProviderError(worded or ("rejected" if 400 <= status < 500 else "server_error"))


async def read_reply(response: httpx2.Response, emit: Emit, timeout: float) -> None:
    """Raises TimeoutError after `timeout` seconds without an event. Keep-alive comments do not count."""
    reply = _Reply(emit)
    clock = asyncio.get_running_loop().time
    try:
        async with asyncio.timeout(timeout) as silence:
            async for event in httpx2.EventSource(response):
                if event.data.strip() not in {"", "[DONE]"}:
                    reply.take(event.data)
                    silence.reschedule(clock() + (_DRAIN_SECONDS if reply.finished else timeout))
    except httpx2.SSEError:
        raise ProviderError("bad_response") from None
    except httpx2.RequestError:
        pass  # Whether the reply was whole is decided below.
    except TimeoutError:
        if not reply.finished:
            raise
    if not reply.finished:
        raise ProviderError("cut")


class _Reply:
    def __init__(self, emit: Emit) -> None:
        self.finished = False
        self._emit = emit
        self._room = MAX_REPLY_CHARACTERS
        # JSON can carry half of a surrogate pair, which could be neither stored nor shown.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    def take(self, data: str) -> None:
        try:
            chunk = json.loads(data)
            if chunk.get("error") or chunk.get("object") == "error":
                raise refusal(200, chunk)
            # Azure sends chunks with no choices, and choices with no delta.
            choice = (chunk.get("choices") or [{}])[0]
            delta = choice.get("delta") or {}
            self._add(delta.get("content") or delta.get("refusal") or "")
            self._finish(choice.get("finish_reason"))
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
        if reason in _BAD_FINISHES:
            raise ProviderError(_BAD_FINISHES[reason])
        self.finished = self.finished or bool(reason)

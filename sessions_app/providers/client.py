"""One chat request through an official SDK, without the SDK's retries, redirects and ambient settings."""

import asyncio
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

import httpx2

from sessions_app.providers.config import ProviderConfig
from sessions_app.providers.departure import Departure, watch
from sessions_app.providers.errors import ProviderError
from sessions_app.providers.pieces import Chat, Emit
from sessions_app.providers.refusals import refusal
from sessions_app.providers.reply import Reply

_TIMEOUTS_PER_REPLY = 5
_KEEP_ALIVE_SECONDS = 30


class ChatClient(ABC):
    reply_type: type[Reply]

    def __init__(self, config: ProviderConfig) -> None:
        self._config = config

    async def reply(self, chat: Chat, emit: Emit) -> None:
        timeout = self._config.timeout
        departure = Departure()
        failures: tuple[type[Exception], ...] = (TimeoutError, *self.reply_type.broken_connection)
        try:
            async with asyncio.timeout(timeout * _TIMEOUTS_PER_REPLY):
                async with asyncio.timeout(timeout):
                    response = await self._post(chat)
                try:
                    await self.reply_type(emit).read(response, timeout, chat.pause)
                finally:
                    await response.aclose()
        except failures as error:
            if departure.never_connected:
                raise ProviderError("unreachable", nothing_sent=True) from None
            raise ProviderError("timeout" if isinstance(error, TimeoutError) else "cut") from None

    def _refusal(self, status: int, body: object, settings: Iterable[str] = ()) -> ProviderError:
        # Asking again here would make a request that has no row in the ledger.
        if status in {400, 422} and self._adjust_to(str(body)):
            return ProviderError("adjusted")
        error = refusal(status, body)
        named = ", ".join(f"`{name}`" for name in settings if re.search(rf"\b{re.escape(name)}\b", str(body)))
        if named and error.code == "rejected":
            return ProviderError("rejected", f"The provider rejected the request, and its answer mentions {named}.")
        return error

    @abstractmethod
    def _adjust_to(self, complaint: str) -> bool:
        """Whether the complaint is about an option, which later requests will then change."""

    @abstractmethod
    async def _post(self, chat: Chat) -> httpx2.Response:
        """The response with its body unread, or a ProviderError if it is not a success."""


def http_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        follow_redirects=False,
        event_hooks={"request": [watch]},
        limits=httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
        # A prompt for a model on this machine must not leave it through HTTP_PROXY.
        mounts=dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"]),
    )


def plain_headers(user_agent: str) -> dict[str, str]:
    """In place of what an SDK gathers from its variables and about this machine."""
    return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": user_agent}


def quieten(sdk: str) -> None:
    """Below WARNING these log addresses, headers and bodies. Call it after the SDK's import, which sets levels."""
    for name in (sdk, "httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.WARNING)

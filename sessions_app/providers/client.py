"""One chat request through an official SDK, without the SDK's retries, redirects and ambient settings."""

import asyncio
import logging
from abc import ABC, abstractmethod

import httpx2

from sessions_app.providers.base import Chat, Emit
from sessions_app.providers.config import ProviderConfig
from sessions_app.providers.errors import ProviderError
from sessions_app.providers.reply import Reply

_TIMEOUTS_PER_REPLY = 5
_KEEP_ALIVE_SECONDS = 30


class ChatClient(ABC):
    reply_type: type[Reply]

    def __init__(self, config: ProviderConfig) -> None:
        self._config = config

    async def reply(self, chat: Chat, emit: Emit) -> None:
        timeout = self._config.timeout
        try:
            async with asyncio.timeout(timeout * _TIMEOUTS_PER_REPLY):
                async with asyncio.timeout(timeout):
                    response = await self._post(chat)
                try:
                    await self.reply_type(emit).read(response, timeout)
                finally:
                    await response.aclose()
        except TimeoutError:
            raise ProviderError("timeout") from None
        except httpx2.RequestError:
            raise ProviderError("cut") from None

    @abstractmethod
    async def _post(self, chat: Chat) -> httpx2.Response:
        """The response with its body unread, or a ProviderError if it is not a success."""


def http_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        follow_redirects=False,
        limits=httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
        # A prompt for a model on this machine must not leave it through HTTP_PROXY.
        mounts=dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"]),
    )


def plain_headers(user_agent: str) -> dict[str, str]:
    """In place of what an SDK gathers from its variables and about this machine."""
    return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": user_agent}


def connection_failure(error: Exception) -> ProviderError:
    connected = isinstance(error.__cause__, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError)
    return ProviderError("cut" if connected else "unreachable")


def quieten(sdk: str) -> None:
    """Below WARNING these log addresses, headers and bodies. Call it after the SDK's import, which sets levels."""
    for name in (sdk, "httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.WARNING)

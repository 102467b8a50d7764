"""A model behind an HTTP endpoint."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from sessions_app.providers import anthropic_request
from sessions_app.providers.base import Chat, Emit, Provider
from sessions_app.providers.config import ANTHROPIC_URL, OLLAMA_PORT, OPENAI_URL, Kind, ProviderConfig

if TYPE_CHECKING:
    from sessions_app.providers.client import ChatClient

_CONTEXT_TOKENS = 128_000
# Other servers refuse a prompt that is too long. Ollama cuts it, so assume its smallest default.
_OLLAMA_CONTEXT_TOKENS = 4096

_lock = threading.Lock()


class RemoteProvider(Provider):
    def __init__(self, config: ProviderConfig) -> None:
        url = urlsplit(config.base_url or (ANTHROPIC_URL if config.kind == Kind.ANTHROPIC else OPENAI_URL))
        assumed_context = _OLLAMA_CONTEXT_TOKENS if url.port == OLLAMA_PORT else _CONTEXT_TOKENS
        super().__init__(config.name or url.hostname or "", config.model, config.context_tokens or assumed_context)
        self._config = config
        self._client: ChatClient | None = None

    def prepare(self) -> None:
        self._client_maker()

    def _why_not(self, chat: Chat) -> str | None:
        # What an OpenAI-compatible server can do is known only from its answer.
        return anthropic_request.why_not(chat) if self._config.kind == Kind.ANTHROPIC else None

    def _begin(self, chat: Chat, emit: Emit) -> Future[None]:
        with _lock:
            loop = _event_loop(os.getpid())
        return asyncio.run_coroutine_threadsafe(self._reply(chat, emit), loop)

    async def _reply(self, chat: Chat, emit: Emit) -> None:
        self._client = self._client or self._client_maker()()
        await self._client.reply(chat, emit)

    def _client_maker(self) -> Callable[[], "ChatClient"]:
        # The SDKs are slow to import, and most commands never need one.
        if self._config.kind == Kind.ANTHROPIC:
            from sessions_app.providers.anthropic_client import AnthropicClient

            return partial(AnthropicClient, self._config, self._context_tokens)
        from sessions_app.providers.openai_client import OpenAIClient

        return partial(OpenAIClient, self._config)


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """Requests are tasks on one loop per process: unlike a blocked read, a task can be cancelled at any stage."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="provider-requests", daemon=True).start()
    return loop

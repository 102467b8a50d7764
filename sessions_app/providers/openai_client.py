"""One chat request through the official SDK, without the SDK's retries, redirects and ambient settings."""

import asyncio
import logging
from urllib.parse import parse_qsl, quote, urlsplit

import httpx2
import openai

from sessions_app.providers.base import Chat, Emit
from sessions_app.providers.config import OPENAI_URL, Kind, ProviderConfig
from sessions_app.providers.errors import ProviderError
from sessions_app.providers.openai_reply import read_reply, refusal

_AZURE_API_VERSION = "2024-10-21"
_TIMEOUTS_PER_REPLY = 5
_KEEP_ALIVE_SECONDS = 30

# Below WARNING these log addresses, headers and, in some versions, bodies. OPENAI_LOG was applied on import.
for _name in ("openai", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.WARNING)


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leaves out what the SDK gathers from OPENAI_ variables and about this machine."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class ChatClient:
    def __init__(self, config: ProviderConfig) -> None:
        self._config = config
        base_url, query = _address(config)
        self._headers = _credentials(config, base_url)
        http_client = httpx2.AsyncClient(
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
            # A prompt for a model on this machine must not leave it through HTTP_PROXY.
            mounts=dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"]),
        )
        # The SDK insists on a key, and would otherwise take OPENAI_API_KEY. `_credentials` decides what is sent.
        self._sdk = _Sdk(
            api_key="unused",
            base_url=base_url,
            default_query=query,
            max_retries=0,
            timeout=None,
            http_client=http_client,
        )

    async def reply(self, chat: Chat, emit: Emit) -> None:
        timeout = self._config.timeout
        try:
            async with asyncio.timeout(timeout * _TIMEOUTS_PER_REPLY):
                async with asyncio.timeout(timeout):
                    response = await self._post(chat)
                try:
                    await read_reply(response, emit, timeout)
                finally:
                    await response.aclose()
        except TimeoutError:
            raise ProviderError("timeout") from None

    async def _post(self, chat: Chat) -> httpx2.Response:
        # Some models refuse `max_tokens` or `temperature`, so neither is sent.
        body = {"model": self._config.model, "messages": chat, "stream": True}
        try:
            # `chat.completions.create` would check every message against its type hints, on every turn.
            response = await self._sdk.post(
                "/chat/completions", cast_to=httpx2.Response, body=body, options={"headers": self._headers}, stream=True
            )
        except openai.APIStatusError as error:
            raise refusal(error.status_code, error.body) from None
        except openai.APIConnectionError as error:
            connected = isinstance(error.__cause__, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError)
            raise ProviderError("cut" if connected else "unreachable") from None
        except httpx2.RequestError:
            raise ProviderError("cut") from None
        return response


def _address(config: ProviderConfig) -> tuple[str, dict[str, str]]:
    """The base URL and query, from an address as it is pasted: a host, a base, or the whole endpoint."""
    url = urlsplit(config.base_url or OPENAI_URL)
    query = dict(parse_qsl(url.query))
    whole_endpoint = url.path.rstrip("/").endswith("/chat/completions")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    if config.kind == Kind.AZURE:
        if "/deployments/" in path:
            query.setdefault("api-version", _AZURE_API_VERSION)
        elif not whole_endpoint and not path.endswith("/v1"):
            route = f"deployments/{quote(config.model, safe='')}" if "api-version" in query else "v1"
            path = f"{path.removesuffix('/openai')}/openai/{route}"
    elif not path and not whole_endpoint:
        path = "/v1"
    return f"{url.scheme}://{url.netloc}{path}", query


def _credentials(config: ProviderConfig, base_url: str) -> dict[str, str | openai.Omit]:
    if not config.api_key:
        return {"Authorization": openai.omit}
    if config.kind == Kind.AZURE and not base_url.endswith("/v1"):
        return {"Authorization": openai.omit, "api-key": config.api_key}
    return {"Authorization": f"Bearer {config.api_key}"}

"""OpenAI's chat completions, as OpenAI, Azure and compatible servers offer them."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import httpx2
import openai

from sessions_app.providers.client import ChatClient, http_client, plain_headers, quieten
from sessions_app.providers.config import OLLAMA_PORT, OPENAI_URL, Kind, ProviderConfig
from sessions_app.providers.pieces import Chat, Emit
from sessions_app.providers.refusals import refusal
from sessions_app.providers.reply import Reply
from sessions_app.providers.thinking import ThinkingFilter

_AZURE_API_VERSION = "2024-10-21"
_FIRST_AZURE_VERSION_WITH_USAGE = "2024-09"
# CAMP's own options. Any address may be a gateway to OpenAI, so each is sent until the server refuses it.
_OPTIONS = {"store": False, "stream_options": {"include_usage": True}}
# Servers that do not know this name of the limit on a reply know `max_tokens`.
_LIMIT = "max_completion_tokens"
_UNKNOWN_TO = {"generativelanguage.googleapis.com": {"store"}, "api.mistral.ai": {*_OPTIONS, _LIMIT}}
_REFUSES = (
    r"(unknown|unrecognized|unsupported) (name|field|parameter|request arguments? supplied)\W+(\w+, )*{0}\b"
    r"|\b{0}\W+(is )?(unsupported|not supported|not allowed)|'body', '{0}'"
)

quieten("openai")


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {**plain_headers(self.user_agent)}


class _Reply(Reply):
    good_finishes = {"stop", "eos", "eos_token", "stop_sequence", "end_turn"}
    bad_finishes = {
        "length": "length",
        "model_length": "length",
        "max_tokens": "length",
        "content_filter": "content_filter",
        "error": "server_error",
        "abort": "cut",
    }
    broken_connection = (httpx2.RequestError, openai.APIConnectionError)

    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._thinking = ThinkingFilter()
        self._call_ids: dict[object, str] = {}

    def _take(self, event: Any) -> bool:
        if event.get("error") or event.get("object") == "error":
            raise refusal(200, event)
        # Azure sends chunks with no choices, and choices with no delta.
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self._add(self._thinking.feed(_text_of(delta.get("content") or delta.get("refusal") or "")))
        for call in delta.get("tool_calls") or ():
            self._take_call(call)
        if isinstance(usage := event.get("usage"), dict):
            self._count(prompt_tokens=usage.get("prompt_tokens"), completion_tokens=usage.get("completion_tokens"))
        if reason := choice.get("finish_reason"):
            self._add(self._thinking.rest())
            self._finish(reason)
        return True

    def _take_call(self, call: Any) -> None:
        index, function = call.get("index"), call.get("function") or {}
        # Some servers give every call the same index, or none, and some give the arguments as an object.
        if call.get("id") and function.get("name"):
            self._call_ids[index] = call["id"]
        arguments = function.get("arguments")
        fragment = json.dumps(arguments, ensure_ascii=False) if isinstance(arguments, dict) else arguments or ""
        self._add_to_call((index, self._call_ids.get(index)), fragment, call.get("id"), function.get("name"))


def _text_of(content: Any) -> str:
    """Content is text, or a list of parts, among which reasoning and pictures are not the reply."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    kind = content.get("type", "text")
    return _text_of(content[kind] or "") if kind in {"text", "refusal"} else ""


class OpenAIClient(ChatClient):
    reply_type = _Reply

    def __init__(self, config: ProviderConfig) -> None:
        super().__init__(config)
        base_url, query = _address(config)
        self._headers = _credentials(config, base_url)
        url = urlsplit(base_url)
        self._unknown = set(_UNKNOWN_TO.get(url.hostname or "", ()))
        if url.port == OLLAMA_PORT:
            self._unknown.add(_LIMIT)
        if query.get("api-version", _AZURE_API_VERSION) < _FIRST_AZURE_VERSION_WITH_USAGE:
            self._unknown |= {"stream_options", _LIMIT}
        # The SDK insists on a key, and would otherwise take OPENAI_API_KEY. `_credentials` decides what is sent.
        self._sdk = _Sdk(
            api_key="unused",
            base_url=base_url,
            default_query=query,
            max_retries=0,
            timeout=None,
            http_client=http_client(),
        )

    def _adjust_to(self, complaint: str) -> bool:
        refused = {name for name in (*_OPTIONS, _LIMIT) if re.search(_REFUSES.format(name), complaint, re.IGNORECASE)}
        self._unknown |= refused
        return bool(refused)

    async def _post(self, chat: Chat) -> httpx2.Response:
        # Some models refuse `max_tokens` or `temperature`, so neither is sent unless the caller asks.
        settings = dict(chat.settings)
        if _LIMIT in settings and _LIMIT in self._unknown:
            settings["max_tokens"] = settings.pop(_LIMIT)
        options = {name: value for name, value in _OPTIONS.items() if name not in self._unknown}
        body = {**settings, "model": self._config.model, "messages": chat, "stream": True, **options}
        try:
            # `chat.completions.create` would check every message against its type hints, on every turn.
            return await self._sdk.post(
                "/chat/completions", cast_to=httpx2.Response, body=body, options={"headers": self._headers}, stream=True
            )
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, error.body, settings) from None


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

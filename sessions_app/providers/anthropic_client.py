"""Anthropic's Messages API."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import anthropic
import httpx2

from sessions_app.providers.anthropic_request import conversation, options
from sessions_app.providers.budget import longest_reply
from sessions_app.providers.client import ChatClient, http_client, plain_headers, quieten
from sessions_app.providers.config import ANTHROPIC_URL, ProviderConfig
from sessions_app.providers.pieces import Chat, Emit, reply_limit, texts_of
from sessions_app.providers.refusals import refusal
from sessions_app.providers.reply import Reply

# An error inside a 200 has a type but no status of its own.
_ERROR_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "timeout_error": 504,
}
# The API needs a limit. This is about as much as CAMP keeps of a reply, and a model that allows less says so.
_MAX_TOKENS = 32_000
_MODELS_LIMIT = re.compile(r"max_tokens: \d+ > ([1-9]\d{2,5}), which is the maximum")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

quieten("anthropic")


class _Sdk(anthropic.AsyncAnthropic):
    @property
    def default_headers(self) -> dict[str, str | anthropic.Omit]:
        return {**plain_headers(self.user_agent), "anthropic-version": super().default_headers["anthropic-version"]}


class _Reply(Reply):
    good_finishes = {"end_turn", "stop_sequence"}
    bad_finishes = {
        "max_tokens": "length",
        "model_context_window_exceeded": "length",
        "refusal": "content_filter",
        "pause_turn": "cut",
    }
    broken_connection = (httpx2.RequestError, anthropic.APIConnectionError)

    def __init__(self, emit: Emit) -> None:
        super().__init__(emit)
        self._usage: dict[str, int] = {}
        # By block, the input that a call opened with. It counts only if no fragment follows.
        self._inputs: dict[int, object] = {}

    def _take(self, event: Any) -> bool:
        match event["type"]:
            case "ping":
                return False
            case "error":
                raise refusal(_ERROR_STATUSES.get(event["error"].get("type"), 500), event)
            case "content_block_start" if event["content_block"]["type"] == "text":
                self._add(event["content_block"]["text"])
            case "content_block_delta" if event["delta"]["type"] == "text_delta":
                self._add(event["delta"]["text"])
            case "content_block_start" if (block := event["content_block"])["type"] == "tool_use":
                self._inputs[event["index"]] = block.get("input") or {}
                self._add_to_call(event["index"], "", block["id"], block["name"])
            case "content_block_delta" if event["index"] in self._calls and event["delta"].get("partial_json"):
                self._inputs.pop(event["index"], None)
                self._add_to_call(event["index"], event["delta"]["partial_json"])
            case "content_block_stop" if event["index"] in self._inputs:
                self._add_to_call(event["index"], json.dumps(self._inputs.pop(event["index"]), ensure_ascii=False))
            case "message_start":
                self._take_usage(event["message"].get("usage") or {})
            case "message_delta":
                self._take_usage(event.get("usage") or {})
                self._finish(event["delta"].get("stop_reason"))
        return True

    def _take_usage(self, usage: dict[str, Any]) -> None:
        """Counts are running totals. Cached input is counted apart, and OpenAI's prompt_tokens includes it."""
        self._usage |= {name: count for name, count in usage.items() if type(count) is int}
        inputs = [self._usage[name] for name in _INPUT_COUNTS if name in self._usage]
        self._count(prompt_tokens=sum(inputs) if inputs else None, completion_tokens=self._usage.get("output_tokens"))


class AnthropicClient(ChatClient):
    reply_type = _Reply

    def __init__(self, config: ProviderConfig, context_tokens: int) -> None:
        super().__init__(config)
        self._context_tokens = context_tokens
        self._max_tokens = _MAX_TOKENS
        url = urlsplit(config.base_url or ANTHROPIC_URL)
        # An address is pasted as a host, a base, or the whole endpoint.
        path = url.path.rstrip("/").removesuffix("/messages").removesuffix("/v1")
        # Given no key, the SDK would look for one in variables and in the home folder.
        self._sdk = _Sdk(
            api_key=config.api_key or "unused",
            base_url=f"{url.scheme}://{url.netloc}{path}",
            default_query=dict(parse_qsl(url.query)),
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=http_client(),
        )
        # The SDK has no option to ignore ANTHROPIC_CUSTOM_HEADERS, which could carry another account's key.
        self._sdk._custom_headers = {}
        self._headers: dict[str, str | anthropic.Omit] = (
            {**self._sdk.auth_headers} if config.api_key else {"Authorization": anthropic.omit}
        )

    def _adjust_to(self, complaint: str) -> bool:
        if limit := _MODELS_LIMIT.search(complaint):
            self._max_tokens = int(limit[1])
        return bool(limit)

    async def _post(self, chat: Chat) -> httpx2.Response:
        texts = ["".join(texts_of(message)) + str(message.get("tool_calls") or "") for message in chat]
        wanted = reply_limit(chat.settings) or longest_reply(texts, self._context_tokens, chat.settings)
        body = {"model": self._config.model, "max_tokens": min(self._max_tokens, wanted), "stream": True}
        body |= conversation(chat) | options(chat.settings)
        try:
            return await self._sdk.post(
                "/v1/messages", cast_to=httpx2.Response, body=body, options={"headers": self._headers}, stream=True
            )
        except anthropic.APIStatusError as error:
            raise self._refusal(error.status_code, error.body, chat.settings) from None

"""An OpenAI-shaped request in the shape of Anthropic's Messages API."""

import json
from itertools import groupby
from typing import Any

from sessions_app.providers.base import unknown_settings
from sessions_app.providers.pieces import Chat, ChatMessage, Settings, stop_sequences, texts_of

_SAMPLING = ("temperature", "top_p")
_TOOLS = ("tools", "tool_choice", "parallel_tool_calls")
_TAKES = {*_SAMPLING, *_TOOLS, "stop", "max_tokens", "max_completion_tokens", "response_format", "reasoning_effort"}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_SYSTEM_ROLES = {"system", "developer"}


def why_not(chat: Chat) -> str | None:
    settings = chat.settings
    if "response_format" in settings and not settings["response_format"].get("json_schema", {}).get("schema"):
        return "Anthropic's models need a schema for JSON output. Give `response_format` as json_schema, with one."
    if settings.get("temperature", 0) > 1:
        return "Anthropic's models take a `temperature` from 0 to 1."
    if settings.get("reasoning_effort", "low") not in _EFFORTS:
        return f"Anthropic's models take a `reasoning_effort` of {', '.join(_EFFORTS)}."
    if isinstance(choice := settings.get("tool_choice"), dict) and "function" not in choice:
        return "Anthropic's models take a `tool_choice` of none, auto, required or one function."
    if any(_input(call) is None for message in chat for call in message.get("tool_calls") or ()):
        return "Anthropic's models need the `arguments` of each earlier tool call to be a JSON object."
    return unknown_settings(settings, "Anthropic's API", _TAKES)


def conversation(chat: list[ChatMessage]) -> dict[str, object]:
    """The system prompt apart, and turns that alternate. Blank texts, which the API refuses, are left out.

    Each message stays a block of its own, so that what is sent is what was checked and recorded.
    """
    system = [block for message in chat if message["role"] in _SYSTEM_ROLES for block in _texts(message)]
    spoken = [
        ("assistant" if message["role"] == "assistant" else "user", block)
        for message in chat
        if message["role"] not in _SYSTEM_ROLES
        for block in _blocks(message)
    ]
    messages = [
        # The API wants a turn's results before its text.
        {"role": role, "content": sorted((block for _, block in turn), key=lambda b: b["type"] != "tool_result")}
        for role, turn in groupby(spoken, lambda pair: pair[0])
    ]
    return {"system": system, "messages": messages} if system else {"messages": messages}


def options(settings: Settings) -> dict[str, object]:
    body = {name: settings[name] for name in _SAMPLING if name in settings}
    # Clients send this default beside a temperature, and some models refuse the two together.
    if body.get("top_p") == 1:
        del body["top_p"]
    if stops := stop_sequences(settings):
        body["stop_sequences"] = stops
    if tools := settings.get("tools"):
        body |= {"tools": [_tool(tool["function"]) for tool in tools], "tool_choice": _tool_choice(settings)}
    output = {"effort": settings["reasoning_effort"]} if "reasoning_effort" in settings else {}
    if wanted := settings.get("response_format", {}).get("json_schema"):
        output["format"] = {"type": "json_schema", "schema": wanted["schema"]}
    return body | {"output_config": output} if output else body


def _texts(message: ChatMessage) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text} for text in texts_of(message) if text.strip()]


def _blocks(message: ChatMessage) -> list[dict[str, Any]]:
    texts = _texts(message)
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"]} | ({"content": texts} if texts else {})]
    return texts + [
        {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": _input(call)}
        for call in message.get("tool_calls") or ()
    ]


def _input(call: dict[str, Any]) -> dict[str, Any] | None:
    try:
        arguments = json.loads(call["function"].get("arguments") or "{}")
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _tool(function: dict[str, Any]) -> dict[str, Any]:
    about = {name: function[name] for name in ("name", "description", "strict") if function.get(name)}
    return about | {"input_schema": {"type": "object", **(function.get("parameters") or {})}}


def _tool_choice(settings: Settings) -> dict[str, object]:
    choice = settings.get("tool_choice", "auto")
    if choice == "none":
        return {"type": "none"}
    one_at_a_time = {"disable_parallel_tool_use": True} if settings.get("parallel_tool_calls") is False else {}
    if isinstance(choice, str):
        return {"type": "any" if choice == "required" else "auto", **one_at_a_time}
    return {"type": "tool", "name": choice["function"]["name"], **one_at_a_time}

"""The fields of a chat completion that CAMP allows. What is kept here is not yet screened."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from sessions_app.gateway import shapes
from sessions_app.gateway.limits import MOST_CHARACTERS, MOST_ITEMS, MOST_MESSAGES
from sessions_app.gateway.shapes import (
    any_object,
    by,
    dropped,
    fields,
    flag,
    list_of,
    matching,
    number,
    one_of,
    refuse,
    text,
    unsupported,
    whole,
)
from sessions_app.pipeline.screening import MAX_CHARACTERS

TEXT_ONLY = "CAMP can screen only text, so it takes no images, audio or files"
USE_TOOLS = "use 'tools', 'tool_calls' and the role 'tool'"
ONLY_FUNCTIONS = "CAMP takes only tools of type 'function'"
NO_TOKENS = "tokens would spell out text that CAMP has not screened"
SEEDS = 1_000_000


@dataclass(frozen=True)
class Call:
    """A message has a `role` (system, user, assistant or tool) and a `content`: a string or a list of text parts.

    An assistant's may have `tool_calls`, and only then may its content be None. A tool's has `tool_call_id`.
    `settings` has the other fields that go to the provider, under OpenAI's current names. `stop` is a list.
    """

    model: str = field(repr=False)
    messages: list[dict[str, Any]] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    stream: bool = False
    include_usage: bool = False


def parse(body: bytes) -> Call:
    settings = _request(shapes.decode(body), "")
    model, messages = settings.pop("model"), settings.pop("messages")
    stream, options = settings.pop("stream", False), settings.pop("stream_options", {})
    if "max_tokens" in settings:
        settings.setdefault("max_completion_tokens", settings.pop("max_tokens"))
    _settle_tools(settings)
    _limit_length("messages", [[_said(message) for message in messages], settings], MOST_CHARACTERS)
    return Call(model, messages, settings, stream, stream and options.get("include_usage", False))


def _settle_tools(settings: dict[str, Any]) -> None:
    names = [tool["function"]["name"] for tool in settings.get("tools", ())]
    choice = settings.get("tool_choice")
    if (isinstance(choice, dict) and choice["function"]["name"] not in names) or (choice == "required" and not names):
        refuse("tool_choice", "asks for a tool that is not in 'tools'")
    if not names:
        settings.pop("tool_choice", None)
        settings.pop("parallel_tool_calls", None)


def _limit_length(place: str, value: Any, most: int) -> None:
    if (length := _characters(value)) > most:
        refuse(place, f"makes {length:,} characters of text, and the limit is {most:,}", "context_length_exceeded")


def _characters(value: Any) -> int:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return sum(map(_characters, value)) if isinstance(value, list) else len(str(value))


def _said(message: dict[str, Any]) -> list[str]:
    content = message["content"] or ""
    texts = [content] if isinstance(content, str) else [part["text"] for part in content]
    return texts + [call["function"]["arguments"] for call in message.get("tool_calls", ())]


def _message(value: Any, place: str) -> dict[str, Any]:
    message: dict[str, Any] = _by_role(value, place)
    if message["role"] == "developer":
        message["role"] = "system"
    refusal = message.pop("refusal", "")
    message["content"] = message.get("content") or refusal or (None if "tool_calls" in message else "")
    _limit_length(place, _said(message), MAX_CHARACTERS)
    return message


def _content(value: Any, place: str) -> Any:
    if not isinstance(value, str | list):
        refuse(place, "must be a string or a list of text parts", "invalid_type")
    return text(value, place) if isinstance(value, str) else list_of(_part, MOST_ITEMS)(value, place) or ""


def _part(value: Any, place: str) -> dict[str, str]:
    # LangChain passes on a bare string in a list of parts.
    part = {"text": text(value, place)} if isinstance(value, str) else _by_part_type(value, place)
    return {"type": "text", "text": part.get("text", part.get("refusal", ""))}


def _tool_call(value: Any, place: str) -> dict[str, Any]:
    call = _tool_call_fields(value, place)
    return {"id": call["id"], "type": "function", "function": {"arguments": "{}"} | call["function"]}


def _arguments(value: Any, place: str) -> str:
    """A model may have written arguments that are not JSON, and its caller sends them back as they were."""
    written = text(value, place)
    try:
        shapes.any_json(json.loads(written), place)
    except RecursionError:
        shapes.too_deep(place)
    except ValueError:
        pass
    return written


def _tool_choice(value: Any, place: str) -> Any:
    return (one_of("none", "auto", "required") if isinstance(value, str) else _named_tool)(value, place)


def _stop(value: Any, place: str) -> list[str] | None:
    sequences = list_of(text, 16)([value] if isinstance(value, str) else value, place)
    return [sequence for sequence in sequences or () if sequence] or None


def _seed(value: Any, place: str) -> int:
    """A long seed may be a customer's number. A short one that follows from it serves as well."""
    seed: int = whole(-(2**63), 2**64)(value, place)
    return seed if abs(seed) < SEEDS else int.from_bytes(hashlib.sha256(str(seed).encode()).digest()) % SEEDS


_name = matching(r"[A-Za-z0-9_.:-]{1,128}", "1 to 128 letters, digits, underscores, dots, colons or hyphens")
_call_id = matching(r"[!-~]{1,512}", "1 to 512 ASCII characters without spaces")
_other_tools = dict.fromkeys(
    ["custom", "allowed_tools", "web_search", "web_search_preview", "file_search", "code_interpreter", "mcp"],
    ONLY_FUNCTIONS,
)

_by_part_type = by(
    "type",
    {
        "text": fields(
            "text", type=text, text=text, **dict.fromkeys(["annotations", "cache_control", "id", "index"], dropped)
        ),
        "refusal": fields("refusal", type=text, refusal=text),
    },
    dict.fromkeys(
        ["image_url", "image", "input_image", "input_audio", "audio", "audio_url", "video_url", "file", "input_file"],
        TEXT_ONLY,
    ),
)
_tool_call_fields = fields(
    "id",
    "function",
    id=_call_id,
    type=one_of("function"),
    function=fields("name", name=_name, arguments=_arguments, parsed_arguments=dropped),
    index=dropped,
)
_any_role = {"role": text, "content": _content, "name": dropped, "cache_control": dropped}
_by_role = by(
    "role",
    {
        **dict.fromkeys(["system", "developer", "user"], fields("content", **_any_role)),
        "assistant": fields(
            **_any_role,
            refusal=text,
            tool_calls=list_of(_tool_call, MOST_ITEMS),
            audio=unsupported(TEXT_ONLY),
            function_call=unsupported(USE_TOOLS),
            # A client sends back the whole object that it got, from this provider or an earlier one.
            **dict.fromkeys(["annotations", "parsed", "reasoning", "reasoning_content"], dropped),
        ),
        "tool": fields("tool_call_id", **_any_role, tool_call_id=_call_id),
    },
    {"function": USE_TOOLS},
)
_function = fields("name", name=_name, description=text, parameters=any_object, strict=flag)
_tool = by("type", {"function": fields("function", type=text, function=_function, cache_control=dropped)}, _other_tools)
_named_tool = by("type", {"function": fields("function", type=text, function=fields("name", name=_name))}, _other_tools)
_schema = fields("name", name=_name, description=text, schema=any_object, strict=flag)
_response_format = by(
    "type",
    {
        "text": fields(type=text),
        "json_object": fields(type=text),
        "json_schema": fields("json_schema", type=text, json_schema=_schema),
    },
)

_request = fields(
    "model",
    "messages",
    model=text,
    messages=list_of(_message, MOST_MESSAGES),
    stream=flag,
    stream_options=fields(include_usage=flag, include_obfuscation=dropped),
    tools=list_of(_tool, MOST_ITEMS),
    tool_choice=_tool_choice,
    parallel_tool_calls=flag,
    response_format=lambda value, place: None if value == {"type": "text"} else _response_format(value, place),
    stop=_stop,
    temperature=number(0, 2),
    top_p=number(0, 1),
    frequency_penalty=number(-2, 2),
    presence_penalty=number(-2, 2),
    max_tokens=whole(1, 1_000_000),
    max_completion_tokens=whole(1, 1_000_000),
    seed=_seed,
    reasoning_effort=one_of("none", "minimal", "low", "medium", "high", "xhigh", "max"),
    verbosity=one_of("low", "medium", "high"),
    # These change nothing in the reply.
    user=dropped,
    safety_identifier=dropped,
    metadata=dropped,
    store=dropped,
    service_tier=dropped,
    prediction=dropped,
    prompt_cache_key=dropped,
    prompt_cache_retention=dropped,
    n=unsupported("CAMP gives one choice", unless=[1]),
    modalities=unsupported(TEXT_ONLY, unless=[["text"], []]),
    audio=unsupported(TEXT_ONLY),
    logprobs=unsupported(NO_TOKENS, unless=[False]),
    top_logprobs=unsupported(NO_TOKENS, unless=[0]),
    logit_bias=unsupported(NO_TOKENS, unless=[{}]),
    functions=unsupported(USE_TOOLS, unless=[[]]),
    function_call=unsupported(USE_TOOLS, unless=["none"]),
    web_search_options=unsupported("a search would send the conversation to a third party"),
)

"""Where LangChain's messages hold text. Each function gives a copy, so the caller's history keeps real values."""

from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ChatMessage, HumanMessage, ToolMessage

from engine.integrations.change import Change
from engine.integrations.guard import Changes, Guard
from engine.values.errors import cannot_screen
from engine.values.messages import Role

TEXT_BLOCKS = {"text", "text-plain", "input_text", "output_text"}
# As LangChain, OpenAI and Anthropic name a tool call, and its arguments.
CALL_BLOCKS = {"tool_call", "tool_call_chunk", "invalid_tool_call", "function_call", "custom_tool_call", "tool_use"}
_ARGUMENTS = {"args", "arguments", "input", "partial_json"}
CALL_EXTRAS = {"tool_calls", "function_call"}
REPLY_EXTRAS = {"parsed", "refusal"}


def masked(messages: Sequence[BaseMessage], changes: Changes) -> list[BaseMessage]:
    return [_masked(message, changes) for message in messages]


def masked_content(content: Any, changes: Changes, writer: Role) -> Any:
    """The content of a message that is written as a dict or a pair."""
    change = changes(writer)
    has_blocks = isinstance(content, list) and all(isinstance(block, dict) and "type" in block for block in content)
    return _content(content, change, writer) if has_blocks else change.data(content)


def restored(message: BaseMessage, guard: Guard) -> BaseMessage:
    return _changed(message, guard.restoring)


def _masked(message: BaseMessage, changes: Changes) -> BaseMessage:
    change = changes(_writer(message))
    copy = _changed(message, change)
    # From a reply's id, the OpenAI client can ask the provider to use its own, unmasked copy of the history.
    copy.response_metadata = {name: value for name, value in message.response_metadata.items() if name != "id"}
    if isinstance(message, HumanMessage):
        copy.name = change.author(message.name)
    return copy


def _writer(message: BaseMessage) -> Role:
    role = message.role if isinstance(message, ChatMessage) else ""
    if isinstance(message, AIMessage) or role in ("assistant", "ai"):
        return Role.ASSISTANT
    if isinstance(message, ToolMessage) or role == "tool":
        return Role.TOOL
    return Role.USER if isinstance(message, HumanMessage) or role in ("user", "human") else Role.SYSTEM


def _changed(message: BaseMessage, change: Change) -> BaseMessage:
    update = {
        "content": _content(message.content, change, _writer(message)),
        "additional_kwargs": dict(_extras(message.additional_kwargs, change)),
    }
    if isinstance(message, AIMessage):
        update["tool_calls"] = [_call(call, change) for call in message.tool_calls]
        update["invalid_tool_calls"] = [_call(call, change) for call in message.invalid_tool_calls]
    if isinstance(message, AIMessageChunk):
        update["tool_call_chunks"] = [_call(call, change) for call in message.tool_call_chunks]
    return message.model_copy(update=update)


def _content(content: Any, change: Change, writer: Role) -> Any:
    if isinstance(content, str):
        return change.text(content)
    return [changed for block in content for changed in _block(block, change, writer)]


def _block(block: Any, change: Change, writer: Role) -> Iterator[Any]:
    if isinstance(block, str):
        yield _content(block, change, writer)
        return
    kind = block.get("type", "text")
    if kind in TEXT_BLOCKS and isinstance(block.get("text"), str):
        rest = {name: value for name, value in block.items() if name == "text" or change.keeps(value)}
        yield rest | {"text": _content(block["text"], change, writer)}
    elif kind in CALL_BLOCKS:
        yield _call(block, change)
    elif kind == "refusal":
        yield block | {"refusal": change.text(block["refusal"])}
    elif kind == "tool_result":
        yield block | {"content": _content(block.get("content", ""), change, writer)}
    elif writer is not Role.ASSISTANT:
        raise cannot_screen(kind)
    # Reasoning and the provider's own tools are signed or tied to its records, so they go unchanged or not at all.
    elif change.keeps(block):
        yield block


def _call(call: Any, change: Change) -> Any:
    if "function" in call:
        return call | {"function": _call(call["function"], change)}
    return call | {
        name: change.arguments(call.get("name"), value) for name, value in call.items() if name in _ARGUMENTS
    }


def _extras(extras: dict[str, Any], change: Change) -> Iterator[tuple[str, Any]]:
    for name, value in extras.items():
        if name in CALL_EXTRAS and value:
            yield name, [_call(call, change) for call in value] if isinstance(value, list) else _call(value, change)
        elif name in REPLY_EXTRAS:
            yield name, change.data(value)
        elif change.keeps(value):
            yield name, value

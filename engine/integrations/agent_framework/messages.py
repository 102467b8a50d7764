"""Where the framework's messages hold text. Each function gives a copy, so a session keeps real values."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, TypeVar

from agent_framework import Content, Message

from engine.integrations.change import Change
from engine.integrations.guard import Changes, Guard
from engine.values.errors import cannot_screen
from engine.values.messages import Role

Item = TypeVar("Item")

_ROLES = {"user": Role.USER, "assistant": Role.ASSISTANT}


def masked(messages: Iterable[Message], changes: Changes) -> list[Message]:
    return [_masked(message, changes) for message in messages]


def restored(contents: Iterable[Content], guard: Guard) -> list[Content]:
    return _contents(contents, guard.restoring, Role.ASSISTANT)


def copy_of(item: Item, **fields: Any) -> Item:
    item = copy(item)
    for name, value in fields.items():
        setattr(item, name, value)
    return item


def _masked(message: Message, changes: Changes) -> Message:
    writer = _ROLES.get(message.role, Role.SYSTEM)
    change = changes(writer)
    contents = []
    for content in message.contents:
        # What a tool returned is not the model's own, in whichever message the framework has put it.
        own = changes(Role.TOOL) if content.type == "function_result" else change
        contents += _contents([content], own, writer)
    author = change.author(message.author_name) if writer is Role.USER else message.author_name
    return copy_of(message, contents=contents, author_name=author, **_extras(message, change))


def _contents(contents: Iterable[Content], change: Change, writer: Role) -> list[Content]:
    return [changed for content in contents for changed in _content(content, change, writer)]


def _content(content: Content, change: Change, writer: Role) -> Iterator[Content]:
    fields: dict[str, Any]
    match content.type:
        case "text":
            fields = {"text": change.text(content.text) if content.text else content.text}
            if not change.keeps(content.annotations):
                fields["annotations"] = None
        case "function_call":
            fields = {"arguments": change.arguments(content.name, content.arguments)}
        case "function_result":
            items = content.items and _contents(content.items, change, Role.TOOL)
            # The result repeats the text of the items.
            result = "\n".join(item.text or "" for item in items) if items else change.data(content.result)
            fields = {"items": items, "result": result, "exception": change.data(content.exception)}
        case "function_approval_request" | "function_approval_response" if content.function_call:
            fields = {"function_call": next(_content(content.function_call, change, Role.SYSTEM))}
        case "error":
            fields = {"message": change.data(content.message), "error_details": change.data(content.error_details)}
        case _ if writer is not Role.ASSISTANT:
            raise cannot_screen(content.type)
        # Reasoning and the provider's own tools are signed or tied to its records, so they go unchanged or not at all.
        case _ if change.keeps(content.to_dict()):
            fields = {}
        case _:
            return
    yield copy_of(content, **fields, **_extras(content, change))


def _extras(item: Message | Content, change: Change) -> dict[str, Any]:
    """Clients resend some of these, so any that hold a hidden value are left out."""
    kept = {name: value for name, value in item.additional_properties.items() if change.keeps(value)}
    return {"additional_properties": kept} | ({"raw_representation": None} if change.masks else {})

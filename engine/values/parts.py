"""Making a message's parts from what a caller wrote. JSON is taken apart, so that no rewriting can break it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from engine.values.messages import NUMBER, Leaf, Message, Part, PartKind, Role, Style

STRING = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"', re.DOTALL)
# Models often put a code fence around JSON.
SYNTAX = re.compile(r"(?>(?:[\s{}\[\],:]++|true|false|null|```(?:json)?)+)")
_TOKEN = re.compile(f"(?P<string>{STRING.pattern})|(?P<number>{NUMBER.pattern})|{SYNTAX.pattern}", re.DOTALL)
_FENCED = re.compile(r"\s*(?:```(?:json)?\s*)?([{\[].*[}\]])\s*(?:```\s*)?", re.DOTALL)
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def text_part(text: str, label: str = "") -> Part:
    """`label` is the name of the field that held the text: nine digits mean little until they are read as "ssn"."""
    return Part(PartKind.TEXT, leaves_of(text), label=label)


def tool_call(call_id: str, name: str, arguments: str) -> Part:
    return Part(PartKind.TOOL_CALL, (Leaf(name, style=Style.NAME), *leaves_of(arguments)), call_id)


def tool_result(call_id: str, content: str) -> Part:
    return Part(PartKind.TOOL_RESULT, leaves_of(content), call_id)


def from_chat(message: Mapping[str, Any]) -> Message:
    """A message in OpenAI's shape. Its text parts become one, so that each is read with the others.

    Its `name` is left out, since that is often the writer's own.
    """
    role = Role.SYSTEM if message["role"] == "developer" else Role(message["role"])
    content = message.get("content") or message.get("refusal") or ""
    if not isinstance(content, str):
        content = "\n".join(part[part["type"]] for part in content)
    if role is Role.TOOL:
        return Message.of(role, [tool_result(message["tool_call_id"], content)])
    calls = [
        tool_call(call["id"], call["function"]["name"], call["function"]["arguments"])
        for call in message.get("tool_calls") or ()
    ]
    return Message.of(role, [text_part(content), *calls] if content or not calls else calls)


def leaves_of(text: str) -> tuple[Leaf, ...]:
    if not _is_json(text):
        return (Leaf(text),)
    return tuple(map(leaf_of_token, _TOKEN.finditer(text)))


def leaf_of_token(token: re.Match[str]) -> Leaf:
    if token.lastgroup == "string":
        return Leaf(decoded(token[0]), style=Style.STRING)
    return Leaf(token[0], style=Style.NUMBER if token.lastgroup else Style.SYNTAX)


def decoded(string: str) -> str:
    """The text of a JSON string. Half a surrogate pair could be neither stored nor sent."""
    return _HALF_A_PAIR.sub("\ufffd", json.loads(string, strict=False))


def with_syntax_joined(leaves: Iterable[Leaf]) -> Iterator[Leaf]:
    for is_syntax, run in groupby(leaves, lambda leaf: leaf.style is Style.SYNTAX):
        alike = list(run)
        yield from [replace(alike[0], text="".join(leaf.text for leaf in alike))] if is_syntax else alike


def _is_json(text: str) -> bool:
    if not text.rstrip().endswith(("}", "]", "```")) or not (inner := _FENCED.fullmatch(text)):
        return False
    try:
        json.loads(inner[1], strict=False, parse_int=str, parse_constant=int)
    except (ValueError, RecursionError):
        return False
    return True

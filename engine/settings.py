"""A request's fields beside its messages: tool definitions, schemas, stop sequences."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from engine.values.messages import Leaf, Message, Part, PartKind, Role, Style
from engine.values.parts import with_syntax_joined

# The detector takes a program's words, such as "get_order" under "name", for names. Known values are hidden in them.
_WORD = re.compile(r"[a-z$_][a-z]*(?:[_-][a-z0-9]{1,3}(?![a-z0-9])|[_-]?[a-z]+|[A-Z][a-z]*)*+[0-9]{0,3}")
_CLASS = re.compile(r"(?:#/\$?[a-z]+/)?[A-Za-z]+[0-9]{0,3}|https?://json-schema\.org/[a-z0-9/#-]*")
_STRUCTURE = {"name", "title", "required", "$ref", "$schema", ""}
_DATA = {"const", "default", "enum", "example", "examples"}

Screen = Callable[[Leaf], Leaf]


def screened_settings(settings: Mapping[str, Any], screen: Screen) -> Message:
    leaves = with_syntax_joined(_leaves(settings, (), screen))
    return Message.of(Role.SYSTEM, [Part(PartKind.SETTINGS, tuple(leaves))])


def _leaves(value: Any, path: tuple[str, ...], screen: Screen) -> Iterator[Leaf]:
    if isinstance(value, Mapping):
        yield _syntax("{")
        for number, (key, item) in enumerate(value.items()):
            yield _syntax(", " if number else "")
            yield _string(key, (*path, ""), screen) if path else _syntax(json.dumps(key))
            yield _syntax(": ")
            yield from _leaves(item, (*path, key), screen)
        yield _syntax("}")
    elif isinstance(value, list | tuple):
        yield _syntax("[")
        for number, item in enumerate(value):
            yield _syntax(", " if number else "")
            yield from _leaves(item, path, screen)
        yield _syntax("]")
    elif isinstance(value, str):
        yield _string(value, path, screen)
    elif type(value) in (int, float) and not _DATA.isdisjoint(path) and len(json.dumps(value)) > 4:
        yield screen(Leaf(json.dumps(value), style=Style.NUMBER))
    else:
        yield _syntax(json.dumps(value))


def _string(text: str, path: tuple[str, ...], screen: Screen) -> Leaf:
    is_name = path[1:] in (("function", "name"), ("json_schema", "name"))
    leaf = Leaf(text, style=Style.NAME if is_name else Style.STRING)
    return leaf if is_program_word(text, is_structure=path[-1] in _STRUCTURE) else screen(leaf)


def is_program_word(text: str, *, is_structure: bool) -> bool:
    return bool(_WORD.fullmatch(text) or (is_structure and _CLASS.fullmatch(text)))


def _syntax(text: str) -> Leaf:
    return Leaf(text, style=Style.SYNTAX)

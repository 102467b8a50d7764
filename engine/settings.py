"""A request's fields beside its messages: tool definitions, schemas, stop sequences."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from engine.detection.grains import split_by_grain
from engine.policies.policy import Policy
from engine.values.entities import Entity
from engine.values.messages import Leaf, Message, Part, PartKind, Role, Style
from engine.values.parts import with_syntax_joined

# The detector takes a program's words, such as "get_order" under "name", for names. Known values are hidden in them.
_WORD = re.compile(r"[a-z$_][a-z]*(?>(?:[_-][a-z0-9]{1,3}(?![a-z0-9])|[_-]?[a-z]+|[A-Z][a-z]*)*)[0-9]{0,3}")
_CLASS = re.compile(r"(?:#/\$?[a-z]+/)?[A-Za-z]+[0-9]{0,3}|https?://json-schema\.org/[a-z0-9/#-]*")
_STRUCTURE = {"name", "title", "required", "$ref", "$schema", ""}
# It takes a limit such as 2147483647 for a phone number. Known values are hidden in these too.
_BOUND = re.compile(r"(?:min|max|exclusiveM)[A-Za-z]+|multipleOf")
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
    elif type(value) in (int, float) and len(path) > 1 and len(written := json.dumps(value)) > 4:
        leaf = Leaf(written, style=Style.NUMBER)
        yield leaf if _BOUND.fullmatch(path[-1]) and _DATA.isdisjoint(path) else screen(leaf)
    else:
        yield _syntax(json.dumps(value))


def _string(text: str, path: tuple[str, ...], screen: Screen) -> Leaf:
    is_name = path[1:] in (("function", "name"), ("json_schema", "name"))
    leaf = Leaf(text, style=Style.NAME if is_name else Style.STRING)
    return leaf if is_program_word(text, is_structure=path[-1] in _STRUCTURE) else screen(leaf)


def counts_in_settings(policy: Policy, text: str, entity: Entity) -> bool:
    """A definition's towns, firms and lone words are examples and choices, such as "e.g. Boston" and "Fahrenheit"."""
    if entity.entity_type in policy.blocked_types or any(each.entity == entity.entity_type for each in policy.patterns):
        return True
    if entity.entity_type == "LOCATION":
        return any(part.grain == "address" for part in split_by_grain(text, entity))
    return entity.entity_type != "ORGANIZATION" and not (entity.entity_type == "PERSON" and text.isalpha())


def numeric_fields(settings: Any) -> set[str]:
    """The names of the properties that the schemas in the settings give only as numbers."""
    kinds: dict[str, set[str]] = {}
    for name, schema in _properties(settings):
        for option in schema.get("anyOf") if isinstance(schema.get("anyOf"), list) else [schema]:
            kind = option.get("type") if isinstance(option, Mapping) else None
            kinds.setdefault(name, set()).update(map(str, kind if isinstance(kind, list) else [kind]))
    return {name for name, own in kinds.items() if own <= {"integer", "number", "null"}}


def _properties(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping) and isinstance(properties := value.get("properties"), Mapping):
        yield from ((name, schema) for name, schema in properties.items() if isinstance(schema, Mapping))
    for item in value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ():
        yield from _properties(item)


def is_program_word(text: str, *, is_structure: bool) -> bool:
    return bool(_WORD.fullmatch(text) or (is_structure and _CLASS.fullmatch(text)))


def _syntax(text: str) -> Leaf:
    return Leaf(text, style=Style.SYNTAX)

"""A message cut into plain text and values, as a page draws it."""

from typing import Any

from engine import Message, Span, entity_type

Part = dict[str, Any]


def parts_of(message: Message) -> list[Part]:
    return [part_of(text, span) for text, span in message.pieces()]


def part_of(text: str, span: Span | None) -> Part:
    if span is None:
        return {"text": text}
    kind = entity_type(span.entity_type)
    about = {"type": kind.name, "label": kind.label, "group": kind.group}
    return {"text": text, **about, "form": span.form, "value": span.value_id}


def packed(parts: list[Part], own: str = "value") -> dict[str, Any]:
    """The parts by column, for `unpack` in marks.js. All but their text and `own` field is said once per kind."""
    kinds: dict[tuple[tuple[str, Any], ...], int] = {}
    about = (tuple(item for item in part.items() if item[0] not in ("text", own)) for part in parts)
    return {
        "texts": [part["text"] for part in parts],
        "own": [part.get(own) for part in parts],
        "kind": [kinds.setdefault(each, len(kinds)) for each in about],
        "kinds": list(map(dict, kinds)),
    }

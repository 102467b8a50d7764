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

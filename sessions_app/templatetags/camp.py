from datetime import datetime
from typing import Any

from django import template
from django.utils.html import format_html

from engine import entity_type
from sessions_app.core.parts import Part, packed

register = template.Library()


@register.filter
def when(moment: datetime) -> str:
    """In UTC, until the page puts it in the reader's own zone."""
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(), f"{moment:%Y-%m-%d %H:%M} UTC")


@register.filter
def type_label(name: str) -> str:
    return entity_type(name).label


@register.filter
def as_parts(pieces: list[Any]) -> dict[str, Any]:
    """An officer's pieces, where there are so many that the page draws only those in view."""
    parts: list[Part] = [
        {"text": piece.text, "form": piece.form, "reference": piece.reference, "has_left": bool(piece.clear_key)}
        | {"type": piece.kind.name, "label": piece.kind.label, "group": piece.kind.group}
        if piece.kind
        else {"text": piece.text}
        for piece in pieces
    ]
    return packed(parts, "reference")


@register.filter
def in_words(detail: Any) -> str:
    """One detail of an audit row."""
    if isinstance(detail, dict):
        return ", ".join(f"{name} ({in_words(item)})" for name, item in detail.items()) or "none"
    if isinstance(detail, list):
        return ", ".join(map(in_words, detail)) or "none"
    if isinstance(detail, bool):
        return "yes" if detail else "no"
    return "none" if detail is None else str(detail)

"""A screened message: its text, and where the personal data in it stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"


class Form(StrEnum):
    """What the text under a span is."""

    REAL = "real"
    STAND_IN = "stand_in"
    REDACTED = "redacted"
    # A blocked value that stood here in clear until a later message gave it away.
    REDACTED_LATER = "redacted_later"


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    entity_type: str
    form: Form = Form.REAL
    # The value's number in the session's registry. A redacted value has none.
    value_id: int | None = None


@dataclass(frozen=True, slots=True)
class Message:
    """Text without blocked values, so it may be stored. Spans are in order and do not overlap."""

    role: Role
    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()

    def pieces(self) -> Iterator[tuple[str, Span | None]]:
        """The whole text in order, each piece with the span that covers it, if any."""
        position = 0
        for span in self.spans:
            if span.start > position:
                yield self.text[position : span.start], None
            yield self.text[span.start : span.end], span
            position = span.end
        if position < len(self.text):
            yield self.text[position:], None

    def to_dict(self) -> dict[str, Any]:
        spans = [[span.start, span.end, span.entity_type, span.form.value, span.value_id] for span in self.spans]
        return {"role": self.role.value, "text": self.text, "spans": spans}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        spans = (Span(start, end, kind, Form(form), value_id) for start, end, kind, form, value_id in data["spans"])
        return cls(Role(data["role"]), data["text"], tuple(spans))

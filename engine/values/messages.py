"""A message: its text or its parts, and where the personal data in them stands."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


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


class Style(StrEnum):
    """How a leaf is written in a request."""

    PROSE = "prose"
    # JSON's. A number whose stand-in is none becomes a string.
    STRING = "string"
    NUMBER = "number"
    # A JSON string that names a tool or a schema, where providers allow few characters.
    NAME = "name"
    # JSON's punctuation, or a label. It holds no data, and is never changed.
    SYNTAX = "syntax"


@dataclass(frozen=True, slots=True)
class Leaf:
    """A stretch of a part that is rewritten by itself, so that JSON stays JSON. Its text has no escapes."""

    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()
    style: Style = Style.PROSE

    @property
    def is_quoted(self) -> bool:
        is_number = self.style is Style.NUMBER and NUMBER.fullmatch(self.text)
        return not (is_number or self.style in (Style.PROSE, Style.SYNTAX))

    @property
    def written(self) -> str:
        return json.dumps(self.text, ensure_ascii=False) if self.is_quoted else self.text

    def changed(self, role: Role, change: "Rewrite") -> "Leaf":
        if self.style is Style.SYNTAX:
            return self
        new = change(Message(role, self.text, self.spans))
        is_new_name = self.style is Style.NAME and new.text != self.text
        return Leaf(_NOT_IN_A_NAME.sub("_", new.text) if is_new_name else new.text, new.spans, self.style)


class PartKind(StrEnum):
    TEXT = "text"
    # Its first leaf is the tool's name, and the rest are its arguments.
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    # A request's fields beside its messages, such as tool definitions, as one JSON object.
    SETTINGS = "settings"


@dataclass(frozen=True, slots=True)
class Part:
    """Make one with `text_part`, `tool_call` or `tool_result`."""

    kind: PartKind
    leaves: tuple[Leaf, ...]
    call_id: str = field(default="", repr=False)
    # The name of the field that held the text, such as "ssn". It is read with the text, and never sent.
    label: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        return self.leaves[0].text if self.kind is PartKind.TOOL_CALL else ""

    @property
    def content(self) -> str:
        """As a request holds it: the text, the result, or a call's arguments."""
        return "".join(leaf.written for leaf in self.leaves[self.kind is PartKind.TOOL_CALL :])

    @property
    def text(self) -> str:
        """For reading: a call is `name(arguments)`, and JSON's strings have no escapes."""
        return self.laid_out()[0]

    @property
    def spans(self) -> tuple[Span, ...]:
        starts = self.laid_out()[1]
        return tuple(span for leaf, start in zip(self.leaves, starts, strict=True) for span in moved(leaf.spans, start))

    def laid_out(self) -> tuple[str, list[int]]:
        """The text for reading, and where each leaf starts in it."""
        pieces, starts, position, is_call = [], [], 0, self.kind is PartKind.TOOL_CALL
        for number, leaf in enumerate(self.leaves):
            before, after = ("", "(") if is_call and not number else ('"', '"') if leaf.is_quoted else ("", "")
            pieces.append(before + leaf.text + after)
            starts.append(position + len(before))
            position += len(pieces[-1])
        return "".join(pieces) + ")" * is_call, starts

    def by_leaf(self, spans: Sequence[Span]) -> Iterator[tuple[Span, ...]]:
        """Each leaf's share of spans that are in the text for reading."""
        first = 0
        for leaf, start in zip(self.leaves, self.laid_out()[1], strict=True):
            end, own = start + len(leaf.text), []
            while first < len(spans) and spans[first].end <= start:
                first += 1
            for position in range(first, len(spans) if leaf.text and leaf.style is not Style.SYNTAX else 0):
                if (span := spans[position]).start >= end:
                    break
                own.append(replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start))
            yield tuple(own)


@dataclass(frozen=True, slots=True)
class Message:
    """Once screened it has no blocked values, so it may be stored. Spans are in order and do not overlap.

    A message with parts is made by `Message.of`, which derives its text and spans from them.
    """

    role: Role
    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()
    parts: tuple[Part, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, role: Role, parts: Iterable[Part]) -> Self:
        parts = tuple(parts)
        if len(parts) == 1 and parts[0].kind is PartKind.TEXT and not parts[0].label:
            match parts[0].leaves:
                case [Leaf(text, only, Style.PROSE)]:
                    return cls(role, text, only)
        texts, position = [part.text for part in parts], 0
        spans: list[Span] = []
        for part, text in zip(parts, texts, strict=True):
            spans += moved(part.spans, position)
            position += len(text) + 2
        return cls(role, "\n\n".join(texts), tuple(spans), parts)

    @classmethod
    def transcript(cls, messages: Iterable["Message"]) -> Self:
        """Several messages as one, for reading: each under its role."""
        parts: list[Part] = []
        for message in messages:
            parts += [Part(PartKind.TEXT, (Leaf(f"{message.role.title()}:", style=Style.SYNTAX),)), *message.as_parts]
        return cls.of(Role.SYSTEM, parts)

    @property
    def as_parts(self) -> tuple[Part, ...]:
        return self.parts or (Part(PartKind.TEXT, (Leaf(self.text, self.spans),)),)

    @property
    def flat(self) -> "Message":
        """Only the text for reading."""
        return Message(self.role, self.text, self.spans)

    def spread(self) -> "Message":
        """The message with its own spans in its parts, after they were put on its text for reading."""
        parts, position = [], 0
        for part in self.parts:
            shares = zip(part.leaves, part.by_leaf(moved(self.spans, -position)), strict=True)
            parts.append(replace(part, leaves=tuple(replace(leaf, spans=spans) for leaf, spans in shares)))
            position += len(part.text) + 2
        return Message.of(self.role, parts) if parts else self

    def leaves(self) -> list["Message"]:
        """Each stretch that is rewritten by itself, as a plain message."""
        if not self.parts:
            return [self]
        leaves = (leaf for part in self.parts for leaf in part.leaves if leaf.style is not Style.SYNTAX)
        return [Message(self.role, leaf.text, leaf.spans) for leaf in leaves]

    def changed(self, change: "Rewrite") -> "Message":
        """The message with `change` made to each of its `leaves`."""
        if not self.parts:
            return change(self)
        parts = tuple(
            replace(part, leaves=tuple(leaf.changed(self.role, change) for leaf in part.leaves)) for part in self.parts
        )
        return self if parts == self.parts else Message.of(self.role, parts)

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

    def as_chat(self) -> dict[str, Any]:
        """In the shape of OpenAI's chat messages."""
        if not self.parts:
            return {"role": self.role.value, "content": self.text}
        calls = [
            {"id": part.call_id, "type": "function", "function": {"name": part.name, "arguments": part.content}}
            for part in self.parts
            if part.kind is PartKind.TOOL_CALL
        ]
        content = "\n".join(part.content for part in self.parts if part.kind is not PartKind.TOOL_CALL)
        if calls:
            return {"role": self.role.value, "content": content or None, "tool_calls": calls}
        answers = {"tool_call_id": self.parts[0].call_id} if self.parts[0].kind is PartKind.TOOL_RESULT else {}
        return {"role": self.role.value, "content": content} | answers

    def to_dict(self) -> dict[str, Any]:
        if not self.parts:
            return {"role": self.role.value, "text": self.text, "spans": stored_spans(self.spans)}
        return {"role": self.role.value, "parts": [_stored_part(part) for part in self.parts]}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        if "parts" in data:
            return cls.of(Role(data["role"]), (_read_part(*part) for part in data["parts"]))
        return cls(Role(data["role"]), data["text"], read_spans(data["spans"]))


Rewrite = Callable[[Message], Message]


def moved(spans: Iterable[Span], by: int) -> tuple[Span, ...]:
    return tuple(Span(span.start + by, span.end + by, span.entity_type, span.form, span.value_id) for span in spans)


def stored_spans(spans: Iterable[Span]) -> list[list[Any]]:
    return [[span.start, span.end, span.entity_type, span.form.value, span.value_id] for span in spans]


def read_spans(stored: Iterable[list[Any]]) -> tuple[Span, ...]:
    return tuple(Span(start, end, kind, Form(form), value_id) for start, end, kind, form, value_id in stored)


def _stored_part(part: Part) -> list[Any]:
    leaves = [[leaf.text, stored_spans(leaf.spans), leaf.style.value] for leaf in part.leaves]
    return [part.kind.value, leaves, part.call_id]


def _read_part(kind: str, leaves: list[list[Any]], call_id: str) -> Part:
    read = (Leaf(text, read_spans(spans), Style(style)) for text, spans, style in leaves)
    return Part(PartKind(kind), tuple(read), call_id)

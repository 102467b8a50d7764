"""Masking or restoring, applied to a framework's data as the engine's parts."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from engine.values.errors import cannot_screen
from engine.values.messages import Part
from engine.values.parts import text_part, tool_call

_WHOLE_NUMBER = re.compile(r"-?[1-9][0-9]{0,30}")
_FRACTION = re.compile(r"-?[0-9]{1,30}\.[0-9]{1,30}")
_FIELD_NAME = re.compile(r"[a-z_][A-Za-z_]*[0-9]?")
_LONGEST_FIELD = 100
_PROSE_FIELDS = {"", "content", "input", "message", "messages", "prompt", "query", "question", "text"}
# A line break before a small letter, and letters beyond ASCII. Alone, the engine cannot tell them from a path.
_JSON_ESCAPE = re.compile(r"\\\\|(\\[nrt](?=[a-z]))|(\\u(?!00[0-9]|[dD][89a-fA-F])[0-9a-fA-F]{4})")


@dataclass(frozen=True)
class Change:
    part: Callable[[Part], Part]
    # None when restoring. When masking: whether what cannot be rewritten, such as signed reasoning, may go as it is.
    is_clean: Callable[[str], bool] | None = None
    # A framework's own objects: gives the changed object, or None for any other.
    special: Callable[[object], Any] = lambda _: None

    @property
    def masks(self) -> bool:
        return self.is_clean is not None

    def text(self, text: str, label: str = "") -> str:
        """`label` is the name of the field that holds it."""
        is_field = label not in _PROSE_FIELDS and len(text) <= _LONGEST_FIELD
        return self._changed(text, partial(text_part, label=label if is_field else ""))

    def author(self, name: str | None) -> str | None:
        """A message's author, whose name providers take without spaces."""
        spaced = (name or "").replace("_", " ")
        return name if (changed := self.text(spaced, "name")) == spaced else changed.replace(" ", "_")

    def keeps(self, value: object) -> bool:
        return self.is_clean is None or self.is_clean(json.dumps([value], ensure_ascii=False, default=str))

    def arguments(self, name: str | None, arguments: Any) -> Any:
        """Those of a tool call: JSON, or what it was parsed into."""
        if isinstance(arguments, str):
            return self._changed(arguments, partial(tool_call, "", name or ""))
        try:
            written = json.dumps(arguments, allow_nan=False) if isinstance(arguments, dict) else None
        except (TypeError, ValueError):
            written = None
        if written is None:
            return self.data(arguments)
        changed = self.arguments(name, written)
        return arguments if changed == written else json.loads(changed)

    def data(self, value: Any, label: str = "") -> Any:
        if (changed := self.special(value)) is not None:
            return changed
        match value:
            case None | bool() | Enum():
                return value
            case str():
                return self.text(value, label)
            case int() | float() | Decimal() | date() | UUID():
                return self._through_text(value, label)
            case Mapping():
                return {self._key(key): self.data(item, str(key)) for key, item in value.items()}
            case tuple() if hasattr(value, "_fields"):
                return type(value)(*map(self.data, value, value._fields))
            case list() | tuple() | set() | frozenset():
                return type(value)(self.data(item, label) for item in value)
            case BaseModel():
                return value.model_copy(update={name: self.data(item, name) for name, item in value})
        if is_dataclass(value) and not isinstance(value, type):
            names = [part.name for part in fields(value) if part.init]
            return replace(value, **{name: self.data(getattr(value, name), name) for name in names})
        if self.masks:
            raise cannot_screen(type(value).__name__)
        return value

    def _changed(self, text: str, as_part: Callable[[str], Part]) -> str:
        if not text.strip():
            return text
        part = as_part(text)
        # JSON that is cut off, or is one string, is not taken apart.
        if self.masks and part.leaves[-1].text == text and text.lstrip().startswith(("{", "[", '"')):
            part = as_part(_JSON_ESCAPE.sub(_spelled_out, text))
        changed = self.part(part).content
        return text if changed == part.content else changed

    def _key(self, key: Any) -> Any:
        """A key may be data too, as in {"ana@corp.test": 3}."""
        return key if isinstance(key, str) and _FIELD_NAME.fullmatch(key) else self.data(key)

    def _through_text(self, value: Any, label: str) -> Any:
        changed = self.text(str(value), label)
        if changed == str(value):
            return value
        if isinstance(value, date) and re.fullmatch(r"\d{4}-\d\d-\d\d.*", changed):
            return type(value).fromisoformat(changed)
        if isinstance(value, int | float | Decimal) and _WHOLE_NUMBER.fullmatch(changed):
            return type(value)(changed)
        if isinstance(value, float | Decimal) and _FRACTION.fullmatch(changed):
            return type(value)(changed)
        return changed


def _spelled_out(escape: re.Match[str]) -> str:
    return chr(int(escape[2][2:], 16)) if escape[2] else escape[0] + (" " if escape[1] else "")

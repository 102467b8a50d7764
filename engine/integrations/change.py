"""One way of changing text, masking or restoring, applied to every string and number of some data."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from engine.integrations.errors import cannot_screen

_WHOLE_NUMBER = re.compile(r"-?[1-9][0-9]{0,30}")
_FRACTION = re.compile(r"-?[0-9]{1,30}\.[0-9]{1,30}")
_FIELD_NAME = re.compile(r"[a-z_][A-Za-z_]*[0-9]?")


@dataclass(frozen=True)
class Change:
    # Takes a text, and the name of the field that holds it, or "".
    labelled: Callable[[str, str], str]
    # None when restoring. When masking: whether what cannot be rewritten, such as signed reasoning, may go as it is.
    is_clean: Callable[[str], bool] | None = None
    # A framework's own objects: gives the changed object, or None for any other.
    special: Callable[[object], Any] = lambda _: None

    @property
    def masks(self) -> bool:
        return self.is_clean is not None

    def text(self, text: str, label: str = "") -> str:
        return self.labelled(text, label) if text.strip() else text

    def author(self, name: str | None) -> str | None:
        """A message's author, whose name providers take without spaces."""
        spaced = (name or "").replace("_", " ")
        return name if (changed := self.text(spaced, "name")) == spaced else changed.replace(" ", "_")

    def keeps(self, value: object) -> bool:
        return self.is_clean is None or self.is_clean(json.dumps(value, ensure_ascii=False, default=str))

    def json(self, text: str) -> str:
        """Value by value, so that the result is JSON too."""
        try:
            data = json.loads(text)
        except ValueError:
            return self.text(text)
        changed = self.data(data)
        return text if changed == data else json.dumps(changed, ensure_ascii=False)

    def arguments(self, arguments: Any) -> Any:
        return self.json(arguments) if isinstance(arguments, str) else self.data(arguments)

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

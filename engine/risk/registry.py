"""The values that a session has mentioned. Blocked values never come here."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from engine.values.entities import Entity, subject_of


class Value(NamedTuple):
    value_id: int
    entity_type: str
    value: str
    # Where it first stood, in the text as typed. The turn is None while only a title or note has held it.
    first_turn: int | None
    start: int
    end: int
    count: int  # type: ignore[assignment]
    # A part of another value, such as a first name whose full name came later, is not counted as distinct.
    superseded: bool = False
    grain: str = ""
    # The coarse fact that it keeps when it is generalised.
    hint: str = ""
    # Any made-up value would mislead, as another state does, so a placeholder stands in for it.
    placeholder_only: bool = False
    # What first found it. Sessions from before this was recorded have none.
    recognizer: str = ""

    @property
    def subject(self) -> str:
        return subject_of(self.entity_type, self.grain)

    def __repr__(self) -> str:
        return f"Value({self.value_id}, {self.entity_type}, first_turn={self.first_turn}, count={self.count})"


@dataclass(slots=True)
class Registry:
    values: dict[int, Value] = field(default_factory=dict)
    # Values that turned out to be blocked ones. Stored messages may still point to their ids.
    retired: dict[int, str] = field(default_factory=dict)
    # Each blocked type that was found, with the recognizer that found it.
    blocked_by: frozenset[tuple[str, str]] = frozenset()

    def add(self, entity: Entity, text: str, *, hint: str = "", placeholder_only: bool = False) -> int:
        value_id = len(self.values) + len(self.retired) + 1
        self.values[value_id] = Value(
            value_id,
            entity.entity_type,
            text,
            None,
            entity.start,
            entity.end,
            0,
            False,
            entity.grain,
            hint,
            placeholder_only,
            recognizer=entity.recognizer,
        )
        return value_id

    def mention(self, value_id: int, turn: int, start: int, end: int) -> None:
        value = self.values[value_id]
        if value.first_turn is None:
            value = value._replace(first_turn=turn, start=start, end=end)
        self.values[value_id] = value._replace(count=value.count + 1)

    def supersede(self, value_id: int) -> None:
        self.values[value_id] = self.values[value_id]._replace(superseded=True)

    def retire(self, value_id: int, blocked_type: str) -> None:
        del self.values[value_id]
        self.retired[value_id] = blocked_type

    def distinct(self) -> int:
        return sum(1 for value in self.values.values() if value.count and not value.superseded)

    def copy(self) -> Self:
        return type(self)(dict(self.values), dict(self.retired), self.blocked_by)

    def to_dict(self) -> dict[str, Any]:
        return {
            "values": list(map(list, self.values.values())),
            "retired": list(map(list, self.retired.items())),
            "blocked_by": sorted(map(list, self.blocked_by)),
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        blocked_by = frozenset((kind, name) for kind, name in data.get("blocked_by", ()))
        return cls({row[0]: Value(*row) for row in data["values"]}, dict(data["retired"]), blocked_by)

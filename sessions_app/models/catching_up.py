"""For tables that turns do not write to directly, because on PostgreSQL they would wait for each other there."""

from typing import Any, Protocol, TypeVar, cast

from django.db import connection, models
from django.db.models.sql import Query

Row = TypeVar("Row", bound=models.Model)


def writers_overlap() -> bool:
    """SQLite runs one writing transaction at a time, so a queue would gain nothing there."""
    return connection.vendor != "sqlite"


class _HasQueue(Protocol):
    def catch_up(self) -> None: ...


class _Query(Query):
    def get_compiler(self, *args: Any, **options: Any) -> Any:
        """Every way of reading comes through here, at the moment when it runs."""
        cast(_HasQueue, self.model).catch_up()
        return super().get_compiler(*args, **options)


class CaughtUp(models.QuerySet[Row]):
    """Each query first calls its model's `catch_up`, and so meets all that was committed before it."""

    def __init__(self, model: type[Row] | None = None, query: Query | None = None, *args: Any, **options: Any) -> None:
        super().__init__(model, query or _Query(model), *args, **options)

    def update(self, **values: Any) -> int:
        cast(_HasQueue, self.model).catch_up()
        return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        cast(_HasQueue, self.model).catch_up()
        return super().delete()

"""Queries that every message runs. Django takes longer to write their SQL than the database takes to run it."""

from collections.abc import Callable
from copy import copy
from typing import Any, Generic, TypeVar

from django.db import connections
from django.db.models import Expression, Field, QuerySet

Row = TypeVar("Row")


class Slot(Expression):
    """Stands for a value that each run of a `Prepared` query gives by name."""

    def __init__(self, name: str, kind: type["Field[Any, Any]"]) -> None:
        super().__init__(output_field=kind())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class Prepared(Generic[Row]):
    """Decorates a function that builds a queryset. Its SQL is written once, and each call gives the rows as a list."""

    def __init__(self, build: Callable[[], QuerySet[Any, Row]]) -> None:
        self._build = build
        self._written: tuple[QuerySet[Any, Row], Any, str, tuple[Any, ...]] | None = None

    def __call__(self, **values: Any) -> list[Row]:
        queryset, compiler, sql, parameters = self._filled(values)
        # Copies, since threads share this object. Django still runs the query, and makes its rows into models.
        compiler, queryset = copy(compiler), queryset.all()
        compiler.connection, compiler.as_sql = connections[queryset.db], lambda: (sql, parameters)
        queryset.query.get_compiler = lambda *_, **__: compiler  # type: ignore[method-assign]
        return list(queryset)

    def raw(self, **values: Any) -> list[tuple[Any, ...]]:
        """The rows as the driver gives them, for when there are hundreds. JSON comes as text."""
        queryset, _, sql, parameters = self._filled(values)
        with connections[queryset.db].cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    def _filled(self, values: dict[str, Any]) -> tuple[QuerySet[Any, Row], Any, str, tuple[Any, ...]]:
        if self._written is None:
            queryset = self._build()
            compiler = queryset.query.get_compiler(queryset.db)
            sql, parameters = compiler.as_sql()
            self._written = queryset, compiler, sql, parameters
        queryset, compiler, sql, parameters = self._written
        connection = connections[queryset.db]
        filled = (
            each.output_field.get_db_prep_value(values[each.name], connection) if isinstance(each, Slot) else each
            for each in parameters
        )
        return queryset, compiler, sql, tuple(filled)

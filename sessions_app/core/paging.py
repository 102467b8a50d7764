from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet

PAGE_SIZE = 25
# Counting is linear, so counts stop here and show as "99+".
MOST_COUNTED = 100
Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    has_next: bool


def page_of(rows: QuerySet[Row], number: int) -> Page[Row]:
    found = list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
    return Page(found[:PAGE_SIZE], number, len(found) > PAGE_SIZE)


def capped_count(rows: QuerySet[Row]) -> str:
    count = len(rows.values_list("pk")[:MOST_COUNTED])
    return f"{count - 1}+" if count == MOST_COUNTED else str(count)

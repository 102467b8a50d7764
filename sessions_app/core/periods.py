from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

from django.utils import timezone


@dataclass(frozen=True)
class Period:
    """Whole days in UTC, both ends included."""

    start: date
    end: date

    @classmethod
    def last(cls, days: int) -> Self:
        today = timezone.now().date()
        return cls(today - timedelta(days - 1), today)

    @property
    def starts_at(self) -> datetime:
        return datetime.combine(self.start, time.min, UTC)

    @property
    def ends_at(self) -> datetime:
        return datetime.combine(self.end + timedelta(1), time.min, UTC)

    def days(self) -> list[date]:
        return [self.start + timedelta(offset) for offset in range((self.end - self.start).days + 1)]

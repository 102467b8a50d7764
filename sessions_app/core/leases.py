"""Which worker has a turn or a job. A lease lapses unless renewed, and a lapsed one can write nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from sessions_app.models import Job, Turn

Work = TypeVar("Work", Turn, Job)

# Work that has lost its worker this often may be what kills workers.
MOST_LAPSES = 3


class LeaseLost(Exception):
    """The work now belongs to another worker, or to none."""


@dataclass(frozen=True)
class Leases(Generic[Work]):
    """The leases on one kind of work. A row's `lease_until` is when the sweeper steps in, and null once it is done."""

    model: type[Work]
    running: str
    # In multiples of CAMP_LEASE_SECONDS.
    length: int = 1

    def ends(self) -> datetime:
        return timezone.now() + timedelta(seconds=settings.CAMP_LEASE_SECONDS * self.length)

    def queued_until(self) -> datetime:
        """Until the sweeper takes a task that no worker has picked up for lost."""
        return timezone.now() + timedelta(seconds=settings.CAMP_SWEEP_SECONDS)

    def take(self, pk: Any, attempt: int) -> int | None:
        """Start the attempt after this one, and give its number, unless another worker was quicker."""
        won = self.waiting(pk, attempt).update(status=self.running, attempt=attempt + 1, lease_until=self.ends())
        return attempt + 1 if won else None

    def waiting(self, pk: Any, attempt: int) -> QuerySet[Work]:
        return self.model.objects.filter(pk=pk, attempt=attempt, status=self.model.Status.WAITING)

    def held(self, pk: Any, attempt: int) -> QuerySet[Work]:
        return self.model.objects.filter(pk=pk, attempt=attempt, status=self.running)

    def renew(self, pk: Any, attempt: int, **progress: Any) -> None:
        if not self.held(pk, attempt).update(lease_until=self.ends(), **progress):
            raise LeaseLost

    def overdue(self) -> QuerySet[Work]:
        return self.model.objects.filter(lease_until__lt=timezone.now()).order_by()


TURNS = Leases(Turn, Turn.Status.ANSWERING)
JOBS = Leases(Job, Job.Status.RUNNING, length=4)

"""Long work as a task, with progress. A job whose task or worker was lost starts again."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from sessions_app.core import queues
from sessions_app.core.access import covers, overseen_teams
from sessions_app.core.encryption import new_wrapped_key
from sessions_app.core.errors import Refused
from sessions_app.core.leases import JOBS, MOST_LAPSES, LeaseLost
from sessions_app.core.roles import roles_of
from sessions_app.models import Job

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(hours=1)
REPORT_EVERY = 0.5
FOR_ADMINS = {Job.Kind.WHAT_IF, Job.Kind.VERIFY_AUDIT}
FOR_COMPLIANCE = set(Job.Kind) - {Job.Kind.WHAT_IF}

# Called with how much is done, and of how much.
Progress = Callable[[int, int], None]
Work = Callable[[Job, Progress], Any]


@transaction.atomic
def start_job(owner: User, kind: Job.Kind, request: Any) -> Job:
    job = Job(owner=owner, kind=kind, teams=_teams_of(owner), lease_until=JOBS.queued_until())
    job.wrapped_key = new_wrapped_key(str(job.id))
    job.sealed_request = job.cipher.seal(request, "request")
    job.save(force_insert=True)
    queues.queue_job(job.id)
    return job


def file_result(name: str, content_type: str, text: str) -> dict[str, Any]:
    """What a job returns to have a file downloaded. It is kept for an hour, or until an erasure."""
    return {"file": {"name": name, "content_type": content_type, "text": text}}


def run_job(job_id: UUID, works: dict[str, Work]) -> None:
    job = Job.objects.select_related("owner").filter(pk=job_id, status=Job.Status.WAITING).first()
    if job is None or not (attempt := JOBS.take(job_id, job.attempt)):
        return
    held = JOBS.held(job_id, attempt)
    next_report = time.monotonic() + REPORT_EVERY

    def progress(done: int, total: int) -> None:
        nonlocal next_report
        if time.monotonic() >= next_report:
            JOBS.renew(job_id, attempt, percent=min(99, 100 * done // max(total, 1)))
            next_report = time.monotonic() + REPORT_EVERY

    # What was asked may name a person, so it goes as soon as the job has ended.
    ended: dict[str, Any] = {"lease_until": None, "sealed_request": job.cipher.seal(None, "request")}
    try:
        if _teams_of(job.owner) != job.teams:
            raise Refused("The teams that you oversee have changed since you asked for this. Try again.")
        result = job.cipher.seal(works[job.kind](job, progress), "result")
        # A limit that was widened meanwhile may have let more into the result.
        now = _teams_of(job.owner)
        ended["teams"] = None if now is None or job.teams is None else sorted({*now, *job.teams})
        held.update(status=Job.Status.DONE, percent=100, sealed_result=result, **ended)
    except LeaseLost:
        return
    except Refused as refusal:
        held.update(status=Job.Status.FAILED, error=str(refusal), **ended)
    except Exception:
        logger.exception("Job %s failed", job_id)
        held.update(status=Job.Status.FAILED, error="Something went wrong inside CAMP. Try again.", **ended)


def sweep_jobs() -> None:
    for job in JOBS.overdue().only("attempt"):
        lapsed = JOBS.overdue().filter(pk=job.pk)
        if job.attempt >= MOST_LAPSES:
            error, nothing = "It was interrupted each time. Try again.", job.cipher.seal(None, "request")
            lapsed.update(status=Job.Status.FAILED, error=error, lease_until=None, sealed_request=nothing)
        elif lapsed.update(status=Job.Status.WAITING, lease_until=JOBS.queued_until()):
            queues.queue_job(job.pk)
    for job in Job.objects.filter(lease_until=None, created_at__lt=timezone.now() - KEPT_FOR).only("pk"):
        job.delete()


def own_jobs(user: User) -> QuerySet[Job]:
    roles = roles_of(user)
    kinds = [*(FOR_ADMINS if roles.admin else ()), *(FOR_COMPLIANCE if roles.compliance else ())]
    jobs, teams = Job.objects.filter(owner=user, kind__in=kinds), overseen_teams(user)
    return jobs.filter(pk__in=[pk for pk, held in jobs.values_list("pk", "teams") if covers(teams, held)])


def _teams_of(user: User) -> list[int] | None:
    return None if (teams := overseen_teams(user)) is None else sorted(teams)

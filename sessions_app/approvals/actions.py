"""Deciding on a request, and the other ways in which it ends."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from sessions_app import audit
from sessions_app.approvals.selectors import is_open, may_approve
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.models import Approval, AuditEvent

Status = Approval.Status


@transaction.atomic
def decide(officer: User, approval: Approval, *, approves: bool) -> None:
    """An approval that has not been used can still be declined."""
    if officer == approval.requester:
        raise Refused("Nobody decides on their own request. Another officer must.")
    if not may_approve(officer).filter(pk=approval.pk).exists():
        raise Refused("Only an officer who oversees all of its teams can decide on this request.")
    row = Approval.objects.filter(is_open(), pk=approval.pk)
    if approves:
        until = timezone.now() + timedelta(hours=settings.CAMP_APPROVAL_HOURS)
        is_decided = row.filter(status=Status.WAITING).update(
            status=Status.APPROVED, decided_by=officer, expires_at=until
        )
    else:
        is_decided = end(row, Status.DECLINED, decided_by=officer)
    if not is_decided:
        raise _too_late(approval.pk)
    record(audit.Action.APPROVAL_GIVEN if approves else audit.Action.APPROVAL_DECLINED, officer, approval)


@transaction.atomic
def withdraw(user: User, approval: Approval) -> None:
    if user != approval.requester:
        raise Refused("Only the person who asked can withdraw a request.")
    if not end(Approval.objects.filter(is_open(), pk=approval.pk), Status.WITHDRAWN):
        raise _too_late(approval.pk)
    record(audit.Action.APPROVAL_WITHDRAWN, user, approval)


def expire() -> None:
    overdue = Approval.objects.filter(status__in=Approval.OPEN, expires_at__lte=timezone.now())
    if overdue.exists():
        end(overdue, Status.EXPIRED)


def end(approvals: QuerySet[Approval], status: Approval.Status, **more: Any) -> int:
    """One UPDATE, so that of two who would end a request, only one does."""
    still_open = approvals.filter(status__in=Approval.OPEN)
    teams = set(still_open.values_list("teams", flat=True))
    if ended := still_open.update(status=status, wrapped_key=b"", sealed_act=None, **more):
        events.refresh_dashboard(*teams)
    return ended


def record(action: AuditEvent.Action, actor: User, approval: Approval) -> None:
    sessions = list(approval.sessions.values_list("pk", flat=True)[:2])
    details = {"approval": str(approval), "what": approval.summary, "asked_by": approval.requester.username}
    audit.record(action, actor, sessions[0] if len(sessions) == 1 else None, **details, reason=approval.reason)
    events.refresh_dashboard(*Approval.objects.filter(pk=approval.pk).values_list("teams", flat=True))


def _too_late(approval_id: UUID) -> Refused:
    return Refused(f"This request is already {Approval.objects.get(pk=approval_id).state}.")

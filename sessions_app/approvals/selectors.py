from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from sessions_app.core.access import overseen_teams
from sessions_app.core.errors import Refused
from sessions_app.core.roles import Role, holders_of, roles_of
from sessions_app.models import Approval, Team


def is_open() -> Q:
    return Q(status__in=Approval.OPEN, expires_at__gt=timezone.now())


def visible_to(user: User) -> QuerySet[Approval]:
    """An officer sees what lies wholly within their teams. An admin sees only their own."""
    roles, approvals = roles_of(user), Approval.objects.select_related("requester", "decided_by")
    if not roles.compliance:
        approvals = approvals.filter(requester=user) if roles.admin else approvals.none()
    # A policy is no team's, so a limit does not hide an admin's own request about one.
    within = _within_teams(user)
    return approvals.filter(within and within | Q(requester=user, kind=Approval.Kind.RETENTION))


def may_approve(user: User) -> QuerySet[Approval]:
    return visible_to(user).exclude(requester=user) if roles_of(user).compliance else Approval.objects.none()


def waiting_for(user: User) -> QuerySet[Approval]:
    return may_approve(user).filter(is_open(), status=Approval.Status.WAITING)


def has_an_approver(approval: Approval) -> bool:
    return any(may_approve(officer).filter(pk=approval.pk).exists() for officer in holders_of(Role.COMPLIANCE))


def approved_act(user: User, kind: Approval.Kind, approval_id: str) -> dict[str, Any]:
    """With its reason, for carrying it out without typing it again. It must still pass the gate."""
    try:
        own = visible_to(user).filter(is_open(), requester=user, kind=kind, status=Approval.Status.APPROVED)
        approval = own.get(pk=UUID(approval_id))
    except (ValueError, Approval.DoesNotExist):
        raise Refused("That approval has been used, has expired or is not yours. Ask again.") from None
    return approval.act | {"reason": approval.reason}


def _within_teams(user: User) -> Q:
    if (teams := overseen_teams(user)) is None:
        return Q()
    return Q(needs_every_team=False) & ~Q(teams__in=Team.objects.exclude(pk__in=teams))

from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import In

from sessions_app.core.access import overseen_teams
from sessions_app.core.periods import Period
from sessions_app.core.roles import roles_of
from sessions_app.models import AuditEvent, ChatSession

FEW_SESSIONS = 100


def overseen_events(user: User) -> QuerySet[AuditEvent]:
    """A limited officer has the rows and erasure receipts of their teams' sessions, and their own rows about none."""
    if not roles_of(user).oversees:
        return AuditEvent.objects.none()
    if (teams := overseen_teams(user)) is None:
        return AuditEvent.objects.all()
    receipts = Q(action=AuditEvent.Action.ERASED, details__team_id__in=sorted(teams))
    return AuditEvent.objects.filter(_of_sessions(teams) | receipts | Q(session_id=None, actor=user.username))


def _of_sessions(teams: frozenset[int]) -> Q:
    """A few sessions' rows are found by index. Those of many are common enough to be met by reading from the end."""
    sessions = ChatSession.objects.filter(team__in=teams)
    if len(ids := list(sessions.values_list("pk", flat=True)[: FEW_SESSIONS + 1])) <= FEW_SESSIONS:
        return Q(session_id__in=ids)
    return Q(In(Subquery(ChatSession.objects.filter(pk=OuterRef("session_id")).values("team")), sorted(teams)))


def audit_trail(user: User, filters: dict[str, Any]) -> QuerySet[AuditEvent]:
    events = overseen_events(user)
    lookups = {"action": "action", "actor": "actor__iexact"}
    events = events.filter(**{lookup: filters[name] for name, lookup in lookups.items() if filters.get(name)})
    if digits := str(filters.get("session") or "").replace("-", ""):
        events = events.filter(session_id__range=(digits.ljust(32, "0"), digits.ljust(32, "f")))
    zone = ZoneInfo(filters.get("zone") or "UTC")
    if start := filters.get("start"):
        events = events.filter(at__gte=Period(start, start).starts_at.replace(tzinfo=zone))
    if end := filters.get("end"):
        events = events.filter(at__lt=Period(end, end).ends_at.replace(tzinfo=zone))
    return events.order_by("-number")


def with_way_in(events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
    return events.annotate(way_in=Subquery(ChatSession.objects.filter(pk=OuterRef("session_id")).values("way_in")))


def way_in(event: AuditEvent) -> str:
    """For a row from `with_way_in`: "chat" or "gateway", and nothing if it is about no session."""
    return vars(event).get("way_in") or ""

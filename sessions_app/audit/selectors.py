import heapq
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, QuerySet, Subquery

from sessions_app.core.access import overseen_teams
from sessions_app.core.paging import PAGE_SIZE, Page, page_of
from sessions_app.core.periods import Period
from sessions_app.core.roles import roles_of
from sessions_app.models import AuditEvent, ChatSession


def overseen_events(user: User) -> QuerySet[AuditEvent]:
    if not roles_of(user).oversees:
        return AuditEvent.objects.none()
    return AuditEvent.objects.filter(reduce(or_, _parts(user), Q()))


def _parts(user: User) -> list[Q]:
    """A limited officer has the rows and erasure receipts of their teams' sessions, and their own rows about none."""
    if (teams := overseen_teams(user)) is None:
        return []
    return [*(Q(team_id=team) for team in sorted(teams)), Q(session_id=None, actor=user.username)]


def page_of_trail(user: User, filters: dict[str, Any], number: int) -> Page[AuditEvent]:
    """Each part's newest rows come from its own index, however many rows of other teams are newer."""
    # One user's rows have a narrower index of their own.
    if filters.get("actor") or not (roles_of(user).oversees and (parts := _parts(user))):
        return page_of(audit_trail(user, filters), number)
    matching = _matching(AuditEvent.objects.all(), filters).values_list("number", flat=True)
    needed = number * PAGE_SIZE + 1
    newest = heapq.nlargest(needed, {row for part in parts for row in matching.filter(part)[:needed]})
    found = page_of(AuditEvent.sealed.filter(number__in=newest[needed - PAGE_SIZE - 1 :]).order_by("-number"), 1)
    return replace(found, number=number)


def audit_trail(user: User, filters: dict[str, Any]) -> QuerySet[AuditEvent]:
    return _matching(overseen_events(user), filters)


def _matching(events: QuerySet[AuditEvent], filters: dict[str, Any]) -> QuerySet[AuditEvent]:
    if action := filters.get("action"):
        events = events.filter(action=action)
    if actor := filters.get("actor"):
        # The index holds names as they are spelt, and no user is ever renamed or deleted.
        spellings = User.objects.filter(username__iexact=actor).values_list("username", flat=True)
        events = events.filter(actor__in=list(spellings) or [actor])
    if digits := str(filters.get("session") or "").replace("-", ""):
        # As a subquery, or SQLite would walk a team's index in place of the sessions'.
        about = AuditEvent.sealed.filter(session_id__range=(digits.ljust(32, "0"), digits.ljust(32, "f")))
        events = events.filter(number__in=about.values("number"))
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

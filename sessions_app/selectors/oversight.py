"""Everybody's sessions, the alerts and the audit trail, for those who may oversee them."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Model, QuerySet

from engine.risk import Band
from sessions_app.models import Alert, AuditEvent, ChatSession
from sessions_app.roles import roles_of
from sessions_app.selectors.periods import Period

PAGE_SIZE = 25
# Counting is linear, so counts stop here and show as "99+".
MOST_COUNTED = 100
ORDERS = {"activity": ["updated_at"], "score": ["score", "updated_at"], "blocks": ["block_count", "updated_at"]}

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
    count = len(rows.order_by().values_list("pk")[:MOST_COUNTED])
    return f"{count - 1}+" if count == MOST_COUNTED else str(count)


def overseen_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    sessions = ChatSession.objects.all() if roles_of(user).oversees else ChatSession.objects.none()
    return sessions.select_related("owner", "team", "policy")


def find_sessions(user: User, period: Period, filters: dict[str, Any], order: str) -> QuerySet[ChatSession]:
    """`order` is a key of ORDERS, with a minus sign for the highest first."""
    sessions = _listed(user).filter(updated_at__gte=period.starts_at, updated_at__lt=period.ends_at)
    exact = {name: filters[name] for name in ("team", "policy", "band", "review") if filters.get(name)}
    if agent := filters.get("agent"):
        exact["owner__in"] = User.objects.filter(username__iexact=agent)
    if triggered := filters.get("triggered"):
        exact["trigger_turn__isnull"] = triggered == "no"
    if blocks := filters.get("blocks"):
        exact["block_count__gt" if blocks == "yes" else "block_count"] = 0
    sign = "-" if order.startswith("-") else ""
    return sessions.filter(**exact).order_by(*(sign + name for name in ORDERS[order.lstrip("-")]))


def review_queue(user: User) -> QuerySet[ChatSession]:
    risky = _listed(user).filter(review=ChatSession.Review.UNREVIEWED, band__in=[Band.HIGH, Band.CRITICAL])
    return risky.order_by("-score", "-updated_at")


def open_alerts(user: User) -> QuerySet[Alert]:
    alerts = Alert.objects.filter(acknowledged_by=None) if roles_of(user).oversees else Alert.objects.none()
    return alerts.order_by("-id")


def audit_trail(user: User, filters: dict[str, Any]) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.all() if roles_of(user).oversees else AuditEvent.objects.none()
    lookups = {"action": "action", "actor": "actor__iexact", "session": "session_id"}
    events = events.filter(**{lookup: filters[name] for name, lookup in lookups.items() if filters.get(name)})
    if filters.get("start"):
        events = events.filter(at__gte=Period(filters["start"], filters["start"]).starts_at)
    if filters.get("end"):
        events = events.filter(at__lt=Period(filters["end"], filters["end"]).ends_at)
    return events.order_by("-number")


def _listed(user: User) -> QuerySet[ChatSession]:
    return overseen_sessions(user).filter(turn_count__gt=0).defer("sealed_state", "sealed_title", "wrapped_key")

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from sessions_app.core.periods import Period
from sessions_app.core.roles import roles_of
from sessions_app.models import AuditEvent


def audit_trail(user: User, filters: dict[str, Any]) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.all() if roles_of(user).oversees else AuditEvent.objects.none()
    lookups = {"action": "action", "actor": "actor__iexact", "session": "session_id"}
    events = events.filter(**{lookup: filters[name] for name, lookup in lookups.items() if filters.get(name)})
    if filters.get("start"):
        events = events.filter(at__gte=Period(filters["start"], filters["start"]).starts_at)
    if filters.get("end"):
        events = events.filter(at__lt=Period(filters["end"], filters["end"]).ends_at)
    return events.order_by("-number")

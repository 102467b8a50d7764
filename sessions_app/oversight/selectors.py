"""Everybody's sessions, the alerts and the audit trail, for those who may oversee them."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Func, QuerySet

from engine import Band
from sessions_app.core.access import overseen_sessions
from sessions_app.core.periods import Period
from sessions_app.models import ChatSession

ORDERS = {"activity": ["updated_at"], "score": ["score", "updated_at"], "blocks": ["block_count", "updated_at"]}


def find_sessions(user: User, period: Period | None, filters: dict[str, Any], order: str) -> QuerySet[ChatSession]:
    """`order` is a key of ORDERS, with a minus sign for the highest first."""
    wanted: dict[str, Any] = {"updated_at__gte": period.starts_at, "updated_at__lt": period.ends_at} if period else {}
    wanted |= {name: filters[name] for name in ("band", "review", "way_in") if filters.get(name)}
    wanted |= {f"{name}_id": filters[name].pk for name in ("team", "policy") if filters.get(name)}
    if agent := filters.get("agent"):
        wanted["owner_id__in"] = User.objects.filter(username__iexact=agent).values("pk")
    if triggered := filters.get("triggered"):
        wanted["trigger_turn__isnull"] = triggered == "no"
    if blocks := filters.get("blocks"):
        wanted["block_count__gt" if blocks == "yes" else "block_count"] = 0
    if held := filters.get("held"):
        wanted["on_hold"] = held == "yes"
    sign, columns = "-" if order.startswith("-") else "", ORDERS[order.lstrip("-")]
    return _filter_along(_listed(user), columns[0], wanted).order_by(*(sign + name for name in columns))


def review_queue(user: User) -> QuerySet[ChatSession]:
    risky = _listed(user).filter(review=ChatSession.Review.UNREVIEWED, band__in=[Band.HIGH, Band.CRITICAL])
    return risky.order_by("-score", "-updated_at")


def _listed(user: User) -> QuerySet[ChatSession]:
    return (
        overseen_sessions(user)
        .filter(turn_count__gt=0, is_test=False)
        .defer("sealed_state", "sealed_title", "wrapped_key")
    )


class _Unindexed(Func):
    """A column for which SQLite picks no index. Other databases keep statistics, and choose for themselves."""

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s", **context)


def _filter_along(sessions: QuerySet[ChatSession], sorted_by: str, wanted: dict[str, Any]) -> QuerySet[ChatSession]:
    """Walk the order's index and stop at a full page. SQLite would rather use a filter's, then sort every match."""
    for lookup, value in wanted.items():
        column = lookup.partition("__")[0]
        # Holds are few, and have an index of their own.
        if column == sorted_by or (lookup, value) == ("on_hold", True):
            sessions = sessions.filter(**{lookup: value})
        else:
            sessions = sessions.alias(**{f"plain_{column}": _Unindexed(column)}).filter(**{f"plain_{lookup}": value})
    return sessions

"""Lists of the sessions that a user oversees."""

import json
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Func, QuerySet, TextField
from django.db.models.functions import Cast

from engine import ENTITY_TYPES
from sessions_app.core.access import overseen_teams
from sessions_app.core.periods import Period
from sessions_app.models import ChatSession
from sessions_app.models.sessions import NEEDS_REVIEW, OWN_TYPE

ORDERS = {
    "activity": ["updated_at"],
    "exposure": ["exposure", "updated_at"],
    "score": ["score", "updated_at"],
    "blocks": ["block_count", "updated_at"],
}


def find_sessions(user: User, period: Period | None, filters: dict[str, Any], order: str) -> QuerySet[ChatSession]:
    """`order` is a key of ORDERS, with a minus sign for the highest first."""
    wanted: dict[str, Any] = {"updated_at__gte": period.starts_at, "updated_at__lt": period.ends_at} if period else {}
    wanted |= {name: filters[name] for name in ("band", "review", "way_in") if filters.get(name)}
    wanted |= {f"{name}_id": filters[name].pk for name in ("team", "policy") if filters.get(name)}
    if agent := filters.get("agent"):
        wanted["owner_id__in"] = User.objects.filter(username__iexact=agent).values("pk")
    if triggered := filters.get("triggered"):
        wanted["trigger_turn__isnull"] = triggered == "no"
    for name, column in (("blocks", "block_count"), ("identifying", "identifying_left")):
        if answer := filters.get(name):
            wanted[f"{column}__gt" if answer == "yes" else column] = 0
    if held := filters.get("held"):
        wanted["on_hold"] = held == "yes"
    if exposure := filters.get("exposure"):
        wanted["exposure_band"] = exposure
    if kind := filters.get("sent"):
        wanted["types_left__contains"] = f",{kind if kind in ENTITY_TYPES else OWN_TYPE},"
    sign, columns = "-" if order.startswith("-") else "", ORDERS[order.lstrip("-")]
    sessions = _filter_along(_listed(user), columns[0], wanted)
    if kind and kind not in ENTITY_TYPES:
        sessions = sessions.alias(sent=Cast("sent_in_clear", TextField())).filter(sent__contains=json.dumps(kind))
    return sessions.order_by(*(sign + name for name in columns))


def review_queue(user: User, *, only_identifying: bool = False) -> QuerySet[ChatSession]:
    wanted = {"identifying_left__gt": 0} if only_identifying else {}
    return _filter_along(_listed(user).filter(NEEDS_REVIEW), "exposure", wanted).order_by("-exposure", "-updated_at")


def still_estimated(user: User) -> QuerySet[ChatSession]:
    """Stored before an upgrade, and not yet read by the sweep."""
    return _overseen(user).filter(is_estimated=True)


def _listed(user: User) -> QuerySet[ChatSession]:
    sessions = _overseen(user).filter(turn_count__gt=0, is_test=False).select_related("owner", "team", "policy")
    return sessions.defer("sealed_state", "sealed_title", "wrapped_key")


def _overseen(user: User) -> QuerySet[ChatSession]:
    """As `overseen_sessions`, whose filter would draw SQLite to the index of teams."""
    teams = overseen_teams(user)
    return _filter_along(ChatSession.objects.all(), "", {} if teams is None else {"team_id__in": sorted(teams)})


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

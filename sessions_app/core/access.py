from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.cache import never_cache

from sessions_app.core.errors import Refused
from sessions_app.core.roles import Roles, roles_of
from sessions_app.models import ChatSession, Team, TeamLimit

View = Callable[..., HttpResponseBase]
# Teams' ids. None is every team, and the sessions of no team.
Teams = frozenset[int] | None


class SignedInRequest(HttpRequest):
    user: User


def requires(allowed: Callable[[Roles], bool]) -> Callable[[View], View]:
    """For a view that needs a role. No cache may keep its response, and a refusal comes back as JSON."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not allowed(roles_of(request.user)):
                raise PermissionDenied
            try:
                return view(request, **arguments)
            except Refused as refusal:
                return JsonResponse({"error": str(refusal)}, status=refusal.status)

        return never_cache(login_required(guarded))

    return decorate


for_support = requires(lambda roles: roles.support)
for_overseers = requires(lambda roles: roles.oversees)
for_compliance = requires(lambda roles: roles.compliance)


def roles_context(request: HttpRequest) -> dict[str, object]:
    # A request refused by the first middleware has no user yet.
    user = getattr(request, "user", AnonymousUser())
    return {"roles": roles_of(user), "limited_to": lambda: limit_in_words(user)}


def overseen_teams(user: User | AnonymousUser) -> Teams:
    if not roles_of(user).oversees:
        return frozenset()
    rows = list(TeamLimit.objects.filter(pk=user.pk).values_list("teams", "teams__is_retired"))
    return frozenset(team for team, retired in rows if team and not retired) if rows else None


def in_overseen_teams(user: User | AnonymousUser, field: str = "team") -> Q:
    """A filter for rows whose `field` is a team, such as "session__team". It checks the role too."""
    teams = overseen_teams(user)
    return Q() if teams is None else Q(**{f"{field}__in": sorted(teams)})


def covers(teams: Teams, others: Iterable[int] | None) -> bool:
    return teams is None or (others is not None and teams.issuperset(others))


def limit_in_words(user: User | AnonymousUser) -> str:
    """Empty for a user who oversees every team."""
    if (teams := overseen_teams(user)) is None:
        return ""
    return ", ".join(Team.objects.filter(pk__in=teams).values_list("name", flat=True)) or "no team"


def overseen_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    return ChatSession.objects.filter(in_overseen_teams(user)).select_related("owner", "team", "policy")

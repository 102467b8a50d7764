from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache

from sessions_app.core.errors import Refused
from sessions_app.core.roles import Roles, roles_of
from sessions_app.models import ChatSession, TeamLimit

View = Callable[..., HttpResponse]


class SignedInRequest(HttpRequest):
    user: User


def requires(allowed: Callable[[Roles], bool]) -> Callable[[View], View]:
    """For a view that needs a role. No cache may keep its response, and a refusal comes back as JSON."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not allowed(roles_of(request.user)):
                raise PermissionDenied
            try:
                return view(request, **arguments)
            except Refused as refusal:
                return JsonResponse({"error": str(refusal)}, status=400)

        return never_cache(login_required(guarded))

    return decorate


for_support = requires(lambda roles: roles.support)
for_overseers = requires(lambda roles: roles.oversees)
for_compliance = requires(lambda roles: roles.compliance)


def roles_context(request: HttpRequest) -> dict[str, Roles]:
    # A request refused by the first middleware has no user yet.
    return {"roles": roles_of(request.user) if hasattr(request, "user") else Roles()}


def overseen_teams(user: User | AnonymousUser) -> frozenset[int] | None:
    """The ids of the teams whose sessions this user oversees. None is every team, and the sessions of no team."""
    if not roles_of(user).oversees:
        return frozenset()
    rows = list(TeamLimit.objects.filter(pk=user.pk).values_list("teams", "teams__is_retired"))
    return frozenset(team for team, retired in rows if team and not retired) if rows else None


def in_overseen_teams(user: User | AnonymousUser, field: str = "team") -> Q:
    """A filter for rows whose `field` is a team, such as "session__team". It checks the role too."""
    teams = overseen_teams(user)
    return Q() if teams is None else Q(**{f"{field}__in": sorted(teams)})


def overseen_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    return ChatSession.objects.filter(in_overseen_teams(user)).select_related("owner", "team", "policy")

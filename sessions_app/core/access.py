from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache

from sessions_app.core.errors import Refused
from sessions_app.core.roles import Roles, roles_of
from sessions_app.models import ChatSession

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


def overseen_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    sessions = ChatSession.objects.all() if roles_of(user).oversees else ChatSession.objects.none()
    return sessions.select_related("owner", "team", "policy")

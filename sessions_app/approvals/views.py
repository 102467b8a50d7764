from uuid import UUID

from django.conf import settings
from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from sessions_app.approvals import actions
from sessions_app.approvals.selectors import is_open, visible_to, waiting_for
from sessions_app.core.access import SignedInRequest, for_compliance, for_overseers
from sessions_app.core.errors import Refused
from sessions_app.core.filters import Filters
from sessions_app.core.paging import page_of
from sessions_app.models import Approval, ChatSession


@for_overseers
def page(request: SignedInRequest) -> HttpResponse:
    sessions = Prefetch("sessions", ChatSession.objects.only("on_hold"))
    visible = visible_to(request.user).prefetch_related(sessions, "teams").order_by("-created_at")
    undecided_or_own = Q(status=Approval.Status.WAITING) | Q(requester=request.user)
    context = {
        "to_decide": waiting_for(request.user).prefetch_related(sessions, "teams").order_by("created_at"),
        "own": visible.filter(is_open(), requester=request.user),
        "page": page_of(visible.exclude(is_open() & undecided_or_own), Filters(request.GET).page_number),
        "hours": settings.CAMP_APPROVAL_HOURS,
    }
    return render(request, "approvals/list.html", context)


@for_compliance
@require_POST
def decide(request: SignedInRequest, approval_id: UUID) -> HttpResponse:
    approval = get_object_or_404(visible_to(request.user), pk=approval_id)
    if (verdict := request.POST.get("verdict")) not in ("approve", "decline"):
        raise Refused("A verdict is approve or decline.")
    actions.decide(request.user, approval, approves=verdict == "approve")
    return JsonResponse({})


@for_overseers
@require_POST
def withdraw(request: SignedInRequest, approval_id: UUID) -> HttpResponse:
    actions.withdraw(request.user, get_object_or_404(visible_to(request.user), pk=approval_id))
    return JsonResponse({})


def approvals_context(request: HttpRequest) -> dict[str, object]:
    """The count is a function, so that only a page that shows it pays for it."""
    return {
        "needs_approval": settings.CAMP_REQUIRE_APPROVAL,
        "approvals_waiting": lambda: waiting_for(request.user).count() if request.user.is_authenticated else 0,
    }

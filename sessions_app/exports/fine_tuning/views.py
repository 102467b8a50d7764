from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sessions_app.core.access import SignedInRequest, for_compliance, overseen_sessions
from sessions_app.core.errors import Refused
from sessions_app.core.job_views import started
from sessions_app.core.paging import capped_count, page_of
from sessions_app.exports.fine_tuning.actions import start_export
from sessions_app.exports.fine_tuning.selectors import data_sets, exportable
from sessions_app.models import ChatSession
from sessions_app.oversight.filters import SessionFilters
from sessions_app.oversight.selectors import find_sessions


@for_compliance
def page(request: SignedInRequest) -> HttpResponse:
    filters = SessionFilters(request.GET, request.user)
    sessions = exportable(request.user, _matching(request, filters))
    context = {
        "filters": filters,
        "period": filters.asked["period"],
        "page": page_of(sessions, filters.page_number),
        "count": capped_count(sessions),
        "data_sets": data_sets(request.user),
    }
    return render(request, "exports/fine_tuning.html", context)


@for_compliance
@require_POST
def export(request: SignedInRequest) -> HttpResponse:
    if request.POST.get("take") == "all":
        filters = SessionFilters(request.GET, request.user)
        # Dropping a faulty filter would export more than was asked for.
        if not filters.is_valid():
            labels = ", ".join(str(filters[name].label) for name in filters.errors)
            raise Refused(f"Correct these filters first: {labels}.")
        chosen = _matching(request, filters)
    else:
        try:
            ticked = [UUID(text) for text in request.POST.getlist("session")]
        except ValueError:
            raise Refused("That is not a session ID. Reload the page.") from None
        chosen = overseen_sessions(request.user).filter(pk__in=ticked).order_by("-updated_at")
    return started(start_export(request.user, chosen, request.POST.get("reason", "")))


def _matching(request: SignedInRequest, filters: SessionFilters) -> QuerySet[ChatSession]:
    return find_sessions(request.user, filters.asked["period"], filters.asked, "-activity")

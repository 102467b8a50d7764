"""The dashboard's page for one session."""

from uuid import UUID

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from sessions_app.actions import oversight
from sessions_app.errors import Refused
from sessions_app.models import ChatSession
from sessions_app.selectors.inspection import inspect, messages_sent
from sessions_app.selectors.oversight import overseen_sessions
from sessions_app.views.access import SignedInRequest, for_compliance, for_overseers


@for_overseers
def page(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = _overseen(request, session_id)
    oversight.record_view(request.user, session, continuing="X-Live-Refresh" in request.headers)
    return render(request, "dashboard/session.html", inspect(session))


@for_overseers
def sent(request: SignedInRequest, session_id: UUID, number: int) -> HttpResponse:
    session = _overseen(request, session_id)
    row = get_object_or_404(session.requests.filter(number__lte=session.request_count), number=number)
    oversight.record_view(request.user, session, continuing=True)
    return render(request, "dashboard/session/request.html", {"sent": messages_sent(row)})


@for_overseers
@require_POST
def reveal(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = _overseen(request, session_id)
    try:
        value_id = forms.IntegerField(required=False).clean(request.POST.get("value"))
    except forms.ValidationError:
        raise Refused("Give the value's number in the vault.") from None
    return JsonResponse({"texts": oversight.reveal(request.user, session, request.POST.get("reason", ""), value_id)})


@for_compliance
@require_POST
def review(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = _overseen(request, session_id)
    oversight.review(request.user, session, request.POST.get("verdict", ""), request.POST.get("note", ""))
    return JsonResponse({})


def _overseen(request: SignedInRequest, session_id: UUID) -> ChatSession:
    return get_object_or_404(overseen_sessions(request.user), pk=session_id)

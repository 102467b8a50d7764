"""The dashboard's page for one session."""

from uuid import UUID

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from sessions_app.audit.selectors import audit_trail
from sessions_app.core.access import SignedInRequest, for_compliance, for_overseers, overseen_sessions
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession
from sessions_app.oversight import actions
from sessions_app.oversight.inspection import inspect, messages_sent
from sessions_app.oversight.verdict import verdict_after_erasure


@for_overseers
def page(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = get_object_or_404(overseen_sessions(request.user), pk=session_id)
    actions.record_view(request.user, session, continuing="X-Live-Refresh" in request.headers)
    if session.erased_at:
        erasure = audit_trail(request.user, {"session": session.id, "action": AuditEvent.Action.SESSION_ERASED}).first()
        # A receipt may also cover sessions of teams that this officer does not oversee.
        receipt = erasure and audit_trail(request.user, {}).filter(number=erasure.details["receipt"]).first()
        context = {"session": session, "receipt": receipt, "verdict": verdict_after_erasure(session)}
        return render(request, "oversight/session/erased.html", context)
    return render(request, "oversight/session.html", inspect(session, request.GET.get("page")))


@for_overseers
def sent(request: SignedInRequest, session_id: UUID, number: int) -> HttpResponse:
    session = _overseen(request, session_id)
    row = get_object_or_404(session.requests.filter(number__lte=session.request_count), number=number)
    actions.record_view(request.user, session, continuing=True)
    return render(request, "oversight/session/request.html", {"sent": messages_sent(row)})


@for_overseers
@require_POST
def reveal(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = _overseen(request, session_id)
    try:
        value_id = forms.IntegerField(required=False).clean(request.POST.get("value"))
    except forms.ValidationError:
        raise Refused("Give the value's number in the vault.") from None
    return JsonResponse({"texts": actions.reveal(request.user, session, request.POST.get("reason", ""), value_id)})


@for_compliance
@require_POST
def review(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = _overseen(request, session_id)
    actions.review(request.user, session, request.POST.get("verdict", ""), request.POST.get("note", ""))
    return JsonResponse({})


def _overseen(request: SignedInRequest, session_id: UUID) -> ChatSession:
    return get_object_or_404(overseen_sessions(request.user), pk=session_id, erased_at=None)

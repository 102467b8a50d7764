from uuid import UUID

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from sessions_app.chat.corrections import actions
from sessions_app.chat.corrections.selectors import correction_options
from sessions_app.chat.selectors import own_sessions
from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.core.errors import Refused
from sessions_app.models import ChatSession


class LiftForm(forms.Form):
    value = forms.IntegerField()
    text = forms.CharField()


@for_support
def options(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    return JsonResponse(correction_options(_own(request, session_id)))


@for_support
@require_POST
def hide(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    actions.hide_value(_own(request, session_id).id, request.POST.get("text", ""), request.POST.get("type", ""))
    return JsonResponse({})


@for_support
@require_POST
def lift(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session, form = _own(request, session_id), LiftForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a highlighted value.")
    actions.lift_detection(session.id, form.cleaned_data["value"], form.cleaned_data["text"])
    return JsonResponse({})


@for_support
@require_POST
def protect(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    actions.protect_now(_own(request, session_id).id)
    return JsonResponse({})


def _own(request: SignedInRequest, session_id: UUID) -> ChatSession:
    return get_object_or_404(own_sessions(request.user), pk=session_id)

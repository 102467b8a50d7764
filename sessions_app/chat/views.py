from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from engine.text import PICTURE_ENDS
from sessions_app.chat import actions, packing
from sessions_app.chat.search import excerpts, terms_in
from sessions_app.chat.selectors import list_own_sessions, own_sessions
from sessions_app.chat.transcript import requests_for_turn
from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.core.errors import Refused
from sessions_app.files import EXTENSIONS, LARGEST_FILE, MOST_CHARACTERS
from sessions_app.files.attachments import MOST_FILES
from sessions_app.models import ChatSession, Policy
from sessions_app.pipeline.fates import what_is_hidden
from sessions_app.pipeline.screening import MAX_CHARACTERS
from sessions_app.policies.selectors import policies_open_to, usable_policies
from sessions_app.prompts.selectors import menu_for
from sessions_app.providers.selectors import config_of, model_status
from sessions_app.providers.trial_model import fetch_trial_model


class SessionSearch(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    archived = forms.BooleanField(required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=10_000)


@for_support
@ensure_csrf_cookie
def page(request: SignedInRequest, session_id: UUID | None = None) -> HttpResponse:
    session = _own(request, session_id) if session_id else None
    policy = session.policy if session else chosen_policy(request)
    policies = usable_policies(request.user)
    context = {
        "session": session,
        "extensions": ",".join(EXTENSIONS),
        "picture_ends": PICTURE_ENDS,
        "policies": policies,
        "prompts": menu_for(request.user),
        "config": {
            "session_id": session_id,
            "max_characters": MAX_CHARACTERS,
            "files": {"bytes": LARGEST_FILE, "characters": MOST_CHARACTERS, "count": MOST_FILES},
            "policy": policy.pk,
            "hiding": {} if session else {each.pk: what_is_hidden(each.current.parsed) for each in policies},
            "model": model_status(config_of(policy.provider)),
        },
    }
    return render(request, "chat/page.html", context | _listing(request))


@for_support
@require_POST
def session_list(request: SignedInRequest) -> HttpResponse:
    search = SessionSearch(request.POST)
    if not search.is_valid():
        raise Refused("A search takes up to 200 characters and a page number.")
    asked = search.cleaned_data
    return render(request, "chat/session_list.html", _listing(request, asked["q"], asked["archived"], asked["page"]))


@for_support
@require_POST
def new(request: SignedInRequest) -> HttpResponse:
    policy = chosen_policy(request, request.POST.get("policy"))
    session = actions.start_session(request.user, policy, seed=request.POST.get("seed", ""))
    return JsonResponse({"id": session.id, "url": reverse("chat-session", args=[session.id])})


@for_support
@require_POST
def rename(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    return JsonResponse({"title": actions.rename_session(_own(request, session_id), request.POST.get("title", ""))})


@for_support
@require_POST
def archive(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    archived = request.POST.get("archived") != "0"
    actions.archive_session(_own(request, session_id), archived=archived)
    return JsonResponse({"archived": archived})


@for_support
def sent(request: SignedInRequest, session_id: UUID, index: int) -> HttpResponse:
    turn = get_object_or_404(_own(request, session_id).turns.all(), index=index)
    requests = requests_for_turn(turn)
    return JsonResponse({"requests": list(map(packing.request, requests)) if "packed" in request.GET else requests})


@for_support
def model(request: SignedInRequest) -> HttpResponse:
    config = config_of(chosen_policy(request, request.GET.get("policy"), or_retired=True).provider)
    if request.method == "POST":
        fetch_trial_model(config)
    return JsonResponse(model_status(config))


def chosen_policy(request: SignedInRequest, policy_id: str | None = None, *, or_retired: bool = False) -> Policy:
    policies = policies_open_to(request.user.pk) if or_retired else usable_policies(request.user)
    try:
        policy: Policy = forms.ModelChoiceField(policies).clean(policy_id or policies.first())
    except forms.ValidationError:
        raise Refused("That policy is not available to you. Reload the page and choose another.") from None
    return policy


def _own(request: SignedInRequest, session_id: UUID) -> ChatSession:
    return get_object_or_404(own_sessions(request.user), pk=session_id)


def _listing(request: SignedInRequest, query: str = "", archived: bool = False, page: int | None = 1) -> dict[str, Any]:
    found, more = list_own_sessions(request.user, query, archived=archived, page=page or 1)
    places = excerpts(found, terms_in(query))
    rows = [(session, places.get(session.pk)) for session in found]
    return {"rows": rows, "more": more, "query": query, "archived": archived}

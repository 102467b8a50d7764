"""A customer's request, from the search to the receipt. Names travel in POST bodies, never in URLs."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from sessions_app.approvals import Kind
from sessions_app.approvals.gate import NeedsApproval
from sessions_app.approvals.selectors import approved_act
from sessions_app.audit.selectors import audit_trail
from sessions_app.core import reasons
from sessions_app.core.access import SignedInRequest, for_compliance, overseen_sessions, overseen_teams
from sessions_app.core.errors import Refused
from sessions_app.core.job_views import started
from sessions_app.models import AuditEvent
from sessions_app.pipeline.identities import Identity
from sessions_app.privacy import actions
from sessions_app.privacy.erasure import preview_erasure
from sessions_app.privacy.holdings import chosen_sessions
from sessions_app.privacy.holds import set_hold
from sessions_app.privacy.selectors import articles_holding, prompts_holding
from sessions_app.privacy.starting import start_access_request, start_erasure


@for_compliance
def find(request: SignedInRequest) -> HttpResponse:
    context: dict[str, Any] = {"query": request.POST.get("query", ""), "reason": request.POST.get("reason", "")}
    if request.method == "POST":
        context["page"] = int(number) if (number := request.POST.get("page", "")[:4]).isdecimal() else 0
        try:
            context |= _approved(request, Kind.SEARCH)
            page = context["page"]
            matches, has_more = actions.search(request.user, context["query"], context["reason"], page)
            is_unique = Identity.parse(context["query"]).is_unique
            context |= {
                "matches": matches,
                "next_page": has_more and page + 1,
                "is_unique": is_unique,
                "searched": True,
            }
            context["articles"] = articles_holding(context["query"], (), overseen_teams(request.user))
            context["prompts"] = prompts_holding(context["query"], (), overseen_teams(request.user))
        except NeedsApproval as notice:
            context["waiting"] = notice
        except Refused as refusal:
            context["problem"] = refusal
    return render(request, "privacy/find.html", context)


@for_compliance
@require_POST
def export(request: SignedInRequest) -> HttpResponse:
    asked = _approved(request, Kind.ACCESS_REQUEST) or _asked(request) | {"format": _format(request)}
    if not any(asked["chosen"].values()):
        raise Refused("Tick the values that are this person's. All others are withheld from the export.")
    return started(start_access_request(request.user, asked))


@for_compliance
@require_POST
def preview(request: SignedInRequest) -> HttpResponse:
    asked = _asked(request)
    sessions = chosen_sessions(overseen_sessions(request.user), asked["chosen"])
    context = {
        "sessions": sessions,
        "facts": preview_erasure(sessions, asked["chosen"], asked["query"], request.user),
        "carried": [(name, item) for name in ("query", "reason", "ticked") for item in request.POST.getlist(name)],
    }
    return render(request, "privacy/preview.html", context)


@for_compliance
@require_POST
def erase(request: SignedInRequest) -> HttpResponse:
    return started(start_erasure(request.user, _approved(request, Kind.ERASURE) or _asked(request)))


@for_compliance
def receipt(request: SignedInRequest, number: int) -> HttpResponse:
    event = get_object_or_404(audit_trail(request.user, {"action": AuditEvent.Action.ERASED}), number=number)
    return render(request, "privacy/receipt.html", {"receipt": event})


def _approved(request: SignedInRequest, kind: Kind) -> dict[str, Any]:
    """What was asked earlier, if the post names its approval in place of the fields."""
    return approved_act(request.user, kind, request.POST["approval"]) if "approval" in request.POST else {}


def _format(request: SignedInRequest) -> str:
    return "json" if request.POST.get("format") == "json" else "html"


def _asked(request: SignedInRequest) -> dict[str, Any]:
    """A tick is a session's id, or that and a value's number."""
    query, reason = request.POST.get("query", ""), request.POST.get("reason", "")
    Identity.parse(query)
    reasons.masked(reason)
    chosen: dict[str, list[int]] = {}
    for tick in request.POST.getlist("ticked"):
        session, _, value = tick.partition(" ")
        try:
            chosen.setdefault(str(UUID(session)), []).extend([int(value)] if value else [])
        except ValueError:
            raise Refused("That is not a session from the search.") from None
    return {"query": query, "reason": reason, "chosen": {session: sorted(set(ids)) for session, ids in chosen.items()}}


@for_compliance
@require_POST
def hold(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    session = get_object_or_404(overseen_sessions(request.user), pk=session_id, erased_at=None)
    on_hold = request.POST.get("verdict") != "lift"
    if not on_hold and session.is_past_retention and request.POST.get("agreed") != "erase":
        raise Refused(
            "This session is older than its policy keeps sessions, so lifting the hold erases it within a minute. "
            "Tick the box to agree, and lift it again."
        )
    set_hold(request.user, session, request.POST.get("note", ""), on_hold=on_hold)
    return JsonResponse({})

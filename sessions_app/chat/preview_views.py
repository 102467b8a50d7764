import json
from typing import Any
from uuid import UUID

from django import forms
from django.db import connection
from django.http import HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from sessions_app.chat import packing
from sessions_app.chat.preview import preview_next_message
from sessions_app.chat.preview_progress import as_lines, in_turn
from sessions_app.chat.selectors import own_sessions
from sessions_app.chat.views import chosen_policy
from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.core.errors import Refused
from sessions_app.core.rate_limits import within_rate
from sessions_app.files.attachments import Attachment, attachments_in
from sessions_app.models import ChatSession
from sessions_app.pipeline.screening import whole_text
from sessions_app.pipeline.turns import require_usable_policy

PREVIEWS_A_MINUTE = 120
JSON_LINES = "application/x-ndjson"


@for_support
@require_POST
def draft(request: SignedInRequest, session_id: UUID | None = None) -> HttpResponseBase:
    if not within_rate("previews", request.user.pk, PREVIEWS_A_MINUTE):
        raise Refused(f"Previews pause after {PREVIEWS_A_MINUTE} in a minute. You can still send.")
    files = _files(request)
    text = whole_text(request.POST.get("text", ""), files)
    session, replaces = _place(request, session_id)
    seed = request.POST.get("seed", "")

    def preview() -> dict[str, Any]:
        answer = preview_next_message(session, text, replaces, has_files=bool(files), seed=seed)
        return packing.preview(answer) if "packed" in request.POST else answer

    if request.headers.get("Accept") != JSON_LINES:
        return JsonResponse(in_turn(request.user.pk, len(text), preview))
    # The stream may wait long for its turn, and PostgreSQL's pool is small.
    connection.close()
    lines = as_lines(request.user.pk, len(text), preview)
    return StreamingHttpResponse(lines, content_type=JSON_LINES, headers={"X-Accel-Buffering": "no"})


def _files(request: SignedInRequest) -> list[Attachment]:
    try:
        return attachments_in(json.loads(request.POST.get("files") or "[]"))
    except (ValueError, RecursionError):
        raise Refused('"files" must be JSON.') from None


def _place(request: SignedInRequest, session_id: UUID | None) -> tuple[ChatSession, int | None]:
    """The draft's session, and the turn that it replaces."""
    if session_id is None:
        return ChatSession(owner=request.user, policy=chosen_policy(request, request.POST.get("policy"))), None
    session = get_object_or_404(own_sessions(request.user), pk=session_id)
    require_usable_policy(session)
    try:
        replaces = forms.IntegerField(required=False).clean(request.POST.get("replaces"))
    except forms.ValidationError:
        raise Refused('"replaces" must be the number of a message.') from None
    return session, replaces

from uuid import UUID

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from sessions_app.chat.preview import preview_first_message, preview_next_message
from sessions_app.chat.selectors import own_sessions
from sessions_app.chat.views import chosen_policy
from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.core.errors import Refused
from sessions_app.core.rate_limits import within_rate
from sessions_app.core.text import storable
from sessions_app.pipeline.turns import require_usable_policy

PREVIEWS_A_MINUTE = 120


@for_support
@require_POST
def draft(request: SignedInRequest, session_id: UUID | None = None) -> HttpResponse:
    if not within_rate("previews", request.user.pk, PREVIEWS_A_MINUTE):
        raise Refused(f"Previews pause after {PREVIEWS_A_MINUTE} in a minute. You can still send.")
    text = storable(request.POST.get("text", ""))
    if session_id is None:
        policy = chosen_policy(request, request.POST.get("policy"))
        return JsonResponse(preview_first_message(request.user, policy, text))
    session = get_object_or_404(own_sessions(request.user), pk=session_id)
    require_usable_policy(session)
    try:
        replaces = forms.IntegerField(required=False).clean(request.POST.get("replaces"))
    except forms.ValidationError:
        raise Refused('"replaces" must be the number of a message.') from None
    return JsonResponse(preview_next_message(session, text, replaces))

from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from sessions_app.chat import sharing
from sessions_app.chat.selectors import own_sessions
from sessions_app.core.access import SignedInRequest, for_support


@for_support
def standing(request: SignedInRequest, session_id: UUID, value_id: int) -> HttpResponse:
    return JsonResponse(sharing.value_standing(get_object_or_404(own_sessions(request.user), pk=session_id), value_id))


@for_support
@require_POST
def share(request: SignedInRequest, session_id: UUID, value_id: int) -> HttpResponse:
    sharing.share_value(get_object_or_404(own_sessions(request.user), pk=session_id).id, value_id)
    return JsonResponse({})


@for_support
@require_POST
def stop(request: SignedInRequest, session_id: UUID, value_id: int) -> HttpResponse:
    sharing.stop_sharing(get_object_or_404(own_sessions(request.user), pk=session_id).id, value_id)
    return JsonResponse({})

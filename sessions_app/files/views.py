from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from engine import language_names, unread_languages
from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.core.errors import Refused
from sessions_app.files import read_file


@for_support
@require_POST
def read(request: SignedInRequest) -> HttpResponse:
    """The text goes back to the page, which holds it like a draft until it is sent. Nothing is kept here."""
    file = request.FILES.get("file")
    if file is None:
        raise Refused("Choose a file.")
    text = read_file(file.name or "", file.read())
    unread = language_names(unread_languages(text))
    return JsonResponse({"text": text} | ({"unread_languages": unread} if unread else {}))

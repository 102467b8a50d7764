from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from engine import language_names, unread_languages
from sessions_app.core.access import SignedInRequest, for_support
from sessions_app.core.errors import Refused
from sessions_app.files.ocr.recognition import read_with_pictures


@for_support
@require_POST
def read(request: SignedInRequest) -> HttpResponse:
    """The text goes back to the page, which holds it like a draft until it is sent. Nothing is kept here."""
    file = request.FILES.get("file")
    if file is None:
        raise Refused("Choose a file.")
    reading, pictures = read_with_pictures(request.user.pk, file.name or "", file.read())
    notes = {
        "unread_languages": language_names(unread_languages(reading.text)),
        "unread_parts": [str(part) for part in reading.unread],
        "review": pictures,
    }
    return JsonResponse({"text": reading.text} | {key: note for key, note in notes.items() if note})

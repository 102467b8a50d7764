from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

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
    return JsonResponse({"text": read_file(file.name or "", file.read())})

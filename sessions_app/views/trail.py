from django.conf import settings
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from sessions_app.actions import trail
from sessions_app.errors import Refused
from sessions_app.selectors.chain import Checkpoint
from sessions_app.views.access import SignedInRequest, for_compliance, for_overseers
from sessions_app.views.filters import AuditFilters
from sessions_app.views.jobs import started


@for_overseers
@require_POST
def verify(request: SignedInRequest) -> HttpResponse:
    # Django drops a larger upload without a word, and the trail would then pass unchecked against it.
    if int(request.headers.get("Content-Length") or 0) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE:
        raise Refused("That file is too large to be a checkpoint.")
    upload = request.FILES.get("checkpoint")
    checkpoint = None if upload is None else Checkpoint.from_json(upload.read())
    return started(trail.start_verification(request.user, checkpoint, save_checkpoint="save" in request.POST))


@for_compliance
@require_POST
def export(request: SignedInRequest) -> HttpResponse:
    filters = AuditFilters(request.POST)
    if faults := [f"{field.label}: {error}" for field in filters for error in field.errors]:
        raise Refused(" ".join(faults))
    return started(trail.start_export(request.user, filters.asked, request.POST.get("format", "")))

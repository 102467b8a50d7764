from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sessions_app.audit import actions, selectors
from sessions_app.audit.chain import Checkpoint
from sessions_app.audit.filters import AuditFilters
from sessions_app.core.access import SignedInRequest, for_compliance, for_overseers
from sessions_app.core.errors import Refused
from sessions_app.core.job_views import started


@for_overseers
@require_POST
def verify(request: SignedInRequest) -> HttpResponse:
    # Django drops a larger upload without a word, and the trail would then pass unchecked against it.
    if int(request.headers.get("Content-Length") or 0) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE:
        raise Refused("That file is too large to be a checkpoint.")
    upload = request.FILES.get("checkpoint")
    checkpoint = None if upload is None else Checkpoint.from_json(upload.read())
    return started(actions.start_verification(request.user, checkpoint, save_checkpoint="save" in request.POST))


@for_compliance
@require_POST
def export(request: SignedInRequest) -> HttpResponse:
    filters = AuditFilters(request.POST)
    if faults := [f"{field.label}: {error}" for field in filters for error in field.errors]:
        raise Refused(" ".join(faults))
    return started(actions.start_export(request.user, filters.asked, request.POST.get("format", "")))


@for_overseers
def audit_trail(request: SignedInRequest) -> HttpResponse:
    filters = AuditFilters(request.GET)
    page = selectors.page_of_trail(request.user, filters.asked, filters.page_number)
    return render(request, "audit/trail.html", {"filters": filters, "page": page})

from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from sessions_app.models import Job
from sessions_app.selectors.jobs import own_jobs
from sessions_app.views.access import SignedInRequest, for_overseers


@for_overseers
def status(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(own_jobs(request.user), pk=job_id)
    result = job.result if job.kind == Job.Kind.WHAT_IF else None
    return JsonResponse({"status": job.status, "percent": job.percent, "error": job.error, "result": result})

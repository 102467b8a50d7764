from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import content_disposition_header

from sessions_app.core.access import SignedInRequest, for_overseers
from sessions_app.core.jobs import own_jobs
from sessions_app.models import Job


def started(job: Job) -> HttpResponse:
    url = reverse("job", args=[job.id])
    return JsonResponse({"url": url}, headers={"Location": url})


@for_overseers
def status(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(own_jobs(request.user), pk=job_id)
    result = job.result
    if result and "file" in result:
        result = {**result, "file": {"name": result["file"]["name"], "url": reverse("job-file", args=[job.id])}}
    return JsonResponse({"status": job.status, "percent": job.percent, "error": job.error, "result": result})


@for_overseers
def download(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    file = (get_object_or_404(own_jobs(request.user), pk=job_id).result or {}).get("file")
    if not file:
        raise Http404
    disposition = content_disposition_header(True, file["name"])
    return HttpResponse(
        file["text"], headers={"Content-Type": file["content_type"], "Content-Disposition": disposition}
    )

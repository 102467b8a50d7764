from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from sessions_app.ops.metrics import Metrics
from sessions_app.ops.readiness import readiness


def liveness(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", content_type="text/plain")


@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    down = [part for part, working in readiness().items() if not working]
    return JsonResponse({"ready": not down, "down": down}, status=503 if down else 200)


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.CAMP_METRICS_TOKEN:
        return HttpResponseNotFound("Not found.", content_type="text/plain")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.CAMP_METRICS_TOKEN):
        hint = "Send CAMP_METRICS_TOKEN as a bearer token."
        return HttpResponse(hint, content_type="text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Metrics()), content_type=CONTENT_TYPE_PLAIN_0_0_4)

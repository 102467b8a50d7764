from typing import NoReturn

from django.http import HttpRequest
from django.urls import path, re_path

from sessions_app.gateway import catalogue
from sessions_app.gateway.completions import completions
from sessions_app.gateway.envelope import endpoint
from sessions_app.gateway.errors import GatewayError
from sessions_app.models import ApiKey

# Only these are named in an error: the rest of a path is text that somebody typed.
OPENAI_ROUTES = {
    *("assistants", "audio", "batches", "completions", "conversations", "embeddings", "files", "fine_tuning"),
    *("images", "messages", "moderations", "realtime", "responses", "threads", "uploads", "vector_stores", "videos"),
}


@endpoint(None)
async def unsupported(request: HttpRequest, key: ApiKey) -> NoReturn:
    route = request.path_info.removeprefix("/v1/").partition("/")[0]
    named = f"/v1/{route}" if route in OPENAI_ROUTES else "this route"
    advice = " In LangChain, set use_responses_api=False." if route == "responses" else ""
    message = f"CAMP does not support {named}. It serves POST /v1/chat/completions and GET /v1/models.{advice}"
    raise GatewayError(404, message, code="unsupported_route")


urlpatterns = [
    re_path(r"^v1/chat/completions/?$", completions, name="gateway-completions"),
    re_path(r"^v1/models/?$", catalogue.models, name="gateway-models"),
    path("v1/models/<path:name>", catalogue.model, name="gateway-model"),
    re_path(r"^v1(?:/|$)", unsupported, name="gateway-unsupported"),
]

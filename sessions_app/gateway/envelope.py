"""What every call under /v1 passes through, in place of the pages' cookies, CSRF check and HTML errors."""

import logging
from collections.abc import Callable, Coroutine
from functools import wraps
from http import HTTPStatus
from typing import Any, TypeVar

from asgiref.sync import async_to_sync, iscoroutinefunction, sync_to_async
from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import close_old_connections, connection
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import resolve
from django.utils.decorators import sync_and_async_middleware
from django.utils.log import log_response

from sessions_app.core.errors import Refused
from sessions_app.core.outages import OUTAGES
from sessions_app.gateway.auth import authenticate
from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.limits import is_gateway_path

logger = logging.getLogger(__name__)

T = TypeVar("T")
View = Callable[..., Coroutine[Any, Any, HttpResponseBase]]


def endpoint(method: str | None) -> Callable[[View], View]:
    """For an async view of `(request, key)`, which may raise GatewayError. None takes any method."""

    def decorate(view: View) -> View:
        @wraps(view)
        async def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            key = await in_thread(lambda: authenticate(request))
            if method and request.method != method:
                message = f"This route takes only {method}."
                raise GatewayError(405, message, code="method_not_allowed", headers={"Allow": method})
            return await view(request, key, **arguments)

        return guarded

    return decorate


async def in_thread(work: Callable[[], T]) -> T:
    """For database work. The connection goes back to the pool at once, since a call may stream for minutes."""

    def run() -> T:
        try:
            return work()
        finally:
            if not connection.in_atomic_block:
                close_old_connections()

    return await sync_to_async(run)()


def as_gateway_error(error: Exception) -> GatewayError:
    if isinstance(error, GatewayError):
        return error
    if isinstance(error, Refused):
        return GatewayError(400, str(error))
    logger.error("A gateway call failed", exc_info=error)
    if isinstance(error, OUTAGES):
        return GatewayError(503, "CAMP cannot reach its database or Redis. Try again shortly.", "server_error")
    return GatewayError(500, "CAMP failed to handle this call. Its log has the cause.", "server_error")


@sync_and_async_middleware
def gateway_first(pages: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """The first middleware. A gateway call meets none of the others."""
    if iscoroutinefunction(pages):

        async def route(request: HttpRequest) -> Any:
            return await (_serve if is_gateway_path(request.path_info) else pages)(request)

        return route
    return lambda request: (async_to_sync(_serve) if is_gateway_path(request.path_info) else pages)(request)


async def _serve(request: HttpRequest) -> HttpResponseBase:
    response: HttpResponseBase
    try:
        _check_address(request)
        match = resolve(request.path_info)
        response = await match.func(request, **match.kwargs)
    except Exception as error:
        failure = as_gateway_error(error)
        response = failure.response()
        if failure.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            # In place of Django's own line, which the log would mask whole.
            cause = failure.code or failure.type
            log_response("A gateway call got %s: %s", failure.status, cause, response=response, logger=logger)
    response["Cache-Control"] = "no-store"
    response["X-Content-Type-Options"] = "nosniff"
    if response.streaming:
        # Asks a proxy to pass each piece on as it comes.
        response["X-Accel-Buffering"] = "no"
    return response


def _check_address(request: HttpRequest) -> None:
    try:
        request.get_host()
    except DisallowedHost:
        raise GatewayError(400, "CAMP does not answer to this host name. Add it to CAMP_ALLOWED_HOSTS.") from None
    if settings.CAMP_PUBLIC_URL and not request.is_secure():
        raise GatewayError(400, f"CAMP takes calls only over TLS. Use the base URL {settings.CAMP_PUBLIC_URL}/v1.")

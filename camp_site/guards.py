"""Checks that stand before Django and Channels."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http import HttpResponse
from django.http.request import split_domain_port, validate_host

from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.limits import LARGEST_BODY, is_gateway_path

Application = Callable[[Any, Any, Any], Awaitable[None]]
LINGER_SECONDS = 5


def same_origin_only(application: Application) -> Application:
    """Refuse a socket opened by any other site. Channels' own validator lets in other ports of an allowed host."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = _headers(scope)
        host, origin = headers.get("host", ""), headers.get("origin", "")
        allowed = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        if allowed and host and origin in _own_origins(host):
            await application(scope, receive, send)
        else:
            await WebsocketDenier()(scope, receive, send)

    return guarded


def _own_origins(host: str) -> tuple[str, str]:
    return f"https://{host}", settings.CAMP_PUBLIC_URL or f"http://{host}"


def probes_by_any_name(application: Application) -> Application:
    """Load balancers and Prometheus call a process by its address, which is not among the allowed hosts."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        if scope["path"] in ("/healthz", "/readyz", "/metrics"):
            others = [header for header in scope["headers"] if header[0] != b"host"]
            scope = scope | {"headers": [(b"host", b"localhost"), *others]}
        await application(scope, receive, send)

    return guarded


def bodies_in_memory_only(application: Application) -> Application:
    """Refuse a request body that Django would spool to disk."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = _headers(scope)
        limit = settings.FILE_UPLOAD_MAX_MEMORY_SIZE
        if is_gateway_path(scope["path"]):
            await _with_whole_body(application, scope, receive, send)
        elif "transfer-encoding" in headers:
            await _refuse(receive, send, HttpResponse("A request must state its length.", "text/plain", 411))
        elif int(headers.get("content-length", 0)) > limit:
            reason = f"A request may be at most {limit:,} bytes long."
            await _refuse(receive, send, HttpResponse(reason, "text/plain", 413))
        else:
            await application(scope, receive, send)

    return guarded


async def _with_whole_body(application: Application, scope: Any, receive: Any, send: Any) -> None:
    """API clients may send a body in chunks, so it is counted as it comes."""
    body, more = bytearray(), True
    stated = int(_headers(scope).get("content-length", 0))
    while more and max(stated, len(body)) <= LARGEST_BODY:
        message = await receive()
        if message["type"] == "http.disconnect":
            return
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(stated, len(body)) > LARGEST_BODY:
        reason = f"A request may be at most {LARGEST_BODY:,} bytes long. CAMP takes text only: no images or files."
        await _refuse(receive, send, GatewayError(413, reason, code="request_too_large").response(), more=more)
        return
    unread = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Any:
        return unread.pop() if unread else await receive()

    await application(scope, replay, send)


def calls_told_of_a_stop(application: Application) -> Application:
    """A stopping server cancels the calls that still wait. Its own answer would be a 500 in plain text."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        has_answered = False

        async def answer(message: Any) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        try:
            await application(scope, receive, answer)
        except asyncio.CancelledError:
            if has_answered or not is_gateway_path(scope["path"]):
                raise
            error = GatewayError(503, "CAMP is stopping. Try again shortly.", "server_error", code="interrupted")
            await _refuse(receive, send, error.response(), more=False)

    return guarded


def _headers(scope: Any) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


async def _refuse(receive: Any, send: Any, response: HttpResponse, *, more: bool = True) -> None:
    """Answer at once, then discard what still comes. Closing on a sender would lose it the answer."""
    response["Content-Length"] = len(response.content)
    headers = [(name.lower().encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while more:
                more = (await receive()).get("more_body", False)
    await send({"type": "http.response.body"})

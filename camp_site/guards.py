"""Checks that stand before Django and Channels."""

from collections.abc import Awaitable, Callable
from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host

Application = Callable[[Any, Any, Any], Awaitable[None]]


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
        if "transfer-encoding" in headers:
            await _refuse(send, 411, "A request must state its length.")
        elif int(headers.get("content-length", 0)) > limit:
            await _refuse(send, 413, f"A request may be at most {limit:,} bytes long.")
        else:
            await application(scope, receive, send)

    return guarded


def _headers(scope: Any) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


async def _refuse(send: Any, status: int, reason: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"text/plain")]})
    await send({"type": "http.response.body", "body": reason.encode()})

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

from camp_site.guards import bodies_in_memory_only, calls_told_of_a_stop, probes_by_any_name, same_origin_only
from sessions_app.gateway.limits import is_gateway_path

pages = get_asgi_application()

# These import models, so Django must be set up first.
from channels.sessions import CookieMiddleware  # noqa: E402

from camp_site.urls import socket_patterns  # noqa: E402


async def http(scope: Any, receive: Any, send: Any) -> None:
    """Django gives each request a new thread, and so a new connection. The gateway shares the sockets' instead."""
    await (pages.handle if is_gateway_path(scope["path"]) else pages)(scope, receive, send)


application = ProtocolTypeRouter(
    {
        "http": bodies_in_memory_only(calls_told_of_a_stop(probes_by_any_name(http))),
        "websocket": same_origin_only(CookieMiddleware(URLRouter(socket_patterns))),
    }
)

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

from camp_site.guards import bodies_in_memory_only, probes_by_any_name, same_origin_only

pages = get_asgi_application()

# These import models, so Django must be set up first.
from channels.sessions import CookieMiddleware  # noqa: E402

from camp_site.urls import socket_patterns  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": bodies_in_memory_only(probes_by_any_name(pages)),
        "websocket": same_origin_only(CookieMiddleware(URLRouter(socket_patterns))),
    }
)

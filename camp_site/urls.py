from typing import Any

from channels.security.websocket import WebsocketDenier
from django.urls import include, path, re_path

from sessions_app.admin import site
from sessions_app.chat.consumers import ChatConsumer
from sessions_app.oversight.consumers import OverviewConsumer, SessionWatchConsumer

FEATURES = ["chat", "files", "knowledge", "oversight", "audit", "privacy", "exports", "accounts", "ops", "core"]

urlpatterns = [
    *(path("", include(f"sessions_app.{feature}.urls")) for feature in FEATURES),
    path("admin/", site.urls),
]

socket_patterns: list[Any] = [
    path("ws/chat/<uuid:session_id>/", ChatConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/", OverviewConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/sessions/<uuid:session_id>/", SessionWatchConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", WebsocketDenier.as_asgi()),  # type: ignore[arg-type]
]

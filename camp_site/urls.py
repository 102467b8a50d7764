from typing import Any

from channels.security.websocket import WebsocketDenier
from django.urls import path, re_path

from sessions_app.accounts import urls as accounts
from sessions_app.admin import site
from sessions_app.approvals import urls as approvals
from sessions_app.audit import urls as audit
from sessions_app.chat import urls as chat
from sessions_app.chat.consumers import ChatConsumer
from sessions_app.core import urls as core
from sessions_app.exports import urls as exports
from sessions_app.files import urls as files
from sessions_app.gateway import urls as gateway
from sessions_app.knowledge import urls as knowledge
from sessions_app.ops import urls as ops
from sessions_app.oversight import urls as oversight
from sessions_app.oversight.consumers import OverviewConsumer, SessionWatchConsumer
from sessions_app.privacy import urls as privacy
from sessions_app.prompts import urls as prompts

urlpatterns = [
    *chat.urlpatterns,
    *gateway.urlpatterns,
    *files.urlpatterns,
    *knowledge.urlpatterns,
    *prompts.urlpatterns,
    *oversight.urlpatterns,
    *approvals.urlpatterns,
    *audit.urlpatterns,
    *privacy.urlpatterns,
    *exports.urlpatterns,
    *accounts.urlpatterns,
    *ops.urlpatterns,
    *core.urlpatterns,
    path("admin/", site.urls),
]

socket_patterns: list[Any] = [
    path("ws/chat/<uuid:session_id>/", ChatConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/", OverviewConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/sessions/<uuid:session_id>/", SessionWatchConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", WebsocketDenier.as_asgi()),  # type: ignore[arg-type]
]

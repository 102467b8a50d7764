from typing import Any

from channels.security.websocket import WebsocketDenier
from django.urls import path, re_path

from sessions_app.accounts import views
from sessions_app.admin import site
from sessions_app.audit import views as trail
from sessions_app.chat import preview_views
from sessions_app.chat import views as chat
from sessions_app.chat.consumers import ChatConsumer
from sessions_app.chat.corrections import views as corrections
from sessions_app.core import job_views
from sessions_app.exports.fine_tuning import views as fine_tuning
from sessions_app.exports.report import views as report
from sessions_app.files import views as attachments
from sessions_app.knowledge import views as articles
from sessions_app.ops import views as health
from sessions_app.oversight import session_views
from sessions_app.oversight import views as dashboard
from sessions_app.oversight.consumers import OverviewConsumer, SessionWatchConsumer
from sessions_app.privacy import views as people

urlpatterns = [
    path("", views.home, name="home"),
    path("login/", views.sign_in, name="login"),
    path("logout/", views.sign_out, name="logout"),
    path("password/", views.change_password, name="password"),
    path("healthz", health.liveness, name="healthz"),
    path("readyz", health.ready, name="readyz"),
    path("metrics", health.metrics, name="metrics"),
    path("chat/", chat.page, name="chat"),
    path("chat/new/", chat.new, name="chat-new"),
    path("chat/model/", chat.model, name="chat-model"),
    path("chat/files/", attachments.read, name="chat-files"),
    path("chat/preview/", preview_views.draft, name="chat-preview"),
    path("chat/sessions/", chat.session_list, name="chat-sessions"),
    path("chat/<uuid:session_id>/", chat.page, name="chat-session"),
    path("chat/<uuid:session_id>/preview/", preview_views.draft, name="chat-session-preview"),
    path("chat/<uuid:session_id>/rename/", chat.rename, name="chat-rename"),
    path("chat/<uuid:session_id>/archive/", chat.archive, name="chat-archive"),
    path("chat/<uuid:session_id>/turns/<int:index>/sent/", chat.sent, name="chat-sent"),
    path("articles/<int:article_id>/", articles.page, name="article"),
    path("chat/<uuid:session_id>/corrections/", corrections.options, name="chat-corrections"),
    path("chat/<uuid:session_id>/hide/", corrections.hide, name="chat-hide"),
    path("chat/<uuid:session_id>/lift/", corrections.lift, name="chat-lift"),
    path("chat/<uuid:session_id>/protect/", corrections.protect, name="chat-protect"),
    path("dashboard/", dashboard.overview, name="dashboard"),
    path("dashboard/queue/", dashboard.queue, name="queue"),
    path("dashboard/alerts/", dashboard.alert_list, name="alerts"),
    path("dashboard/alerts/acknowledge/", dashboard.acknowledge, name="acknowledge"),
    path("dashboard/audit/", dashboard.audit_trail, name="audit"),
    path("dashboard/audit/verify/", trail.verify, name="audit-verify"),
    path("dashboard/audit/export/", trail.export, name="audit-export"),
    path("dashboard/sessions/<uuid:session_id>/", session_views.page, name="session"),
    path("dashboard/sessions/<uuid:session_id>/requests/<int:number>/", session_views.sent, name="session-request"),
    path("dashboard/sessions/<uuid:session_id>/reveal/", session_views.reveal, name="session-reveal"),
    path("dashboard/sessions/<uuid:session_id>/review/", session_views.review, name="session-review"),
    path("dashboard/fine-tuning/", fine_tuning.page, name="fine-tuning"),
    path("dashboard/fine-tuning/export/", fine_tuning.export, name="fine-tuning-export"),
    path("dashboard/evidence/", report.evidence, name="evidence"),
    path("dashboard/sessions/<uuid:session_id>/hold/", session_views.hold, name="session-hold"),
    path("dashboard/people/", people.find, name="people"),
    path("dashboard/people/export/", people.export, name="access-request"),
    path("dashboard/people/preview/", people.preview, name="erasure-preview"),
    path("dashboard/people/erase/", people.erase, name="erase"),
    path("dashboard/receipts/<int:number>/", people.receipt, name="receipt"),
    path("jobs/<uuid:job_id>/", job_views.status, name="job"),
    path("jobs/<uuid:job_id>/file/", job_views.download, name="job-file"),
    path("admin/", site.urls),
]

socket_patterns: list[Any] = [
    path("ws/chat/<uuid:session_id>/", ChatConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/", OverviewConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/sessions/<uuid:session_id>/", SessionWatchConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", WebsocketDenier.as_asgi()),  # type: ignore[arg-type]
]

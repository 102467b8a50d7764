from typing import Any

from channels.security.websocket import WebsocketDenier
from django.urls import path, re_path

from sessions_app.admin import site
from sessions_app.consumers.chat import ChatConsumer
from sessions_app.consumers.dashboard import OverviewConsumer, SessionWatchConsumer
from sessions_app.views import (
    accounts,
    articles,
    attachments,
    chat,
    corrections,
    dashboard,
    fine_tuning,
    health,
    inspection,
    jobs,
    people,
    preview,
    report,
    trail,
)

urlpatterns = [
    path("", accounts.home, name="home"),
    path("login/", accounts.sign_in, name="login"),
    path("logout/", accounts.sign_out, name="logout"),
    path("password/", accounts.change_password, name="password"),
    path("healthz", health.liveness, name="healthz"),
    path("readyz", health.ready, name="readyz"),
    path("metrics", health.metrics, name="metrics"),
    path("chat/", chat.page, name="chat"),
    path("chat/new/", chat.new, name="chat-new"),
    path("chat/model/", chat.model, name="chat-model"),
    path("chat/files/", attachments.read, name="chat-files"),
    path("chat/preview/", preview.draft, name="chat-preview"),
    path("chat/sessions/", chat.session_list, name="chat-sessions"),
    path("chat/<uuid:session_id>/", chat.page, name="chat-session"),
    path("chat/<uuid:session_id>/preview/", preview.draft, name="chat-session-preview"),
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
    path("dashboard/sessions/<uuid:session_id>/", inspection.page, name="session"),
    path("dashboard/sessions/<uuid:session_id>/requests/<int:number>/", inspection.sent, name="session-request"),
    path("dashboard/sessions/<uuid:session_id>/reveal/", inspection.reveal, name="session-reveal"),
    path("dashboard/sessions/<uuid:session_id>/review/", inspection.review, name="session-review"),
    path("dashboard/fine-tuning/", fine_tuning.page, name="fine-tuning"),
    path("dashboard/fine-tuning/export/", fine_tuning.export, name="fine-tuning-export"),
    path("dashboard/evidence/", report.evidence, name="evidence"),
    path("dashboard/sessions/<uuid:session_id>/hold/", inspection.hold, name="session-hold"),
    path("dashboard/people/", people.find, name="people"),
    path("dashboard/people/export/", people.export, name="access-request"),
    path("dashboard/people/preview/", people.preview, name="erasure-preview"),
    path("dashboard/people/erase/", people.erase, name="erase"),
    path("dashboard/receipts/<int:number>/", people.receipt, name="receipt"),
    path("jobs/<uuid:job_id>/", jobs.status, name="job"),
    path("jobs/<uuid:job_id>/file/", jobs.download, name="job-file"),
    path("admin/", site.urls),
]

socket_patterns: list[Any] = [
    path("ws/chat/<uuid:session_id>/", ChatConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/", OverviewConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/dashboard/sessions/<uuid:session_id>/", SessionWatchConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", WebsocketDenier.as_asgi()),  # type: ignore[arg-type]
]

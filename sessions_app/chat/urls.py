from django.urls import path

from sessions_app.chat import preview_views, sharing_views, views
from sessions_app.chat.corrections import views as corrections

urlpatterns = [
    path("chat/", views.page, name="chat"),
    path("chat/new/", views.new, name="chat-new"),
    path("chat/model/", views.model, name="chat-model"),
    path("chat/preview/", preview_views.draft, name="chat-preview"),
    path("chat/sessions/", views.session_list, name="chat-sessions"),
    path("chat/<uuid:session_id>/", views.page, name="chat-session"),
    path("chat/<uuid:session_id>/preview/", preview_views.draft, name="chat-session-preview"),
    path("chat/<uuid:session_id>/rename/", views.rename, name="chat-rename"),
    path("chat/<uuid:session_id>/archive/", views.archive, name="chat-archive"),
    path("chat/<uuid:session_id>/turns/<int:index>/sent/", views.sent, name="chat-sent"),
    path("chat/<uuid:session_id>/corrections/", corrections.options, name="chat-corrections"),
    path("chat/<uuid:session_id>/hide/", corrections.hide, name="chat-hide"),
    path("chat/<uuid:session_id>/lift/", corrections.lift, name="chat-lift"),
    path("chat/<uuid:session_id>/protect/", corrections.protect, name="chat-protect"),
    path("chat/<uuid:session_id>/values/<int:value_id>/", sharing_views.standing, name="chat-value"),
    path("chat/<uuid:session_id>/values/<int:value_id>/share/", sharing_views.share, name="chat-share"),
    path("chat/<uuid:session_id>/values/<int:value_id>/unshare/", sharing_views.stop, name="chat-unshare"),
]

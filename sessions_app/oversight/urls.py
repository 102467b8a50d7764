from django.urls import path

from sessions_app.oversight import session_views, views
from sessions_app.oversight.alerts import views as alert_views

urlpatterns = [
    path("dashboard/", views.overview, name="dashboard"),
    path("dashboard/queue/", views.queue, name="queue"),
    path("dashboard/alerts/", alert_views.alert_list, name="alerts"),
    path("dashboard/alerts/acknowledge/", alert_views.acknowledge, name="acknowledge"),
    path("dashboard/sessions/<uuid:session_id>/", session_views.page, name="session"),
    path("dashboard/sessions/<uuid:session_id>/requests/<int:number>/", session_views.sent, name="session-request"),
    path("dashboard/sessions/<uuid:session_id>/reveal/", session_views.reveal, name="session-reveal"),
    path("dashboard/sessions/<uuid:session_id>/review/", session_views.review, name="session-review"),
]

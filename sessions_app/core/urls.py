from django.urls import path

from sessions_app.core import job_views

urlpatterns = [
    path("jobs/<uuid:job_id>/", job_views.status, name="job"),
    path("jobs/<uuid:job_id>/file/", job_views.download, name="job-file"),
]

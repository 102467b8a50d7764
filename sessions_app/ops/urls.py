from django.urls import path

from sessions_app.ops import views

urlpatterns = [
    path("healthz", views.liveness, name="healthz"),
    path("readyz", views.ready, name="readyz"),
    path("metrics", views.metrics, name="metrics"),
]

from django.urls import path

from sessions_app.audit import views

urlpatterns = [
    path("dashboard/audit/", views.audit_trail, name="audit"),
    path("dashboard/audit/verify/", views.verify, name="audit-verify"),
    path("dashboard/audit/export/", views.export, name="audit-export"),
]

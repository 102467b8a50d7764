from django.urls import path

from sessions_app.privacy import views

urlpatterns = [
    path("dashboard/sessions/<uuid:session_id>/hold/", views.hold, name="session-hold"),
    path("dashboard/people/", views.find, name="people"),
    path("dashboard/people/export/", views.export, name="access-request"),
    path("dashboard/people/preview/", views.preview, name="erasure-preview"),
    path("dashboard/people/erase/", views.erase, name="erase"),
    path("dashboard/receipts/<int:number>/", views.receipt, name="receipt"),
]

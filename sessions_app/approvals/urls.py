from django.urls import path

from sessions_app.approvals import views

urlpatterns = [
    path("dashboard/approvals/", views.page, name="approvals"),
    path("dashboard/approvals/<uuid:approval_id>/decide/", views.decide, name="approval-decide"),
    path("dashboard/approvals/<uuid:approval_id>/withdraw/", views.withdraw, name="approval-withdraw"),
]

from django.urls import path

from sessions_app.exports.fine_tuning import views as fine_tuning
from sessions_app.exports.report import views as report

urlpatterns = [
    path("dashboard/fine-tuning/", fine_tuning.page, name="fine-tuning"),
    path("dashboard/fine-tuning/export/", fine_tuning.export, name="fine-tuning-export"),
    path("dashboard/evidence/", report.evidence, name="evidence"),
]

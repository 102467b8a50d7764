import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "camp_site.settings")
# `camp serve` has run Django's checks, and each worker would run them again.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")


def make_app() -> Celery:
    tasks = [
        "sessions_app.tasks",
        "sessions_app.pipeline.tasks",
        "sessions_app.gateway.tasks",
        "sessions_app.privacy.tasks",
    ]
    made = Celery("camp", set_as_current=False, include=tasks)
    made.config_from_object("django.conf:settings", namespace="CELERY")
    return made


app = make_app()
app.set_default()

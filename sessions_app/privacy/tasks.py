from celery import shared_task

from sessions_app.privacy import erasure


@shared_task(name="camp.retention")
def retention() -> None:
    erasure.apply_retention()

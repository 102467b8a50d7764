from base64 import b64decode
from uuid import UUID

from celery import shared_task

from sessions_app.gateway.answering import answer_call


@shared_task(name="camp.call")
def call(session_id: str, call_id: str, sealed_call: str) -> None:
    answer_call(UUID(session_id), UUID(call_id), b64decode(sealed_call))

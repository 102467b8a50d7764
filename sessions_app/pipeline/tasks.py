from base64 import b64decode
from uuid import UUID

from celery import shared_task

from sessions_app.pipeline import answering, screening


@shared_task(name="camp.screen")
def screen(session_id: str, client_id: str, sealed_text: str, replaces: int | None) -> None:
    screening.take_submitted(UUID(session_id), UUID(client_id), b64decode(sealed_text), replaces)


@shared_task(name="camp.answer")
def answer(session_id: str) -> None:
    answering.answer_waiting_turns(UUID(session_id))

"""Work handed to Celery. Tasks are named, not imported, because they call the actions that queue them."""

from base64 import b64encode
from uuid import UUID

from celery import current_app
from django.db import transaction


def queue_screening(session_id: UUID, client_id: UUID, sealed_text: bytes, replaces: int | None) -> None:
    current_app.send_task(
        "camp.screen",
        [str(session_id), str(client_id), b64encode(sealed_text).decode(), replaces],
        argsrepr=f"({session_id}, {client_id}, sealed)",
        ignore_result=True,
    )


def queue_answer(session_id: UUID) -> None:
    """If the broker is down the turn is committed all the same, and the sweeper queues it later."""
    transaction.on_commit(
        lambda: current_app.send_task("camp.answer", [str(session_id)], ignore_result=True), robust=True
    )


def queue_call(session_id: UUID, call_id: UUID, sealed_call: bytes) -> None:
    current_app.send_task(
        "camp.call",
        [str(session_id), str(call_id), b64encode(sealed_call).decode()],
        argsrepr=f"({session_id}, {call_id}, sealed)",
        ignore_result=True,
    )


def queue_job(job_id: UUID) -> None:
    transaction.on_commit(lambda: current_app.send_task("camp.job", [str(job_id)], ignore_result=True), robust=True)

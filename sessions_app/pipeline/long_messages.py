"""A long message is screened on a thread of its own, so that the screening worker's stay free for short ones."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from django.db import connection

from sessions_app.core import events
from sessions_app.core.pacing import Abandoned, Report
from sessions_app.pipeline.relay import shutting_down

# Only one of them works at a time. The others tell their pages that they wait.
THREADS = 16

_threads = ThreadPoolExecutor(THREADS, "long-message")
_in_hand: set[tuple[UUID, UUID]] = set()
_lock = threading.Lock()


def set_aside(session_id: UUID, client_id: UUID, screen: Callable[[], None]) -> None:
    """A page sends its message again when it reconnects. That copy is dropped while the first is in hand."""
    message = session_id, client_id
    with _lock:
        if message in _in_hand:
            return
        _in_hand.add(message)

    def run() -> None:
        try:
            screen()
        finally:
            with _lock:
                _in_hand.remove(message)
            connection.close()

    _threads.submit(run)


def progress_of(session_id: UUID, client_id: UUID) -> Report:
    def report(share: float, is_waiting: bool) -> None:
        if shutting_down.is_set():
            raise Abandoned
        event = {"type": "message.progress", "id": str(client_id), "done": round(share, 2), "waiting": is_waiting}
        events.publish(events.session_group(session_id), event)

    return report

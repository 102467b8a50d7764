"""Hints to the worker that is writing a session's reply. They may be lost: it also looks for itself now and then."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal
from uuid import UUID

from django.conf import settings
from django.db import transaction

from sessions_app.core import events

# To look at its turn in the database, or to send the pages its whole reply so far.
Nudge = Literal["look", "resend"]

_GROUP = "workers"
_inboxes: dict[str, list[set[Nudge]]] = {}
_lock = threading.Lock()


def nudge(session_id: UUID, what: Nudge) -> None:
    event = {"type": "nudge", "session": str(session_id), "what": what}
    if settings.REDIS_URL:
        events.publish(_GROUP, event)
    else:
        _deliver(event)


def look_on_commit(session_id: UUID) -> None:
    transaction.on_commit(lambda: nudge(session_id, "look"), robust=True)


@contextmanager
def inbox(session_id: UUID) -> Iterator[set[Nudge]]:
    """A set to which the session's nudges are added."""
    if settings.REDIS_URL:
        events.listen(_GROUP, _deliver)
    key, mine = str(session_id), set[Nudge]()
    with _lock:
        _inboxes.setdefault(key, []).append(mine)
    try:
        yield mine
    finally:
        with _lock:
            if others := [each for each in _inboxes.pop(key) if each is not mine]:
                _inboxes[key] = others


def _deliver(event: dict[str, Any]) -> None:
    with _lock:
        for each in _inboxes.get(event["session"], ()):
            each.add(event["what"])

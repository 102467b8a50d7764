"""How writers share a session."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any
from uuid import UUID

from django.db import transaction

from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.models import ChatSession, Turn


class Overtaken(Exception):
    """The session changed while slow work was done on an earlier copy of it. Do the work again."""


class SessionErased(Refused):
    """Every writer loads or locks its session first, so nothing that was under way can bring text back."""


def load(session_id: UUID) -> ChatSession:
    return _unless_erased(ChatSession.objects.select_related("policy", "owner").get(pk=session_id))


def lock(session_id: UUID) -> ChatSession:
    # no_key: a full lock would block the foreign-key check of a writer that holds the audit lock, and deadlock.
    return _unless_erased(ChatSession.objects.select_for_update(no_key=True).get(pk=session_id))


def _unless_erased(session: ChatSession) -> ChatSession:
    if session.erased_at:
        raise SessionErased("This session has been erased.")
    return session


@contextmanager
def changing(session_id: UUID, *, based_on: int | None = None, quietly: bool = False) -> Iterator[ChatSession]:
    """Lock a session for one change, give it the next revision, and tell its pages after the commit.

    Detection and masking are too slow to do under the lock. A writer does them first, and names the revision it read.
    """
    with transaction.atomic():
        session = lock(session_id)
        if based_on is not None and based_on != session.revision:
            raise Overtaken
        before = _values(session)
        session.revision += 1
        if not quietly:
            tell_pages(session_id, session.revision)
        yield session
        session.save(update_fields=[name for name, value in _values(session).items() if value != before[name]])


def tell_pages(session_id: UUID, revision: int) -> None:
    events.publish_on_commit(events.session_group(session_id), {"type": "session.changed", "revision": revision})


def save_turn(turn: Turn, *only: str) -> None:
    """Save a turn of a session that is `changing`, so that pages fetch it again."""
    turn.revision = turn.session.revision
    turn.save(update_fields=["revision", *only] if only else None)


def _values(session: ChatSession) -> dict[str, Any]:
    return {field.attname: copy(getattr(session, field.attname)) for field in session._meta.concrete_fields}

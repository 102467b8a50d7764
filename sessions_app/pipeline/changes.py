"""How writers share a session."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any
from uuid import UUID

from django.db import transaction

from sessions_app.core import events
from sessions_app.models import ChatSession, Turn
from sessions_app.pipeline import tallies
from sessions_app.pipeline.loading import SessionErased as SessionErased
from sessions_app.pipeline.loading import load as load
from sessions_app.pipeline.loading import unless_erased


class Overtaken(Exception):
    """The session changed while slow work was done on an earlier copy of it. Do the work again."""


def lock(session_id: UUID) -> ChatSession:
    # no_key: a full lock would block the foreign-key check of a writer that holds the audit lock, and deadlock.
    return unless_erased(ChatSession.objects.select_for_update(no_key=True).get(pk=session_id))


@contextmanager
def changing(session_id: UUID, *, based_on: int | None = None, quietly: bool = False) -> Iterator[ChatSession]:
    """Lock a session for one change, give it the next revision, and tell its pages after the commit.

    Detection and masking are too slow to do under the lock. A writer does them first, and names the revision it read.
    """
    with transaction.atomic():
        session = lock(session_id)
        if based_on is not None and based_on != session.revision:
            raise Overtaken
        before, stood = _values(session), tallies.standing(session)
        session.revision += 1
        if not quietly:
            tell_pages(session_id, session.revision)
        yield session
        session.save(update_fields=list(_changed(session, before)))
        tallies.count_change(session, stood)


def draft(read: ChatSession) -> ChatSession:
    """A copy of a loaded session at its next revision, to change and then commit."""
    session = copy(read)
    session.revision, session.sent_in_clear = read.revision + 1, dict(read.sent_in_clear)
    session.untallied = Counter()
    return session


@contextmanager
def committing(session: ChatSession, read: ChatSession) -> Iterator[None]:
    """As `changing`, for a `draft`: one query checks, locks and writes it. The caller tells the pages."""
    unchanged = ChatSession.objects.filter(pk=read.pk, revision=read.revision)
    with transaction.atomic():
        if not unchanged.update(**_changed(session, _values(read))):
            raise Overtaken
        written = _values(session)
        yield
        session.save(update_fields=list(_changed(session, written)))
        tallies.count_change(session, tallies.standing(read))


def tell_pages(session_id: UUID, revision: int) -> None:
    events.publish_on_commit(events.session_group(session_id), {"type": "session.changed", "revision": revision})


def save_turn(turn: Turn, *only: str) -> None:
    """Save a turn of a session that is `changing`, so that pages fetch it again."""
    turn.revision = turn.session.revision
    turn.save(update_fields=["revision", *only] if only else None)


def _changed(session: ChatSession, before: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in _values(session).items() if value != before[name]}


def _values(session: ChatSession) -> dict[str, Any]:
    values = ((field.attname, getattr(session, field.attname)) for field in session._meta.concrete_fields)
    return {name: copy(value) if isinstance(value, (dict, list)) else value for name, value in values}

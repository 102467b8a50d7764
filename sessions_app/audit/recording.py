import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from sessions_app.models import AuditEvent, ChatSession, Key, QueuedEvent
from sessions_app.models.audit import lock_chain
from sessions_app.models.catching_up import writers_overlap

Action = AuditEvent.Action
lock = lock_chain

# What a message can cause. Every other row joins the chain in its own transaction.
OF_A_TURN = {
    Action.SESSION_STARTED,
    Action.MESSAGE_SCREENED,
    Action.MESSAGE_REMOVED,
    Action.REDACTED_LATER,
    Action.REQUEST_SENT,
    Action.REQUEST_NOT_SENT,
    Action.REQUEST_STOPPED,
    Action.REPLY_FINDINGS,
}

_QUEUE = f"""
    INSERT INTO {QueuedEvent._meta.db_table} (at, actor, action, session_id, details, digest)
    VALUES (%s, %s, %s, %s, %s, %s)
"""
# The aggregates give a row even when the trail is empty.
_APPEND = f"""
    INSERT INTO {AuditEvent._meta.db_table} (number, at, actor, action, session_id, details, digest, team_id)
    SELECT last + 1, %s, %s, %s, %s, %s, camp_audit_link(digest, last + 1, %s), (
        SELECT team_id FROM {ChatSession._meta.db_table} WHERE id = %s
    ) FROM (
        SELECT coalesce(max(number), 0) AS last, coalesce(max(digest), '') AS digest
        FROM (SELECT number, digest FROM {AuditEvent._meta.db_table} ORDER BY number DESC LIMIT 1)
    )
"""


def record(action: Action, actor: User | None = None, session_id: UUID | None = None, **details: Any) -> AuditEvent:
    """Add a row to the trail, in the caller's transaction.

    A turn's row costs one query, waits for nobody, and comes back without a number. Record any other last in its
    transaction, because others like it wait until that commits.
    """
    event = _event(action, actor, session_id, details)
    if action in OF_A_TURN:
        _write_in_one_query(event)
    else:
        AuditEvent.seal(event)
    return event


def record_each(action: Action, actor: User, rows: Iterable[tuple[UUID | None, dict[str, Any]]]) -> None:
    """As `record` for each session and its details, in the queries of one."""
    AuditEvent.seal(*(_event(action, actor, session_id, details) for session_id, details in rows))


def _event(action: Action, actor: User | None, session_id: UUID | None, details: dict[str, Any]) -> AuditEvent:
    return AuditEvent(
        at=timezone.now(),
        actor=actor.username if actor else "",
        action=action.value,
        session_id=session_id,
        details=json.loads(json.dumps(details), parse_float=_as_stored),
    )


def _write_in_one_query(event: AuditEvent) -> None:
    key = Key.secret(Key.Purpose.AUDIT)
    at = connection.ops.adapt_datetimefield_value(event.at)
    session = event.session_id and event.session_id.hex
    row = [at, event.actor, event.action, session, json.dumps(event.details)]
    with connection.cursor() as cursor:
        if writers_overlap():
            cursor.execute(_QUEUE, [*row, event.digest_while_queued(key)])
        else:
            cursor.execute(_APPEND, [*row, json.dumps(event.content), session])


def _as_stored(number: str) -> float:
    """The digest must cover what is read back, and PostgreSQL respells -0.0 and 1e+22."""
    return int(Decimal(number)) if "e+" in number else float(number) + 0.0

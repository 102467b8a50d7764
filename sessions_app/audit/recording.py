import json
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from sessions_app.models import AuditEvent, Key

Action = AuditEvent.Action


def lock() -> Key:
    """Make other writers wait until this transaction commits."""
    return Key.objects.select_for_update().get(purpose=Key.Purpose.AUDIT)


def record(action: Action, actor: User | None = None, session_id: UUID | None = None, **details: Any) -> AuditEvent:
    """Append to the audit chain. Call it last in a transaction: other writers wait until that commits."""
    with transaction.atomic(savepoint=False):
        key = lock().unwrap()
        number, digest = AuditEvent.objects.values_list("number", "digest").last() or (0, "")
        event = AuditEvent(
            number=number + 1,
            at=timezone.now(),
            actor=actor.username if actor else "",
            action=action.value,
            session_id=session_id,
            details=json.loads(json.dumps(details), parse_float=_as_stored),
        )
        event.digest = event.digest_after(digest, key)
        event.save(force_insert=True)
    return event


def _as_stored(number: str) -> float:
    """The digest must cover what is read back, and PostgreSQL respells -0.0 and 1e+22."""
    return int(Decimal(number)) if "e+" in number else float(number) + 0.0

from collections.abc import Collection
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.models import ChatSession, Export


@transaction.atomic
def record_export(user: User, kind: Export.Kind, session_ids: Collection[UUID], reason: str, **details: str) -> Export:
    """Call it before handing out the file, with a masked reason. An erasure then either names it or stops it."""
    sessions = ChatSession.objects.select_for_update(no_key=True).filter(pk__in=session_ids).order_by("pk")
    if any(list(sessions.values_list("erased_at", flat=True))):
        raise Refused("One of these sessions has just been erased. Choose them again.")
    export = Export.objects.create(kind=kind, author=user)
    export.sessions.set(sessions)
    audit.record(
        audit.Action.EXPORTED, user, None, export=str(export), sessions=len(session_ids), reason=reason, **details
    )
    return export

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction

from engine import entity_type
from sessions_app.core import events
from sessions_app.delivery import outbox
from sessions_app.models import Alert, ChatSession

# Long enough for a refused connection to take its request's alerts back before anybody is told.
TIME_TO_CONNECT = timedelta(seconds=3)


@transaction.atomic(savepoint=False)
def raise_alert(
    kind: Alert.Kind, session: ChatSession | None, detail: str, facts: dict[str, Any], **about: Any
) -> None:
    """`detail` and `facts` leave the installation, so they hold types and counts alone."""
    if session:
        about |= {"session_id": session.id, "team_id": session.team_id}
    alert = Alert.objects.create(kind=kind, detail=detail, facts=facts, **about)
    outbox.add(alert, TIME_TO_CONNECT if alert.request_id else timedelta())
    events.refresh_dashboard(alert.team_id)


def labels(types: Iterable[str]) -> str:
    return ", ".join(sorted({entity_type(name).label for name in types}))

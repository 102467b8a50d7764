"""The loss of a row goes unnoticed until it is sealed, so every worker process keeps that time short."""

from contextlib import AbstractContextManager, nullcontext

from sessions_app.core.repeating import repeating
from sessions_app.models import AuditEvent
from sessions_app.models.catching_up import writers_overlap

SEAL_SECONDS = 1.0


def sealing_regularly() -> AbstractContextManager[None]:
    return repeating("audit sealer", AuditEvent.catch_up, SEAL_SECONDS) if writers_overlap() else nullcontext()

from dataclasses import asdict
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from sessions_app import audit
from sessions_app.core.encryption import new_wrapped_key
from sessions_app.models import ChatSession, Connection, ConnectionTest, Policy, Turn
from sessions_app.pipeline.screening import add_turn

TEST_MESSAGE = "This is a connection test. Reply with one word."


@transaction.atomic
def save_connection(user: User, connection: Connection, changed: list[str]) -> None:
    connection.save()
    audit.record(audit.Action.PROVIDER_SAVED, user, None, changed=changed, **_details(connection))


@transaction.atomic
def delete_connection(user: User, connection: Connection) -> None:
    connection.delete()
    audit.record(audit.Action.PROVIDER_DELETED, user, provider=connection.name)


def start_test(user: User, connection: Connection) -> ChatSession:
    """A test takes the same door as any message: it is screened, entered in the ledger, and sent by a worker.

    It uses `connection` as it stands, saved or not.
    """
    session = ChatSession(owner=user, policy=Policy.objects.get(is_default=True), is_test=True)
    session.tested_provider_id = connection.pk
    test = ConnectionTest(session=session)
    test.settings = asdict(connection.config)
    with transaction.atomic():
        session.wrapped_key = new_wrapped_key(str(session.id))
        session.save(force_insert=True)
        test.save(force_insert=True)
        audit.record(audit.Action.PROVIDER_TESTED, user, session.id, **_details(connection))
    add_turn(session.id, uuid4(), TEST_MESSAGE)
    return session


def forget_ended_tests() -> None:
    """Their settings may hold a key that was never saved. One that has no turn after a minute never began."""
    began = Q(session__turn_count__gt=0) | Q(session__created_at__lt=timezone.now() - timedelta(minutes=1))
    ended = ConnectionTest.objects.filter(began).exclude(session__turns__status__in=Turn.UNFINISHED)
    # Read first: on SQLite, even a deletion of nothing waits for the write lock.
    if ids := list(ended.values_list("pk", flat=True)):
        ConnectionTest.objects.filter(pk__in=ids).delete()


def _details(connection: Connection) -> dict[str, Any]:
    host = urlsplit(connection.base_url).hostname
    return {"provider": connection.name, "kind": connection.kind, "model": connection.model, "host": host}

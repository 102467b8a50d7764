from urllib.parse import urlsplit
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.chat.actions import archive_session, start_session
from sessions_app.models import ChatSession, Connection, Policy
from sessions_app.pipeline.screening import add_turn

TEST_MESSAGE = "This is a connection test. Reply with one word."


@transaction.atomic
def save_connection(user: User, connection: Connection, changed: list[str]) -> None:
    connection.save()
    details = {"kind": connection.kind, "model": connection.model, "host": urlsplit(connection.base_url).hostname}
    audit.record(audit.Action.PROVIDER_SAVED, user, None, provider=connection.name, changed=changed, **details)


@transaction.atomic
def delete_connection(user: User, connection: Connection) -> None:
    connection.delete()
    audit.record(audit.Action.PROVIDER_DELETED, user, provider=connection.name)


def start_test(user: User, connection: Connection) -> ChatSession:
    """A test takes the same door as any message: it is screened, entered in the ledger, and sent by a worker."""
    session = start_session(user, Policy.objects.get(is_default=True), tested_provider=connection)
    add_turn(session.id, uuid4(), TEST_MESSAGE)
    archive_session(session, archived=True)
    return session

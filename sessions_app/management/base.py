from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection

from sessions_app.core import data_folder, heartbeats
from sessions_app.core.names import namesake
from sessions_app.ops.setup import create_first_user, set_up


class PreparingCommand(BaseCommand):
    """A command that may be the first to use a data folder."""

    def prepare_database(self, *, with_first_user: bool = True) -> None:
        data_folder.mark_in_use()
        try:
            with _one_at_a_time():
                call_command("migrate", verbosity=0, interactive=False)
                set_up()
                password = create_first_user() if with_first_user else None
        except DatabaseError as error:
            raise CommandError(f"Cannot use the database: {' '.join(str(error).split())}") from None
        self.say(f"Data folder: {settings.CAMP_DATA_DIR}")
        if password:
            self.say(f"Sign in as admin. This is shown only once.\n  Username: admin\n  Password: {password}")
            if not settings.CAMP_PASSWORD_SIGN_IN:
                self.say("Password sign-in is off. To use this password, run: camp allow_password admin")

    def user_named(self, name: str) -> User:
        usernames = list(User.objects.values_list("username", flat=True))
        username = name if name in usernames else namesake(name, usernames)
        if username is None:
            raise CommandError("There is no user of that name. Add one under Admin, Users.")
        return User.objects.get(username=username)

    def require_broker(self) -> None:
        if not heartbeats.broker_is_up():
            raise CommandError(
                "Cannot reach Redis at REDIS_URL. Start it, or correct the address and password. "
                "With rediss://, its certificate must be trusted and name that host."
            )
        if heartbeats.broker_writes_to_disk():
            self.say('Warning: Redis saves to disk, where sealed messages may linger. Start it with --save "".')

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Processes that start together on PostgreSQL take turns to migrate."""
    if connection.vendor != "postgresql":
        yield
        return
    # Outside the pool, which would wait for a database that is down and then not say why. Closing it ends the lock.
    with connection.wrap_database_errors, psycopg.connect(**connection.get_connection_params()) as holder:
        # A transaction's lock, because a pooler keeps a client on one session only for as long as a transaction.
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        holder.execute("SELECT pg_advisory_xact_lock(hashtext('camp migrations'))")
        yield
    if not connection.in_atomic_block:
        connection.close()

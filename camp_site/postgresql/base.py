from typing import Any

from django.db import DatabaseError
from django.db.backends.postgresql import base
from psycopg import OperationalError

_IDLE_LIMIT = "idle_in_transaction_session_timeout"


class DatabaseWrapper(base.DatabaseWrapper):
    """Survives a restart, and keeps nothing between transactions, after each of which a pooler may change sessions."""

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Replaces the whole pool at the first dead connection.

        After a restart all are dead. The pool's own check waits twice as long after each, and gives up by the sixth.
        """
        connection = super().get_new_connection(conn_params)
        pool = self.pool  # type: ignore[attr-defined]
        if pool is None:
            return connection
        try:
            pool.check_connection(connection)
        except OperationalError:
            pool.drain()
            pool.putconn(connection)
            return super().get_new_connection(conn_params)
        return connection

    def set_autocommit(self, autocommit: bool, *args: Any, **options: Any) -> None:
        super().set_autocommit(autocommit, *args, **options)
        # A process that freezes or loses its network must not keep a session, or the audit chain, locked.
        # Set for each transaction, because PgBouncer refuses it as a startup option.
        if not autocommit and _IDLE_LIMIT not in self.settings_dict["OPTIONS"].get("options", ""):
            try:
                with self.wrap_database_errors:
                    self.connection.execute(f"SET LOCAL {_IDLE_LIMIT} = '15s'")
            except DatabaseError:
                # No block has been entered, so none would turn autocommit on again.
                self.close()
                raise

    def chunked_cursor(self) -> Any:
        """A cursor on the server outlives its transaction, so behind a pooler all rows are read at once."""
        with self.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            # A pooler greets its client with a made-up process id.
            is_direct = cursor.fetchone() == (self.connection.info.backend_pid,)
        return super().chunked_cursor() if is_direct else self.cursor()

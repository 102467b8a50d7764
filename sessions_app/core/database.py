from django.db import connection


def empty_the_write_ahead_log() -> None:
    """SQLite's log would keep the old pages, and the wrapped keys in them."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def return_connection() -> None:
    """Before a long wait or computation. PostgreSQL's pool is small, and a restart would end a held connection."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()

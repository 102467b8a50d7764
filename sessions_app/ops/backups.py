"""Backups of the embedded mode's database."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from sessions_app import audit
from sessions_app.core import data_folder, encryption, master_keys
from sessions_app.core.errors import Refused
from sessions_app.models import Key
from sessions_app.ops.rotation import rewrap_all, wrapped_columns
from sessions_app.ops.setup import set_up


def back_up(target: Path) -> Path:
    database = existing_database()
    if target.is_dir():
        target /= f"camp-{data_folder.timestamp()}.sqlite3"
    if target.exists():
        raise Refused(f"{target} exists already. Give a new name, or a folder.")
    try:
        with data_folder.writing(target) as draft, closing(sqlite3.connect(draft)) as copy:
            with closing(sqlite3.connect(database, timeout=20)) as live:
                # In one step, which reads one snapshot and holds up no writer.
                live.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
            _require_intact(copy)
    except (OSError, sqlite3.Error) as error:
        raise Refused(f"Cannot back up {database} to {target}: {_cause(error)}.") from None
    return target


def restore(backup: Path) -> Path | None:
    """Returns the folder that now holds the database which was replaced."""
    database = _database()
    try:
        with data_folder.sole_use():
            with data_folder.writing(database) as draft:
                shutil.copyfile(backup, draft)
                _check(draft, backup)
                connection.close()
                kept = _set_aside(database)
            call_command("migrate", verbosity=0, interactive=False)
            set_up()
            rewrap_all()
            audit.record(audit.Action.BACKUP_RESTORED)
    except BlockingIOError:
        raise Refused(f"CAMP is using {settings.CAMP_DATA_DIR}. Stop it, then restore.") from None
    except OSError as error:
        raise Refused(f"Cannot restore {backup}: {_cause(error)}.") from None
    return kept


def existing_database() -> Path:
    if not (database := _database()).exists():
        raise Refused(f"There is no database at {database}. Set CAMP_DATA_DIR to CAMP's data folder.")
    return database


def _database() -> Path:
    if connection.vendor != "sqlite":
        raise Refused("DATABASE_URL names PostgreSQL. Use pg_dump and pg_restore, as docs/operator.md describes.")
    return Path(connection.settings_dict["NAME"])


def _check(draft: Path, backup: Path) -> None:
    try:
        with closing(sqlite3.connect(draft)) as copy:
            _require_intact(copy)
            applied = set(copy.execute("SELECT app, name FROM django_migrations WHERE app = 'sessions_app'"))
            if not copy.execute(f"SELECT 1 FROM {Key._meta.db_table}").fetchone():
                raise sqlite3.DatabaseError("it has no keys")
            if applied - set(MigrationLoader(None).disk_migrations):
                raise Refused(f"{backup} is from a newer version of CAMP. Upgrade, then restore.")
            unreadable = _count_unreadable_keys(copy)
    except sqlite3.Error as error:
        raise Refused(f"{backup} is damaged, or is not a CAMP backup ({error}).") from None
    if unreadable:
        raise Refused(
            f"Wrong master key: the one in {master_keys.source()} does not open {unreadable} of the keys in {backup}. "
            "Put the key it was made with in CAMP_OTHER_MASTER_KEYS."
        )


def _require_intact(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("the database fails SQLite's integrity check")


def _count_unreadable_keys(copy: sqlite3.Connection) -> int:
    masters, unreadable = encryption.master_ciphers(), 0
    for model, column in wrapped_columns():
        table, pk = model._meta.db_table, model._meta.pk
        # An earlier version may not have had it.
        if copy.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", (table, column)).fetchone():
            rows = copy.execute(f"SELECT {pk.column}, {column} FROM {table} WHERE length({column})")
            unreadable += sum(not encryption.open_with_any(masters, key, str(pk.to_python(row))) for row, key in rows)
    return unreadable


def _set_aside(database: Path) -> Path | None:
    """As files, since the database may be damaged. Its log must not be played into the one that replaces it."""
    logs = [Path(f"{database}-{ending}") for ending in ("wal", "shm", "journal")]
    if not (files := [file for file in (database, *logs) if file.exists()]):
        return None
    kept = database.with_name(f"replaced-{data_folder.timestamp()}")
    kept.mkdir(0o700)
    for file in files:
        with data_folder.writing(kept / file.name) as draft:
            shutil.copyfile(file, draft)
    for log in logs:
        log.unlink(missing_ok=True)
    return kept


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)

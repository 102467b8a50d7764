"""Changing the master key. Only the keys that it wraps are rewritten, never the text under them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.db.models import Model
from filelock import FileLock, Timeout

from sessions_app import audit
from sessions_app.core import encryption, master_keys
from sessions_app.core.errors import Refused
from sessions_app.models import Key

BATCH = 200


@dataclass
class Rotation:
    rewrapped: int = 0
    unreadable: int = 0
    retired_to: Path | None = None


def rotate_keys() -> Rotation:
    try:
        with FileLock(settings.CAMP_DATA_DIR / "rotation.lock", blocking=False):
            rotation = rewrap_all() if settings.CAMP_MASTER_KEY else _rotate_key_file()
    except Timeout:
        raise Refused("Another rotation is under way. Wait for it to finish.") from None
    audit.record(audit.Action.KEYS_ROTATED, rewrapped=rotation.rewrapped, unreadable=rotation.unreadable)
    return rotation


def wrapped_columns() -> list[tuple[type[Model], str]]:
    """Each key is wrapped for its row's primary key.

    Key comes last: a process checks those rows as it starts, so it cannot start without an old key still needed.
    """
    holders = [model for model in apps.get_models() if any(f.name == "wrapped_key" for f in model._meta.local_fields)]
    return [*((model, "wrapped_key") for model in holders), (Key, "wrapped")]


def rewrap_all() -> Rotation:
    """Bring every key under the current master key."""
    current, *others = encryption.master_ciphers()
    rotation = Rotation()
    for model, column in wrapped_columns():
        for batch in _batches(model, column):
            changes = []
            for pk, wrapped in batch:
                if not wrapped or encryption.open_with_any([current], wrapped, str(pk)):
                    continue
                if key := encryption.open_with_any(others, wrapped, str(pk)):
                    # Only if it is unchanged: a key that was erased meanwhile must not come back.
                    row = model._base_manager.filter(pk=pk, **{column: wrapped})
                    changes.append((row, current.seal_bytes(key, str(pk))))
                else:
                    rotation.unreadable += 1
            if changes:
                with transaction.atomic():
                    rotation.rewrapped += sum(row.update(**{column: rewrapped}) for row, rewrapped in changes)
    return rotation


def _rotate_key_file() -> Rotation:
    # After this, all that the old key wrapped is committed, and nobody wraps with it again.
    with encryption.no_key_being_wrapped():
        master_keys.add_new_key()
    rotation = rewrap_all()
    rotation.retired_to = master_keys.retire_old_keys()
    return rotation


def _batches(model: type[Model], column: str) -> Iterator[list[tuple[Any, Any]]]:
    rows = rest = model._base_manager.order_by("pk").values_list("pk", column)
    while batch := list(rest[:BATCH]):
        yield batch
        rest = rows.filter(pk__gt=batch[-1][0])

"""The master key, and the others that are still accepted. None of them is in the database."""

import hashlib
import os
import secrets
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

SHORTEST = 16


def master_key_file() -> Path:
    """One key a line, the current one first."""
    return settings.CAMP_DATA_DIR / "master.key"


def master_keys() -> tuple[bytes, ...]:
    """The current one first. The file is read again when it changes, so a running server follows a rotation."""
    if settings.CAMP_MASTER_KEY:
        return _stretched((settings.CAMP_MASTER_KEY, settings.CAMP_OTHER_MASTER_KEY), "CAMP_MASTER_KEY")
    file = master_key_file()
    try:
        status = file.stat()
        return _from_file(file, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot read the master key in {file} ({error.strerror}). Put the file back, or set CAMP_MASTER_KEY."
        ) from None


def create_master_key_if_missing() -> None:
    if not settings.CAMP_MASTER_KEY and not master_key_file().exists():
        _write(master_key_file(), "x", "")


def put_new_master_key_first() -> None:
    file = master_key_file()
    draft = file.with_suffix(".new")
    _write(draft, "w", file.read_text())
    draft.replace(file)
    # The new key must be on disk before anything is wrapped under it.
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _write(file: Path, mode: str, older: str) -> None:
    with open(file, mode, opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
        opened.write(f"{secrets.token_urlsafe(32)}\n{older}")
        opened.flush()
        os.fsync(opened.fileno())


@lru_cache(maxsize=2)
def _from_file(file: Path, changed_at: int, size: int) -> tuple[bytes, ...]:
    return _stretched(tuple(file.read_text().splitlines()), str(file))


@lru_cache(maxsize=4)
def _stretched(lines: tuple[str, ...], source: str) -> tuple[bytes, ...]:
    """Stretched, because CAMP_MASTER_KEY may be a passphrase."""
    given = [line.strip() for line in lines if line.strip()]
    if min(map(len, given), default=0) < SHORTEST:
        raise ImproperlyConfigured(f"The master key in {source} has fewer than {SHORTEST} characters.")
    return tuple(hashlib.scrypt(key.encode(), salt=b"camp master key", n=2**14, r=8, p=1, dklen=32) for key in given)

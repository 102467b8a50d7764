"""Where master keys are kept. The key file holds one, or during a rotation the new one above the old."""

import secrets
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from sessions_app.core import data_folder

SHORTEST_KEY = 16


def key_file() -> Path:
    return settings.CAMP_DATA_DIR / "master.key"


def source() -> str:
    return "CAMP_MASTER_KEY" if settings.CAMP_MASTER_KEY else str(key_file())


def accepted() -> list[str]:
    """The first is the one that wraps."""
    own = [settings.CAMP_MASTER_KEY.strip()] if settings.CAMP_MASTER_KEY else _in_file()
    others = _lines(settings.CAMP_OTHER_MASTER_KEYS)
    for name, keys in ((source(), own or [""]), ("CAMP_OTHER_MASTER_KEYS", others)):
        if any(len(key) < SHORTEST_KEY for key in keys):
            raise ImproperlyConfigured(f"The master key in {name} has fewer than {SHORTEST_KEY} characters.")
    return own + others


def create_if_missing() -> None:
    if not settings.CAMP_MASTER_KEY and not key_file().exists():
        _write(key_file(), [secrets.token_urlsafe(32)])


def add_new_key() -> None:
    """Unless a rotation that was stopped has added one already."""
    if len(keys := _in_file()) == 1:
        _write(key_file(), [secrets.token_urlsafe(32), *keys])


def retire_old_keys() -> Path:
    """Move them to a file that CAMP never reads, since earlier backups need them."""
    current, *old = _in_file()
    retired = key_file().with_name(f"retired-{data_folder.timestamp()}.key")
    _write(retired, old)
    _write(key_file(), [current])
    return retired


def _in_file() -> list[str]:
    try:
        return _lines(key_file().read_text())
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot read the master key in {key_file()} ({error.strerror}). Put the file back, or set CAMP_MASTER_KEY."
        ) from None


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _write(path: Path, keys: list[str]) -> None:
    with data_folder.writing(path) as draft:
        draft.write_text("".join(f"{key}\n" for key in keys))

"""Writing files safely, and knowing whether a process is using the data folder."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils import timezone


def timestamp() -> str:
    return f"{timezone.now():%Y%m%d-%H%M%S-%f}"


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A draft, for its owner alone, that takes the place of `path` once it is whole and on the disk."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".camp-draft-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        yield draft
        sync(draft)
        draft.replace(path)
    sync(path.parent)


def sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@cache
def mark_in_use() -> None:
    """Until this process ends, however it ends. It waits for a restore that is under way."""
    fcntl.flock(os.open(settings.CAMP_DATA_DIR, os.O_RDONLY), fcntl.LOCK_SH)


@contextmanager
def sole_use() -> Iterator[None]:
    """Raises BlockingIOError if a process has marked the folder as in use."""
    with _opened(settings.CAMP_DATA_DIR) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)

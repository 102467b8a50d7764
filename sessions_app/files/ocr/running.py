"""Runs the OCR process, which gets the pictures through a pipe, within limits of time and number."""

import json
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import Condition
from typing import NamedTuple

from django.db import connection

from engine import how_to_install
from sessions_app.core.errors import Refused
from sessions_app.core.rate_limits import within_rate
from sessions_app.files.pieces import Picture

logger = logging.getLogger(__name__)

MOST_PICTURES = 20
MOST_SECONDS = 180
LONGEST_WAIT = 120
AT_ONCE = 2
FILES_A_MINUTE = 20

_PACKAGES = ("onnxruntime", "PIL", "pypdfium2", "rapidocr")
_NOT_INSTALLED = f"To read pictures and scanned pages, an admin must add the extra camp[ocr]. {how_to_install('ocr')}"
# It parses strangers' files, so it is given none of the server's secrets.
_INHERITED = ("HOME", "LD_LIBRARY_PATH", "PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE")
_SETTINGS = {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}

_turns = Condition()
_users_served: set[int] = set()


class Recognised(NamedTuple):
    text: str
    gap: str  # why some or all of it was not read


def recognise(user_id: int, pictures: Sequence[Picture]) -> list[Recognised]:
    if not all(map(find_spec, _PACKAGES)):
        return [Recognised("", _NOT_INSTALLED)] * len(pictures)
    if len(pictures) > MOST_PICTURES:
        cause = f"The file has {len(pictures):,} pictures or scanned pages, and the limit is {MOST_PICTURES}. Split it."
        return [Recognised("", cause)] * len(pictures)
    if not within_rate("pictures", user_id, FILES_A_MINUTE):
        raise Refused(f"CAMP reads up to {FILES_A_MINUTE} files with pictures in a minute. Wait a moment.")
    # This may take minutes, and PostgreSQL's pool is small.
    if not connection.in_atomic_block:
        connection.close()
    with _turn_of(user_id):
        output, why_not_more = _run(pictures)
    done = [Recognised(**json.loads(line)) for line in output.split(b"\n")[:-1]]
    return done + [Recognised("", why_not_more)] * (len(pictures) - len(done))


@contextmanager
def _turn_of(user_id: int) -> Iterator[None]:
    """One file of a user's at a time, so that a pile of scans does not hold up a colleague's screenshot."""
    with _turns:
        if not _turns.wait_for(lambda: user_id not in _users_served and len(_users_served) < AT_ONCE, LONGEST_WAIT):
            raise Refused("CAMP is busy reading other pictures. Attach this file again in a minute.")
        _users_served.add(user_id)
    try:
        yield
    finally:
        with _turns:
            _users_served.remove(user_id)
            _turns.notify_all()


def _run(pictures: Sequence[Picture]) -> tuple[bytes, str]:
    try:
        ended = subprocess.run(
            [sys.executable, "-m", "program", str(MOST_SECONDS), str(MOST_PICTURES)],
            cwd=Path(__file__).parent,
            env={name: os.environ[name] for name in _INHERITED if name in os.environ} | _SETTINGS,
            input=pickle.dumps([(picture.data, picture.page) for picture in pictures]),
            stdout=subprocess.PIPE,
            # A library's errors may quote the file.
            stderr=subprocess.DEVNULL,
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired as late:
        return late.stdout or b"", f"A file's pictures get {MOST_SECONDS} seconds, which ran out. Attach less at once."
    if ended.returncode:
        logger.error("The OCR process ended with status %s", ended.returncode)
    return ended.stdout, "Reading it failed, perhaps for lack of memory. Tell an admin if a smaller one fails too."

"""Long texts take turns, and give way to everything else. A process has one core's worth of Python for them all."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

from engine import watching
from engine.detection import load_detector
from sessions_app.core.database import return_connection

LONG_TEXT = 5_000
# Roughly. It only orders the work, so that a page of text passes a book, but not for ever.
CHARACTERS_A_SECOND = 10_000
REPORT_SECONDS = 0.5
# How long a step of a short message is expected to need the process.
HURRY_SECONDS = 0.15
# However busy the process is, a long text gives way for only so long, and then works for so long.
LONGEST_PAUSE_SECONDS, SHORTEST_RUN_SECONDS = 0.6, 0.2
_LOOK_SECONDS = 0.02

# Is given the share that is done, and whether another long text is ahead. It may raise Abandoned.
Report = Callable[[float, bool], None]

_hurry_until = 0.0
_places: list[tuple[bool, float]] = []
_lock = threading.Lock()


class Abandoned(Exception):
    """Nobody waits for this work any more."""


def hurry() -> None:
    """Somebody waits for what this thread does next, so long texts pause."""
    global _hurry_until
    _hurry_until = time.monotonic() + HURRY_SECONDS


@contextmanager
def paced(characters: int, report: Report = lambda *_: None, *, is_preview: bool = False) -> Iterator[None]:
    """For screening a text of this length. Every message goes before any preview."""
    if characters < LONG_TEXT:
        hurry()
        yield
        return
    # Loading screens a text under a lock, and must not pause there.
    load_detector()
    place = is_preview, time.monotonic() + characters / CHARACTERS_A_SECOND
    with _lock:
        _places.append(place)
    try:
        pace = _Pace(place, report)
        with watching(pace.step):
            pace.step(0)
            yield
    finally:
        with _lock:
            _places.remove(place)


class _Pace:
    def __init__(self, place: tuple[bool, float], report: Report) -> None:
        self._place, self._report = place, report
        self._report_at = self._look_at = self._may_pause_at = 0.0

    def step(self, share: float) -> None:
        now = time.monotonic()
        if now < self._look_at and not self._may_pause_at <= now < _hurry_until:
            return
        self._tell(share)
        # Others would wait for the transaction's locks.
        if not connection.in_atomic_block:
            return_connection()
            self._wait_for_turn(share)
            self._give_way()
        self._look_at = time.monotonic() + _LOOK_SECONDS

    def _is_behind(self) -> bool:
        with _lock:
            return min(_places) < self._place

    def _tell(self, share: float) -> None:
        if time.monotonic() >= self._report_at:
            self._report_at = time.monotonic() + REPORT_SECONDS
            self._report(share, self._is_behind())

    def _wait_for_turn(self, share: float) -> None:
        while self._is_behind():
            time.sleep(_LOOK_SECONDS)
            self._tell(share)

    def _give_way(self) -> None:
        now = time.monotonic()
        if now < self._may_pause_at:
            return
        limit = now + LONGEST_PAUSE_SECONDS
        while (rest := min(_hurry_until, limit) - time.monotonic()) > 0:
            time.sleep(rest)
        if time.monotonic() >= limit:
            self._may_pause_at = limit + SHORTEST_RUN_SECONDS

"""Which of the parts that messages, their recovery and retention need are working."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import connection

from sessions_app.core import heartbeats
from sessions_app.models import Policy

PATIENCE_SECONDS = 2
_SHOWN_BY_HEARTBEAT = {
    **{f"{queue}_workers": queue for queue in heartbeats.QUEUES},
    # A screen worker announces itself only once it has loaded the detector.
    "detector": "screen",
    "scheduler": heartbeats.SCHEDULER,
}


class _Probe(threading.Thread):
    def __init__(self, look: Callable[[], set[str]]) -> None:
        super().__init__(name="readiness", daemon=True)
        self.look = look
        self.working: set[str] = set()

    def run(self) -> None:
        # Whatever the cause, the part is down, and the error may quote its address or password.
        with suppress(Exception):
            self.working = self.look()


_probes: dict[Callable[[], set[str]], _Probe] = {}
_starting = threading.Lock()


def readiness() -> dict[str, bool]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    working: set[str] = set()
    for probe in [_under_way(look) for look in (_database, _broker, _workers)]:
        probe.join(max(0, deadline - time.monotonic()))
        working |= probe.working
    return {part: part in working for part in ["database", "broker", *_SHOWN_BY_HEARTBEAT]}


def _under_way(look: Callable[[], set[str]]) -> _Probe:
    """Callers share a probe, so a part that hangs holds one thread however often it is asked about."""
    with _starting:
        if look not in _probes or not _probes[look].is_alive():
            _probes[look] = _Probe(look)
            _probes[look].start()
        return _probes[look]


def _database() -> set[str]:
    try:
        Policy.objects.exists()
    finally:
        connection.close()
    return {"database"}


def _broker() -> set[str]:
    return {"broker"} if heartbeats.broker_is_up() else set()


def _workers() -> set[str]:
    live = heartbeats.live_parts()
    return {part for part, heartbeat in _SHOWN_BY_HEARTBEAT.items() if heartbeat in live}

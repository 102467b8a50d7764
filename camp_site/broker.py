"""Kombu's in-memory broker, woken by each task. Polled often enough for a chat, it took a tenth of a core at rest."""

from queue import Empty
from threading import Condition
from typing import Any

from kombu.transport import memory

# Between waits, a worker acknowledges its tasks and looks whether it should stop.
_LONGEST_WAIT_SECONDS = 0.25

_arrival = Condition()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        with _arrival:
            super()._put(queue, message, **kwargs)
            _arrival.notify_all()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        taken: list[tuple[Any, str]] = []

        def take() -> bool:
            try:
                self.cycle.get(lambda message, queue: taken.append((message, queue)))  # type: ignore[union-attr]
            except Empty:
                return False
            return True

        with _arrival:
            if not _arrival.wait_for(take, _LONGEST_WAIT_SECONDS):
                raise TimeoutError
        self._deliver(*taken[0])

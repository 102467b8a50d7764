"""Work that must not depend on the broker, the scheduler or a free worker."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

logger = logging.getLogger(__name__)


@contextmanager
def repeating(name: str, work: Callable[[], None], seconds: float) -> Iterator[None]:
    """In a thread of its own, until the block ends. A failure is logged once, and the work is tried again."""
    ended = threading.Event()

    def repeat() -> None:
        failing = False
        while not ended.wait(seconds):
            try:
                work()
                failing = False
            except Exception as error:
                if not failing:
                    logger.warning("The %s failed: %s", name, type(error).__name__)
                failing = True
            finally:
                connection.close()

    threading.Thread(target=repeat, name=name, daemon=True).start()
    try:
        yield
    finally:
        ended.set()

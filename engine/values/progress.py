"""How far the screening of a text has come, for a caller who shows that, or who pauses or abandons the work."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Stage(Enum):
    """The shares of the work that are done when each starts and ends, as measured on long tables."""

    WORDS = 0.0, 0.06
    TAGGING = 0.06, 0.35
    RULES = 0.35, 0.5
    GUESSES = 0.5, 0.55
    CONTEXT = 0.55, 0.65
    STAND_INS = 0.65, 0.95


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Have this thread's screening call `watcher` often, with the share that is done, which never falls.

    If it raises, the screening ends and the session's state stays as it was.
    """
    furthest = 0.0

    def advance(share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, share)
        watcher(furthest)

    token = _watcher.set(advance)
    try:
        yield
    finally:
        _watcher.reset(token)


def steps(items: Collection[Item], stage: Stage) -> Iterable[Item]:
    """The items, as the steps of a stage."""
    watcher = _watcher.get()
    return _reporting(items, watcher, *stage.value, len(items)) if watcher else items


def pausable(items: Iterable[Item]) -> Iterable[Item]:
    """The items, with a call to the watcher before each, but no advance."""
    watcher = _watcher.get()
    return _reporting(items, watcher, 0, 0, 1) if watcher else items


def _reporting(items: Iterable[Item], watcher: Watcher, start: float, end: float, count: int) -> Iterator[Item]:
    for done, item in enumerate(items):
        watcher(start + (end - start) * done / count)
        yield item

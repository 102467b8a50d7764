"""A long draft's preview takes seconds. It says how far it has come, and ends when nobody waits for it."""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from django.db import connection

from sessions_app.core import pacing
from sessions_app.core.errors import Refused

logger = logging.getLogger(__name__)

Preview = Callable[[], dict[str, Any]]

# By user, the mark of the one long preview that this process works on.
_latest: dict[int, object] = {}


def in_turn(user_id: int, length: int, preview: Preview, report: pacing.Report = lambda *_: None) -> dict[str, Any]:
    mine = object()

    def unless_replaced(share: float, is_waiting: bool) -> None:
        if _latest[user_id] is not mine:
            raise Refused("You started another long preview, perhaps in another tab. You can still send this.")
        report(share, is_waiting)

    if length >= pacing.LONG_TEXT:
        _latest[user_id] = mine
    with pacing.paced(length, unless_replaced, is_preview=True):
        return preview()


async def as_lines(user_id: int, length: int, preview: Preview) -> AsyncIterator[str]:
    """Lines of JSON: any number of `progress`, and then the preview or an `error`."""
    loop, lines, is_over = asyncio.get_running_loop(), asyncio.Queue[tuple[str, bool]](), threading.Event()

    def say(line: dict[str, Any]) -> None:
        if is_over.is_set():
            raise pacing.Abandoned
        loop.call_soon_threadsafe(lines.put_nowait, (f"{json.dumps(line)}\n", "progress" not in line))

    def report(share: float, is_waiting: bool) -> None:
        say({"progress": {"done": round(share, 2), "waiting": is_waiting}})

    def work() -> None:
        with suppress(pacing.Abandoned):
            say(_or_error(lambda: in_turn(user_id, length, preview, report)))

    threading.Thread(target=work, name="long-preview").start()
    try:
        is_last = False
        while not is_last:
            line, is_last = await lines.get()
            yield line
    finally:
        is_over.set()


def _or_error(preview: Preview) -> dict[str, Any]:
    try:
        return preview()
    except pacing.Abandoned:
        raise
    except Refused as refusal:
        return {"error": str(refusal)}
    except Exception:
        logger.exception("A preview failed")
        return {"error": "CAMP could not screen this draft. Tell an admin if it recurs."}
    finally:
        connection.close()

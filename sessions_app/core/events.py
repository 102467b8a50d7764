"""Hints to open pages. They may be lost: a page catches up from the database, by revision."""

import asyncio
import logging
import threading
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)

DASHBOARD_GROUP = "dashboard"
_PATIENCE_SECONDS = 10

_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.Lock()


def session_group(session_id: UUID) -> str:
    return f"session.{session_id}"


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


def publish(group: str, event: dict[str, Any]) -> None:
    asyncio.run_coroutine_threadsafe(_send(group, event), _sending_loop())


def publish_on_commit(group: str, event: dict[str, Any]) -> None:
    transaction.on_commit(lambda: publish(group, event), robust=True)


def refresh_dashboard() -> None:
    publish_on_commit(DASHBOARD_GROUP, {"type": "dashboard.changed"})


def send_through_running_loop() -> None:
    """The in-memory layer stalls when another thread's loop sends to it, so a web process lends its own."""
    global _loop
    _loop = asyncio.get_running_loop()


def _sending_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _loop_lock:
        # One loop for the process, because the Redis layer opens a connection for each.
        if _loop is None or _loop.is_closed():
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="events", daemon=True).start()
        return _loop


async def _send(group: str, event: dict[str, Any]) -> None:
    try:
        layer: Any = get_channel_layer()
        # The layer sends one at a time, so events would pile up behind a silent Redis.
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await layer.group_send(group, event)
    except Exception as error:
        logger.warning("A %s event was lost: %s", event["type"], type(error).__name__)

"""Hints to open pages. They may be lost: a page catches up from the database, by revision."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)

DASHBOARD_GROUP = "dashboard"
_PATIENCE_SECONDS = 10

_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.RLock()
_listeners: dict[str, tuple[asyncio.AbstractEventLoop, Future[None]]] = {}


def session_group(session_id: UUID) -> str:
    return f"session.{session_id}"


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


def publish(group: str, event: dict[str, Any]) -> None:
    asyncio.run_coroutine_threadsafe(_send(group, event), _sending_loop())


def publish_on_commit(group: str, event: dict[str, Any]) -> None:
    transaction.on_commit(lambda: publish(group, event), robust=True)


def listen(group: str, hear: Callable[[dict[str, Any]], None]) -> None:
    """Have this process hear a group's events. Call it at each need: it starts a listener only if none is running."""
    with _loop_lock:
        loop, listener = _listeners.get(group, (None, None))
        if not (loop and listener) or loop.is_closed() or listener.done():
            loop = _sending_loop()
            _listeners[group] = loop, asyncio.run_coroutine_threadsafe(_listen(group, hear), loop)


def refresh_dashboard(*teams: int | None) -> None:
    """For the teams whose sessions changed. An officer who is limited to others hears nothing."""
    publish_on_commit(DASHBOARD_GROUP, {"type": "dashboard.changed", "teams": list(teams)})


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


async def _listen(group: str, hear: Callable[[dict[str, Any]], None]) -> None:
    layer: Any = get_channel_layer()
    channel = None
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await layer.group_add(group, channel := await layer.new_channel())
        while True:
            hear(await layer.receive(channel))
    except Exception as error:
        logger.warning("Listening to the %s group failed: %s", group, type(error).__name__)
        with suppress(Exception):
            await layer.group_discard(group, channel)


async def _send(group: str, event: dict[str, Any]) -> None:
    try:
        layer: Any = get_channel_layer()
        # The layer sends one at a time, so events would pile up behind a silent Redis.
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await layer.group_send(group, event)
    except Exception as error:
        logger.warning("A %s event was lost: %s", event["type"], type(error).__name__)

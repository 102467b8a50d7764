"""Waiting for a call's reply. Events make it quick, and the database has the last word."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine
from contextvars import Context
from typing import Any
from uuid import UUID, uuid4

from channels.layers import get_channel_layer

from sessions_app.core import events
from sessions_app.gateway.calls import SECONDS_TO_SCREEN, call_group, submit_call
from sessions_app.gateway.envelope import in_thread
from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.fields import Call
from sessions_app.gateway.outcomes import Completion, NoTurn, completion_of, stop_call
from sessions_app.models import ApiKey, Key

logger = logging.getLogger(__name__)

# Seconds without an event, after which the database is asked.
LOOK_AFTER = 2.0

_tidying: set[asyncio.Task[None]] = set()


class Follower:
    """For one request. Once that ends, however it does, a reply that is still under way is stopped."""

    def __init__(self) -> None:
        self.call_id = uuid4()
        self.session_id: UUID | None = None
        self._layer: Any = get_channel_layer()
        self._events: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._is_over = False
        self._deadline = time.monotonic() + SECONDS_TO_SCREEN

    async def submit(self, key: ApiKey, call: Call, name: str) -> None:
        def submit() -> None:
            self._transit = Key.cipher(Key.Purpose.TRANSIT)
            self.session_id = submit_call(key, call, name, self.call_id)

        events.send_through_running_loop()
        channel = await self._layer.new_channel()
        listening = asyncio.create_task(self._listen(channel))
        submitting: asyncio.Task[None] | None = None
        if request := asyncio.current_task():
            request.add_done_callback(lambda _: _detach(self._tidy(channel, listening, submitting)))
        await self._layer.group_add(call_group(self.call_id), channel)
        # The thread goes on if the caller leaves now, and what it queues must then be stopped.
        await asyncio.shield(submitting := asyncio.create_task(in_thread(submit)))

    async def reply(self) -> AsyncIterator[str | Completion]:
        """The text as it comes, "" after each silence, and then the whole. A failure raises GatewayError."""
        text = ""
        while True:
            try:
                event = await asyncio.wait_for(self._events.get(), LOOK_AFTER)
            except TimeoutError:
                event = {"type": "silence"}
            if event["type"] == "call.grew":
                # After a lost chunk the rest comes from the database.
                if event["at"] == len(text):
                    text += (chunk := self._transit.open(event["sealed"], f"chunk {self.call_id}"))
                    yield chunk
            elif completion := await self._look(has_ended=event["type"] == "call.ended"):
                break
            else:
                yield ""
        self._is_over = True
        content = completion.message["content"] or ""
        if text and len(text) != completion.streamed and not content.startswith(text):
            raise GatewayError(503, "A part of the reply was lost on its way. Try again.", "server_error")
        if not text or len(text) != completion.streamed:
            yield content[len(text) :]
        yield completion

    async def _look(self, *, has_ended: bool) -> Completion | None:
        try:
            return await in_thread(lambda: completion_of(self._session(), self.call_id))
        except NoTurn:
            if has_ended:
                self._is_over = True
                message = "CAMP could not screen this call, so nothing was sent. Tell an admin if it recurs."
                raise GatewayError(500, message, "server_error", code="not_screened") from None
            if time.monotonic() > self._deadline:
                message = "No worker screened this call in time. Try again, and tell an admin if it recurs."
                raise GatewayError(503, message, "server_error", code="not_screened") from None
            return None

    def _session(self) -> UUID:
        if self.session_id is None:
            raise NoTurn
        return self.session_id

    async def _listen(self, channel: str) -> None:
        try:
            while True:
                self._events.put_nowait(await self._layer.receive(channel))
        except Exception as error:
            logger.warning("A gateway call's events were lost: %s", type(error).__name__)

    async def _tidy(self, channel: str, listening: asyncio.Task[None], submitting: asyncio.Task[None] | None) -> None:
        listening.cancel()
        try:
            if submitting:
                await asyncio.gather(submitting, return_exceptions=True)
            await self._stop()
            await self._layer.group_discard(call_group(self.call_id), channel)
        except Exception as error:
            logger.warning("Tidying up after a gateway call failed: %s", type(error).__name__)

    async def _stop(self) -> None:
        """A call that is still being screened has no turn to stop yet."""
        pause = 0.02
        while self.session_id and not self._is_over:
            try:
                await in_thread(lambda: stop_call(self._session(), self.call_id))
            except NoTurn:
                if time.monotonic() < self._deadline + SECONDS_TO_SCREEN:
                    await asyncio.sleep(pause := min(2 * pause, LOOK_AFTER))
                    continue
            return


def _detach(work: Coroutine[Any, Any, None]) -> None:
    """In a context of its own, since the request's thread ends with the request."""
    task = asyncio.create_task(work, context=Context())
    _tidying.add(task)
    task.add_done_callback(_tidying.discard)

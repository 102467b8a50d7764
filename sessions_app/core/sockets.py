import json
import logging
from contextlib import suppress
from typing import Any

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from redis import RedisError

from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.core.outages import OUTAGES
from sessions_app.core.sign_ins import signed_in_user

logger = logging.getLogger(__name__)

ACCESS_ENDED = 4401
TRY_AGAIN_LATER = 1013

Frame = dict[str, Any]


class AccessDenied(Exception):
    pass


class SignedInConsumer(AsyncWebsocketConsumer):
    """A JSON socket that stays open only while its user may see what it shows."""

    def authorise(self) -> list[str]:
        """The groups to listen to. Raises AccessDenied."""
        raise NotImplementedError

    async def handle(self, frame: Frame) -> None:
        raise NotImplementedError

    async def reply_grew(self, event: Frame) -> None:
        """It is for the session's owner."""

    async def message_progress(self, event: Frame) -> None:
        """So is this."""

    @property
    def sign_in_cookie(self) -> str | None:
        cookies: dict[str, str] = self.scope["cookies"]
        return cookies.get(settings.SESSION_COOKIE_NAME)

    def user(self) -> User:
        user = signed_in_user(self.sign_in_cookie)
        if isinstance(user, AnonymousUser):
            raise AccessDenied
        return user

    async def connect(self) -> None:
        events.send_through_running_loop()
        self.groups = await database_sync_to_async(lambda: [events.user_group(self.user().pk), *self.authorise()])()
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()

    async def dispatch(self, message: Any) -> None:
        # Events that were already on their way when the socket was closed are dropped.
        if getattr(self, "closing", False) and message["type"] != "websocket.disconnect":
            return
        try:
            # Channels would first visit the database's thread to close old connections, as each query here does anyway.
            await getattr(self, get_handler_name(message))(message)
        except AccessDenied:
            self.closing = True
            await self.close(ACCESS_ENDED)
        except OUTAGES as error:
            # The page connects again, catches up, and repeats what was not confirmed.
            logger.warning("A socket was closed, because the database or Redis failed: %s", type(error).__name__)
            self.closing = True
            await self.close(TRY_AGAIN_LATER)

    async def websocket_disconnect(self, message: Any) -> None:
        # Channels would stop at the first failure, and stay in the other groups for good.
        for group in self.groups or ():
            with suppress(RedisError):
                await self.channel_layer.group_discard(group, self.channel_name)
        raise StopConsumer

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            await self.handle(_parse(text_data))
        except Refused as refusal:
            await self.send_frame({"type": "error", "message": str(refusal)})

    async def send_frame(self, frame: Frame) -> None:
        await self.send(json.dumps(frame))

    async def access_changed(self, event: Frame) -> None:
        await database_sync_to_async(self.authorise)()


def whole_number(frame: Frame, name: str) -> int:
    value = frame.get(name)
    if type(value) is not int or not 0 <= value < 2**31:
        raise Refused(f'This frame needs "{name}" as a whole number.')
    return value


def _parse(text: str | None) -> Frame:
    try:
        frame = json.loads(text or "")
    except (ValueError, RecursionError):
        frame = None
    if not isinstance(frame, dict) or not isinstance(frame.get("type"), str):
        raise Refused('A frame must be JSON text: an object with a "type".')
    return frame

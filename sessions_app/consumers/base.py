import json
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User

from sessions_app import events
from sessions_app.errors import Refused
from sessions_app.selectors.accounts import signed_in_user

ACCESS_ENDED = 4401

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

    def user(self) -> User:
        user = signed_in_user(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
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
        # Events that were already on their way when access ended are dropped.
        if getattr(self, "denied", False) and message["type"] != "websocket.disconnect":
            return
        try:
            await super().dispatch(message)
        except AccessDenied:
            self.denied = True
            await self.close(ACCESS_ENDED)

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

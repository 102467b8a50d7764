from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from channels.db import database_sync_to_async

from sessions_app.chat import packing
from sessions_app.chat.reply_frames import ReplyFrames
from sessions_app.chat.selectors import Seat, own_sessions
from sessions_app.chat.transcript import TakesLong, state_after
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.core.sign_ins import stored_key
from sessions_app.core.sockets import AccessDenied, Frame, SignedInConsumer, whole_number
from sessions_app.files.attachments import Attachment, attachments_in
from sessions_app.models import ChatSession, Key, Turn
from sessions_app.pipeline import screening, turns

TURN_ACTIONS = {"stop": turns.stop_reply, "retry": turns.retry_reply, "remove": turns.remove_turn}
# All the sockets of a process share one thread for the database, so a long session is read on another.
_LONG_READS = ThreadPoolExecutor(2, "long-session")


class ChatConsumer(SignedInConsumer):
    """One tab's view of one session. docs/architecture.md gives the frames."""

    revision = 0
    takes_progress = False
    takes_packed = False
    reply: ReplyFrames | None = None
    seat: Seat | None = None
    # The last message that this socket was allowed to send, until its turn ends.
    awaited: str | None = None

    def session(self) -> ChatSession:
        if self.seat and (session := self.seat.still_open()):
            return session
        user = self.user()
        session = own_sessions(user).filter(pk=self.scope["url_route"]["kwargs"]["session_id"]).first()
        if session is None:
            raise AccessDenied
        self.seat = Seat(session.id, user.pk, user.password, stored_key(self.sign_in_cookie))
        return session

    def authorise(self) -> list[str]:
        self.session_id = self.session().id
        self.transit = Key.cipher(Key.Purpose.TRANSIT)
        self.reply = self.reply or ReplyFrames(self.session_id, self.transit)
        return [events.session_group(self.session_id)]

    async def handle(self, frame: Frame) -> None:
        if frame["type"] == "sync":
            if self.reply and frame.get("edits") is True:
                self.reply.takes_edits = True
            self.takes_progress |= frame.get("progress") is True
            self.takes_packed |= frame.get("packed") is True
            await self.send_state(whole_number(frame, "after"), is_sync=True)
        elif frame["type"] == "send":
            await self.submit(frame)
        elif action := TURN_ACTIONS.get(frame["type"]):
            index = whole_number(frame, "turn")
            await database_sync_to_async(lambda: action(self.session(), index))()
        else:
            raise Refused("Unknown frame type.")

    async def submit(self, frame: Frame) -> None:
        client_id, text = _client_id(frame), frame.get("text")
        try:
            if not isinstance(text, str):
                raise Refused('This frame needs "text" as a string.')
            replaces = None if frame.get("replaces") is None else whole_number(frame, "replaces")
            files = attachments_in(frame.get("files"))
            queued = await database_sync_to_async(self.queue)(client_id, text, replaces, files)
        except Refused as refusal:
            await self.message_refused({"id": str(client_id), "message": str(refusal)})
        else:
            if not queued:
                await self.send_state(0)

    def queue(self, client_id: UUID, text: str, replaces: int | None, files: list[Attachment]) -> bool:
        cleared = self.seat and self.seat.cleared_to_send(client_id)
        session = cleared or self.session()
        self.awaited = str(client_id)
        return screening.submit_message(session, client_id, text, replaces, files, is_cleared=bool(cleared))

    async def send_state(self, after: int, *, is_sync: bool = False) -> None:
        try:
            state = await database_sync_to_async(self.fetch)(after, only_if_quick=True)
        except TakesLong:
            state = await database_sync_to_async(self.fetch, thread_sensitive=False, executor=_LONG_READS)(after)
        await self.show(state, is_sync=is_sync)

    def fetch(self, after: int, *, only_if_quick: bool = False) -> Frame:
        state = state_after(self.session(), after, only_if_quick=only_if_quick)
        # A change came between the reading of the session and of its turns, and would be sent a second time.
        if any(turn["revision"] > state["revision"] for turn in state["turns"]):
            return state_after(self.session(), after, only_if_quick=only_if_quick)
        return state

    async def show(self, state: Frame, *, is_sync: bool = False) -> None:
        self.revision = state["revision"]
        if any(turn["id"] == self.awaited and turn["status"] not in Turn.UNFINISHED for turn in state["turns"]):
            self.awaited = None
        for frame in packing.state_frames(state) if self.takes_packed else [state]:
            await self.send_frame(frame)
        if self.reply:
            self.reply.note_turns(state["turns"], is_catching_up=is_sync)

    async def session_changed(self, event: Frame) -> None:
        if state := self.pushed_state(event):
            await self.show(state)
        elif event["revision"] > self.revision:
            await self.send_state(self.revision)

    def pushed_state(self, event: Frame) -> Frame | None:
        """The event's own frame, if it answers this socket's message, whose access was checked, and leaves no gap."""
        if not self.awaited or "sealed_state" not in event or event["revision"] != self.revision + 1:
            return None
        state: Frame = self.transit.open(event["sealed_state"], f"state {self.session_id}")
        return state if state["turns"][0]["id"] == self.awaited else None

    async def reply_grew(self, event: Frame) -> None:
        if self.reply and (frame := self.reply.frame_for(event)):
            await self.send_frame(frame)

    async def message_progress(self, event: Frame) -> None:
        if self.takes_progress:
            await self.send_frame(event | {"type": "progress"})

    async def message_delayed(self, event: Frame) -> None:
        await self.send_frame({"type": "delayed", "id": event["id"]})

    async def message_refused(self, event: Frame) -> None:
        await self.send_frame({"type": "refused", "id": event["id"], "message": event["message"]})


def _client_id(frame: Frame) -> UUID:
    try:
        return UUID(str(frame.get("id")))
    except ValueError:
        raise Refused('This frame needs "id" as a UUID.') from None

"""One socket's copy of the reply that is being written, and the frames that keep its client in step."""

import time
from uuid import UUID

from sessions_app.core.encryption import Cipher
from sessions_app.core.growing_markdown import Edit
from sessions_app.core.sockets import Frame
from sessions_app.pipeline import nudges

_ASK_EVERY = 1.0
# A client that takes no edits gets a long reply again only in a lull, or once it has grown by this share.
_SHORT, _GROWTH = 2000, 1 / 8


class ReplyFrames:
    def __init__(self, session_id: UUID, transit: Cipher) -> None:
        self._session_id, self._transit = session_id, transit
        self.takes_edits = False
        self._next_ask = 0.0
        # The turn and attempt that `_html` belongs to.
        self._reply: Frame = {}
        self._html = ""
        self._step = self._sent_step = self._sent_length = 0

    def frame_for(self, event: Frame) -> Frame | None:
        reply = {"turn": event["turn"], "attempt": event["attempt"]}
        # A worker of an earlier release, during an upgrade.
        if "sealed_html" in event:
            return {"type": "reply", **reply, "html": self._transit.open(event["sealed_html"], str(self._session_id))}
        ahead = event["step"] - self._step if reply == self._reply else None
        if ahead is not None and ahead <= 0:
            return self._whole() if self._sent_step < self._step else None
        if not (event["whole"] or (ahead == 1 and event["sealed_edit"])):
            self._ask_for_whole()
            return None
        edit = Edit(*self._transit.open(event["sealed_edit"], str(self._session_id)))
        self._reply, self._step = reply, event["step"]
        self._html = edit.applied_to("" if event["whole"] else self._html)
        if event["whole"]:
            return self._whole()
        if self.takes_edits and self._sent_step == self._step - 1:
            self._sent_step = self._step
            return {"type": "edit", **reply, **edit._asdict()}
        is_due = len(self._html) < _SHORT or len(self._html) >= self._sent_length * (1 + _GROWTH)
        return self._whole() if is_due or self.takes_edits else None

    def note_turns(self, turns: list[Frame], *, is_catching_up: bool) -> None:
        for turn in turns:
            is_held = self._reply == {"turn": turn["index"], "attempt": turn["attempt"]}
            if is_held and turn["status"] != "answering":
                self._reply, self._html = {}, ""
            elif is_catching_up and not is_held and turn["status"] == "answering":
                self._ask_for_whole()

    def _whole(self) -> Frame:
        self._sent_step, self._sent_length = self._step, len(self._html)
        return {"type": "reply", **self._reply, "html": self._html}

    def _ask_for_whole(self) -> None:
        if (now := time.monotonic()) >= self._next_ask:
            self._next_ask = now + _ASK_EVERY
            nudges.nudge(self._session_id, "resend")

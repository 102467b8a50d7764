"""A reply on its way to the pages, as numbered edits of its HTML. A socket that misses one asks for the whole."""

import time

from engine import Message
from sessions_app.core import events
from sessions_app.core.growing_markdown import Edit, GrowingMarkdown
from sessions_app.models import Key
from sessions_app.pipeline.claims import Claim
from sessions_app.pipeline.restored import StandInsSent, reply_marks

# Seconds of silence after which all that was put off is shown.
_LULL = 0.5


class LiveReply:
    def __init__(self, claim: Claim, sent: StandInsSent) -> None:
        self._claim, self._sent = claim, sent
        self._cipher = Key.cipher(Key.Purpose.TRANSIT)
        self._markdown = GrowingMarkdown()
        self._step = 0
        self._grew_at: float | None = None
        # Of the text, in characters.
        self.length = 0

    def add(self, piece: Message) -> None:
        self._markdown.add(piece.text, reply_marks(piece, self._sent.restored_in(piece)))
        self.length += len(piece.text)
        self._grew_at = time.monotonic()
        if edit := self._markdown.edit():
            self._send_step(edit)

    def rest(self) -> None:
        """Nothing new has come."""
        if self._grew_at is not None and time.monotonic() >= self._grew_at + _LULL:
            self._grew_at = None
            if edit := self._markdown.edit(at_once=True):
                self._send_step(edit)
            self.remind()

    def remind(self) -> None:
        """Name the last step, so that a socket which missed it finds out."""
        self._send(None)

    def resend(self) -> None:
        self._send(Edit("", self._markdown.html), is_whole=True)

    def _send_step(self, edit: Edit) -> None:
        self._step += 1
        self._send(edit, is_whole=self._step == 1)

    def _send(self, edit: Edit | None, *, is_whole: bool = False) -> None:
        if self._step:
            claim = self._claim
            sealed = edit and self._cipher.seal(edit, str(claim.session_id))
            event = {"type": "reply.grew", "turn": claim.index, "attempt": claim.attempt, "step": self._step}
            events.publish(events.session_group(claim.session_id), event | {"whole": is_whole, "sealed_edit": sealed})

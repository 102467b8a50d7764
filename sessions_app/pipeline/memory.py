"""What a process keeps of the sessions that it is working on, so that a long one costs little more than a short one.

Nothing here is taken on trust. A decrypted state or message is used only for the very bytes that were just read from
the database, and a `Memo` is checked against that state and the policy. `privacy/forgetting.py` empties it.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from engine import Conversation, Memo, Message, SessionState
from sessions_app.models import ChatSession, Rendering

MOST_SESSIONS = 1000
# Of stored state and text, for all sessions together. In memory that takes about ten times as much.
MOST_BYTES = 8_000_000
IDLE_SECONDS = 600

# A rendering's columns, which begin: position, since_request, sealed_message, in_clear.
Row = Sequence[Any]


class Memory:
    # The whole ledger, under the number of requests that it had then.
    renderings: dict[int, list[Row]]

    def __init__(self) -> None:
        self.used_at = time.monotonic()
        self._state: tuple[bytes, SessionState] | None = None
        self._forget_text()

    @property
    def size(self) -> int:
        state = len(self._state[0]) if self._state else 0
        return state + self._opened_bytes + self.requests.characters + self.ledger.characters

    def conversation(self, session: ChatSession) -> Conversation:
        """As `ChatSession.load_conversation` gives it."""
        if session.sealed_state is None:
            return session.load_conversation()
        known = self._state
        if known is None or known[0] != session.sealed_state:
            state = session.load_conversation().state
            # Most messages add no value, and then the vault's index need not be built again.
            if known and known[1].vault == state.vault:
                state.vault = known[1].vault
            known = self._note(session.sealed_state, state)
        return Conversation(session.policy.rules, known[1].copy())

    def keep_state(self, session: ChatSession, state: SessionState) -> None:
        session.keep_state(state)
        self._note(session.sealed_state or b"", state)

    def open(self, session: ChatSession, sealed: bytes | memoryview | None, place: str) -> Message | None:
        if sealed is None:
            return None
        known = self._opened.get(place)
        if known is None or known[0] != sealed:
            self._opened_bytes += len(sealed) - (len(known[0]) if known else 0)
            known = self._opened[place] = bytes(sealed), session.open_message(sealed, place)
        return known[1]

    def add_renderings(self, request_number: int, rows: list[Rendering]) -> None:
        """Call it once they are committed."""
        if (earlier := self.renderings.get(request_number - 1)) is not None:
            new = [(row.position, row.since_request, row.sealed_message, row.in_clear) for row in rows]
            self.renderings = {request_number: [*earlier, *new]}

    def _note(self, sealed: bytes | memoryview, state: SessionState) -> tuple[bytes, SessionState]:
        # A blocked value was recognised, and the older text may hold it.
        was = self._state[1] if self._state else state
        if (was.fingerprints, was.code_lengths) != (state.fingerprints, state.code_lengths):
            self._forget_text()
        self._state = known = bytes(sealed), state.copy()
        return known

    def _forget_text(self) -> None:
        self._opened: dict[str, tuple[bytes, Message | None]] = {}
        self._opened_bytes = 0
        self.requests: Memo[tuple[Message, str | None]] = Memo()
        self.ledger: Memo[Message] = Memo()
        self.renderings = {}


_memories: OrderedDict[UUID, Memory] = OrderedDict()
# Each one's size when it was last asked for.
_sizes: dict[UUID, int] = {}
_lock = threading.Lock()


def of(session: ChatSession) -> Memory:
    with _lock:
        memory = _memories[session.id] = _memories.get(session.id) or Memory()
        _memories.move_to_end(session.id)
        memory.used_at, _sizes[session.id] = time.monotonic(), memory.size
        while len(_memories) > MOST_SESSIONS or (len(_memories) > 1 and sum(_sizes.values()) > MOST_BYTES):
            _drop_oldest()
        return memory


def forget(session_id: UUID) -> None:
    with _lock:
        if session_id in _memories:
            del _memories[session_id], _sizes[session_id]


def forget_idle(now: float) -> None:
    with _lock:
        while _memories and next(iter(_memories.values())).used_at < now - IDLE_SECONDS:
            _drop_oldest()


def forget_all() -> None:
    with _lock:
        _memories.clear()
        _sizes.clear()


def _drop_oldest() -> None:
    del _sizes[_memories.popitem(last=False)[0]]

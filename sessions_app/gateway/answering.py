"""A worker's part of a call: screen it, record its request, and relay and store the reply."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from engine import CallReader, History, Message
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.core.leases import LeaseLost
from sessions_app.gateway.calls import Submitted, call_group
from sessions_app.gateway.landmarks import TELLING_REPLY, Kind
from sessions_app.gateway.screening import CallTurn, add_call
from sessions_app.models import Key, Landmark, Turn
from sessions_app.pipeline import changes, claims, ledger, memory
from sessions_app.pipeline.claims import Claim
from sessions_app.pipeline.relay import Relay
from sessions_app.pipeline.restored import StandInsSent
from sessions_app.providers import ProviderError, ToolCallPiece
from sessions_app.providers.selectors import provider_in

logger = logging.getLogger(__name__)
activity = logging.getLogger("sessions_app.activity")

# Seconds for which text is gathered into one chunk, once the first has gone.
SEND_EVERY = 0.1
# Replies have many threads because they wait. Screening computes, so it gets as few as the chat's.
_screening = threading.BoundedSemaphore(2)


def answer_call(session_id: UUID, call_id: UUID, sealed: bytes) -> None:
    is_own = True
    try:
        submitted, began = Submitted.opened(sealed, session_id, call_id), time.monotonic()
        with _screening:
            if time.time() > submitted.expires:
                return
            screened = add_call(session_id, call_id, submitted)
        if screened is None:
            is_own = False
            return
        turn = screened.turn
        facts = {"session": str(session_id), "decision": turn.decision, "seconds": round(time.monotonic() - began, 3)}
        activity.info("screened", extra={"facts": facts | {"types": turn.types}})
        if turn.status == Turn.Status.ANSWERING:
            claim = Claim(session_id, turn.pk, turn.index, turn.attempt, seen=None if screened.is_stale else turn)
            _answer(claim, screened, submitted)
    except (LeaseLost, changes.SessionErased):
        pass
    except Exception:
        logger.exception("A gateway call failed in session %s", session_id)
    finally:
        if is_own:
            events.publish(call_group(call_id), {"type": "call.ended"})


def _answer(claim: Claim, screened: CallTurn, submitted: Submitted) -> None:
    def fail(code: str, error: str) -> None:
        claims.finish(claim, Turn.Status.FAILED, error=error, also=lambda turn: setattr(turn, "ending", {"code": code}))

    try:
        _ask(claim, screened, submitted)
    except (LeaseLost, changes.SessionErased):
        raise
    except ledger.StoppedBeforeSending:
        claims.finish(claim, Turn.Status.STOPPED)
    except ProviderError as error:
        fail(error.code, error.message)
    except Refused as refusal:
        fail("last_check", str(refusal))
    except Exception:
        with suppress(LeaseLost):
            fail("internal", "Something went wrong inside CAMP. Try again, or tell an admin.")
        raise


def _ask(claim: Claim, screened: CallTurn, submitted: Submitted) -> None:
    began, call = time.monotonic(), screened.call
    provider = provider_in(claim.turn().session)
    prompt, conversation = ledger.record_call(claim, provider, call)
    held = [*call.messages, *filter(None, [call.settings])]
    reader = CallReader(conversation, held, prompt, whole_session=submitted.is_named)
    stream = _Stream(screened.turn.client_id, submitted.is_streamed)
    relay = Relay(claim, provider, prompt)
    tool_calls: dict[int, list[ToolCallPiece]] = {}
    try:
        for piece in relay:
            if isinstance(piece, ToolCallPiece):
                tool_calls.setdefault(piece.index, []).append(piece)
            elif piece and stream.send(reader.feed(piece)):
                relay.gather_for = SEND_EVERY
    finally:
        relay.cancelled.set()

    ending: dict[str, Any] = {"code": relay.error.code if relay.error else "interrupted"}
    # Of a reply that broke off, the held-back tail may be half of a blocked value, and a tool call half of its order.
    reply = reader.message if relay.ending is None else None
    tail = reader.close()
    if relay.ending:
        stream.send(tail)
        for first, *rest in tool_calls.values():
            reader.add_call(first.id, first.name, "".join(piece.arguments for piece in (first, *rest)))
        ending = {"finish_reason": relay.ending.finish_reason, "streamed": len(stream.text)} | relay.usage._asdict()
    reply = reply or reader.message

    def also(turn: Turn) -> Callable[[], object]:
        turn.ending = ending
        return _remember(turn, screened, reply, stream.text)

    status, error = relay.status, relay.error.message if relay.error else ""
    if status is Turn.Status.WAITING:
        status, error = Turn.Status.FAILED, claims.INTERRUPTED
    findings, restored = reader.findings(), StandInsSent(conversation, prompt.messages).restored_in(reply)
    facts = {"session": str(claim.session_id), "status": status, "seconds": round(time.monotonic() - began, 3)}
    activity.info("answered", extra={"facts": facts | {"findings": findings}})
    claims.finish(claim, status, reply, findings, error, restored, relay.usage, also, relay.failure)


def _remember(turn: Turn, screened: CallTurn, reply: Message, streamed: str) -> Callable[[], object]:
    """So that the reply is known as the model's, and as this session's, when the caller sends it back."""
    session, hasher, trail = turn.session, screened.hasher, screened.trail
    landmarks = []
    if reply.text:
        kept = memory.of(session)
        conversation = kept.conversation(session)
        History(conversation).note_reply(reply)
        kept.keep_state(session, conversation.state)
    if reply.text and trail:
        said = hasher.message(reply.as_chat() | ({"content": streamed} if streamed else {}))
        digests = {Kind.OPENING if screened.is_opening else Kind.EXCHANGE: hasher.exchange(trail.last, said)}
        names_someone = turn.sealed_restored is not None
        digests |= {Kind.REPLY: said} if len(reply.text) >= TELLING_REPLY or names_someone else {}
        landmarks = [Landmark(session=session, kind=kind, digest=digest) for kind, digest in digests.items()]

    def write() -> None:
        if trail and trail.steps:
            session.landmarks.filter(kind=Kind.EXCHANGE, digest=trail.steps[-1][0]).update(is_continued=True)
        Landmark.objects.bulk_create(landmarks)

    return write


class _Stream:
    """The reply's text, for the caller. Each chunk says where it starts, so that a lost one is noticed."""

    def __init__(self, call_id: UUID, is_wanted: bool) -> None:
        self._call_id, self._is_wanted = call_id, is_wanted
        self.text = ""

    def send(self, text: str) -> bool:
        """Whether there is no more need to hurry."""
        if text and self._is_wanted:
            sealed = Key.cipher(Key.Purpose.TRANSIT).seal(text, f"chunk {self._call_id}")
            events.publish(call_group(self._call_id), {"type": "call.grew", "at": len(self.text), "sealed": sealed})
            self.text += text
        return bool(self.text) or not self._is_wanted

"""A call becomes a turn: its newest messages, and beside them whatever else in it the session had not seen."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from engine import (
    Conversation,
    Form,
    History,
    Message,
    Role,
    ScreenedCall,
    entity_type,
    from_chat,
    language_names,
    unread_languages,
)
from sessions_app.core.leases import TURNS
from sessions_app.core.text import title_from
from sessions_app.gateway.calls import Submitted
from sessions_app.gateway.landmarks import Hasher, Kind, Trail
from sessions_app.models import ChatSession, Landmark, Turn
from sessions_app.pipeline import changes, memory
from sessions_app.pipeline.loading import load_for_screening
from sessions_app.pipeline.screening import committing_turn, draft_turn


class CallTurn(NamedTuple):
    turn: Turn
    # Whether what was learnt may have changed the stored turn since.
    is_stale: bool
    call: ScreenedCall
    hasher: Hasher
    # None if the caller names its conversation.
    trail: Trail | None
    is_opening: bool


def add_call(session_id: UUID, call_id: UUID, submitted: Submitted) -> CallTurn | None:
    """Screen a call and commit it as the next turn, which this worker then holds. None if it is a turn already."""
    messages = [from_chat(message) for message in submitted.messages]
    has_replies = any(message.role is Role.ASSISTANT for message in messages)
    while True:
        read, recent, is_repeat = load_for_screening(session_id, call_id, None)
        if is_repeat:
            return None
        # A caller that sends only its newest message may be answering a question in the last reply.
        unsent = recent.turns[::-1] if submitted.is_named and not has_replies else []
        earlier = [message for turn in unsent for message in (turn.message, turn.reply) if message]
        with suppress(changes.Overtaken):
            return _screen_and_commit(read, call_id, submitted, messages, earlier)


def _screen_and_commit(
    read: ChatSession, call_id: UUID, submitted: Submitted, typed: Sequence[Message], earlier: Sequence[Message]
) -> CallTurn:
    conversation = memory.of(read).conversation(read)
    before = conversation.state.snapshot()
    call = History(conversation).screen(typed, read.turn_count, submitted.settings, earlier=earlier)
    newest = _newest(call.messages)
    message = conversation.redact(_joined([call.messages[position] for position in newest]))
    turn = draft_turn(read, conversation, call_id, message, [each for found in call.new.values() for each in found])
    if others := [call.messages[position] for position in call.new if position not in newest]:
        turn.passages = Message.transcript(others)
    if refusal := _refusal(conversation, call.messages):
        turn.status, (code, turn.error) = Turn.Status.REFUSED, refusal
        turn.ending = {"code": code}
    else:
        # Only this worker has the call, so the turn never waits for another.
        turn.status, turn.attempt, turn.lease_until = Turn.Status.ANSWERING, 1, TURNS.ends()
    if read.sealed_title is None:
        turn.session.title_message = title_from(next((m for m in call.messages if m.role is Role.USER), message))

    has_code = any(span.entity_type == "CARD_SECURITY_CODE" for each in call.messages for span in each.spans)
    hasher = Hasher(read.api_key_id or 0, read.policy_id, blurred=has_code)
    trail = None if submitted.is_named else Trail(hasher, submitted.messages)
    with committing_turn(turn, read, conversation, before) as rewrote_turns:
        changes.tell_pages(read.id, turn.revision)
        if trail:
            digests = {Kind.ASKED: trail.asked, Kind.INSTRUCTIONS: trail.instructions}
            Landmark.objects.bulk_create(Landmark(session=read, kind=kind, digest=it) for kind, it in digests.items())
    return CallTurn(turn, rewrote_turns, call, hasher, trail, submitted.is_opening)


def _newest(messages: Sequence[Message]) -> list[int]:
    """What users and tools have said since the last reply, or else the last message."""
    replied = max((position for position, each in enumerate(messages) if each.role is Role.ASSISTANT), default=-1)
    since = range(replied + 1, len(messages))
    return [position for position in since if messages[position].role is not Role.SYSTEM] or [len(messages) - 1]


def _joined(messages: Sequence[Message]) -> Message:
    return Message.of(messages[-1].role, [part for each in messages for part in each.as_parts])


def _refusal(conversation: Conversation, messages: Sequence[Message]) -> tuple[str, str] | None:
    """A code and its words. Old messages count too, or a refused one would slip out with the next call."""
    policy = conversation.policy
    for position, message in enumerate(messages):
        if message.role is Role.ASSISTANT:
            continue
        blocked = {entity_type(span.entity_type).label for span in message.spans if span.form is not Form.REAL}
        if blocked and policy.refuse_blocked:
            return "blocked_value", (
                f"This policy refuses a blocked value, and messages[{position}] holds one "
                f"({', '.join(sorted(blocked))}), so nothing was sent. Edit the value out."
            )
        if policy.refuse_unread_languages and (names := language_names(unread_languages(message.text))):
            return "unread_language", (
                f"This policy refuses text in {names}, which CAMP does not read, so nothing was sent. "
                f"Take that text out of messages[{position}]."
            )
    return None

"""A message's way from the socket to a committed turn."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from engine import Conversation, Decision, Form, Message, Policy, Screening, SessionState, decide
from sessions_app import audit
from sessions_app.core import events, pacing, queues
from sessions_app.core.errors import Refused
from sessions_app.core.outages import DATABASE_OUTAGES
from sessions_app.core.rate_limits import within_rate
from sessions_app.core.text import storable
from sessions_app.files.attachments import Attachment, with_attachments
from sessions_app.knowledge.retrieval import Retrieved, retrieve
from sessions_app.models import ChatSession, Key, Turn
from sessions_app.pipeline import alerts, changes, long_messages, memory, page_state, tallies, titles, turns
from sessions_app.pipeline.learning import apply_what_was_learnt
from sessions_app.pipeline.loading import Recent, load_for_screening, recent_in
from sessions_app.pipeline.outcomes import Outcome, outcome_of_sending
from sessions_app.pipeline.person_index import new_entries

logger = logging.getLogger(__name__)
activity = logging.getLogger("sessions_app.activity")

MAX_CHARACTERS = 50_000
MESSAGES_A_MINUTE = 60


def submit_message(
    session: ChatSession,
    client_id: UUID,
    text: str,
    replaces: int | None = None,
    files: Sequence[Attachment] = (),
    *,
    is_cleared: bool = False,
) -> bool:
    """Queue a message for screening, sealed. False if it is a turn already. The text as typed is never stored.

    `is_cleared` says that the caller's own query found the id new and the policy usable.
    """
    pacing.hurry()
    if not is_cleared and session.turns.filter(client_id=client_id).exists():
        return False
    text = whole_text(text, files)
    if not text.strip():
        raise Refused("The message is empty.")
    if not is_cleared:
        turns.require_usable_policy(session)
    if replaces is not None:
        turns.find_turn(session, replaces)
    if not within_rate("messages", session.owner_id, MESSAGES_A_MINUTE):
        raise Refused(f"You have sent {MESSAGES_A_MINUTE} messages in a minute, which is the limit. Wait a moment.")
    sealed = Key.cipher(Key.Purpose.TRANSIT).seal([text, bool(files)], f"{session.id} {client_id}")
    queues.queue_screening(session.id, client_id, sealed, replaces)
    return True


def whole_text(typed: str, files: Sequence[Attachment]) -> str:
    if len(typed) > MAX_CHARACTERS:
        raise Refused(f"This message has {len(typed):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it.")
    return storable(with_attachments(typed, files))


def take_submitted(session_id: UUID, client_id: UUID, sealed_text: bytes, replaces: int | None) -> None:
    screen = partial(screen_submitted, session_id, client_id, sealed_text, replaces)
    # Sealed, a text is no shorter than it is.
    if len(sealed_text) < pacing.LONG_TEXT:
        screen()
    else:
        long_messages.set_aside(session_id, client_id, screen)


def screen_submitted(session_id: UUID, client_id: UUID, sealed_text: bytes, replaces: int | None) -> None:
    try:
        text, has_files = Key.cipher(Key.Purpose.TRANSIT).open(sealed_text, f"{session_id} {client_id}")
        began = time.monotonic()
        with pacing.paced(len(text), long_messages.progress_of(session_id, client_id)):
            turn = add_turn(session_id, client_id, text, replaces, has_files=has_files)
        facts = {"session": str(session_id), "decision": turn.decision, "seconds": round(time.monotonic() - began, 3)}
        activity.info("screened", extra={"facts": facts | {"types": turn.types}})
    except (changes.SessionErased, pacing.Abandoned):
        return
    except DATABASE_OUTAGES:
        # Not a refusal, which says that nothing was sent: the commit may have held, or a copy may yet get through.
        logger.exception("The database failed while a message was screened in session %s", session_id)
        events.publish(events.session_group(session_id), {"type": "message.delayed", "id": str(client_id)})
    except Exception:
        logger.exception("Screening failed in session %s", session_id)
        message = "CAMP could not screen this message, so nothing was sent. Try again, and tell an admin if it recurs."
        events.publish(
            events.session_group(session_id), {"type": "message.refused", "id": str(client_id), "message": message}
        )


def add_turn(
    session_id: UUID, client_id: UUID, text: str, replaces: int | None = None, *, has_files: bool = False
) -> Turn:
    """Screen a message and commit it as the next turn. The same id twice makes one turn."""
    while True:
        read, recent, is_repeat = load_for_screening(session_id, client_id, replaces, text)
        if is_repeat:
            return read.turns.get(client_id=client_id)
        with suppress(changes.Overtaken):
            return _screen_and_commit(read, recent, client_id, text, replaces, has_files)


class Screened(NamedTuple):
    screening: Screening
    is_refused: bool
    retrieved: Retrieved | None


def screen_next(
    session: ChatSession, conversation: Conversation, text: str, replaces: int | None, recent: Recent | None = None
) -> Screened:
    """Screen a text and its team passages as the next turn. Only `conversation` changes, so the preview uses it too."""
    index, recent = session.turn_count, recent or recent_in(session, replaces)
    # What came just before, so that a bare answer is read with its question.
    previous = [message.text for turn in recent.turns[::-1] for message in (turn.message, turn.reply) if message]
    screening = conversation.screen(text, index, previous, earlier=_before_policy_edit(session, recent))
    if screening.is_refused:
        return Screened(screening, True, None)
    if session.is_test or not recent.may_have_articles:
        return Screened(screening, False, None)
    return Screened(screening, False, retrieve(session.owner, conversation, screening.message, index))


def _screen_and_commit(
    read: ChatSession, recent: Recent, client_id: UUID, text: str, replaces: int | None, has_files: bool
) -> Turn:
    conversation = memory.of(read).conversation(read)
    before = conversation.state.snapshot()
    screening, is_refused, retrieved = screen_next(read, conversation, text, replaces, recent)
    passages = [retrieved.screening] if retrieved else []
    turn = draft_turn(read, conversation, client_id, screening.message, [screening], passages)
    session, as_sent = turn.session, conversation.for_model(screening.message)
    turn.has_files = has_files
    if retrieved:
        turn.passages, turn.article_ids = retrieved.screening.message, retrieved.article_ids
    if is_refused:
        turn.status = Turn.Status.REFUSED
        turn.error = _why_refused(conversation.policy, turn)
    else:
        turns.set_waiting(turn)
    # Only a session whose every turn was removed is without a title.
    if session.sealed_title is None:
        session.title_message = titles.title_for(
            session, screening.message, may_be_from_prompt=recent.may_be_from_prompt
        )

    with committing_turn(turn, read, conversation, before) as rewrote_turns:
        if replaces is not None:
            turns.leave_out(turns.find_turn(session, replaces))
        if rewrote_turns or replaces is not None:
            changes.tell_pages(session.id, session.revision)
        else:
            page_state.push(turn, conversation, Outcome() if is_refused else outcome_of_sending(conversation, as_sent))
        if not is_refused:
            queues.queue_answer(session.id)
    return turn


def draft_turn(
    read: ChatSession,
    conversation: Conversation,
    client_id: UUID,
    message: Message,
    own: Sequence[Screening],
    retrieved: Sequence[Screening] = (),
) -> Turn:
    """The next turn, on a draft of its session. `own` are the screenings of what the sender wrote."""
    state, screenings = conversation.state, [*own, *retrieved]
    is_blocked = any(each.decision is Decision.BLOCK for each in own)
    values = state.registry.values.values()
    hidden_early = any(map(conversation.hides_early, {message, *(each.message for each in screenings)}))
    has_terms = bool(state.hidden_by_hand or conversation.policy.always_hidden)
    may_hide_terms = has_terms and not state.triggered and not hidden_early
    as_sent = conversation.for_model(message).spans if may_hide_terms else ()

    session = changes.draft(read)
    turn = Turn(
        session=session,
        index=session.turn_count,
        client_id=client_id,
        policy_version=read.policy.current,
        decision=decide(holds_blocked_value=is_blocked, triggered=state.triggered, hidden_early=hidden_early),
        score=state.score,
        band=state.band,
        triggered=state.triggered,
        has_hidden_terms=any(span.form is Form.STAND_IN for span in as_sent),
        unread_languages=list(dict.fromkeys(code for each in own for code in each.unread_languages)) or None,
        types=Counter(entity.entity_type for each in screenings for entity in each.entities),
        new_values=Counter(value.subject for value in values if value.first_turn == session.turn_count),
        distinct_values=state.distinct_values(),
    )
    turn.message = message
    session.turn_count += 1
    session.updated_at = timezone.now()
    session.archived = False
    session.block_count += is_blocked
    # A review covers what the session held at the time.
    is_news = state.score > read.score or is_blocked
    if is_news and session.review == ChatSession.Review.CLEARED:
        session.review = ChatSession.Review.UNREVIEWED
    return turn


@contextmanager
def committing_turn(turn: Turn, read: ChatSession, conversation: Conversation, before: SessionState) -> Iterator[bool]:
    """The transaction that adds a drafted turn. Gives whether stored turns may have been rewritten."""
    memory.of(read).keep_state(turn.session, conversation.state)
    entries = new_entries(turn.session, conversation.state, set(before.registry.values))
    with changes.committing(turn.session, read):
        changes.save_turn(turn)
        yield apply_what_was_learnt(turn.session, conversation, before, entries)
        _report(turn, read)


def _why_refused(policy: Policy, turn: Turn) -> str:
    if turn.unread_languages and policy.refuse_unread_languages:
        return (
            f"This policy refuses text in {turn.unread_language_names}, which CAMP does not read, so nothing was sent. "
            "Take that text out, or put it in your own words."
        )
    return "This policy refuses a message with a blocked value, so nothing was sent. Edit the value out."


def _report(turn: Turn, before: ChatSession) -> None:
    details = {"turn": turn.index + 1, "decision": turn.decision, "types": turn.types}
    if turn.unread_languages:
        details |= {"unread_languages": turn.unread_languages, "refused": turn.status == Turn.Status.REFUSED}
    audit.record(audit.Action.MESSAGE_SCREENED, before.owner, before.id, **details)
    tallies.note_turn(turn)
    alerts.check_band(turn, before)
    alerts.check_languages(turn, before)


def _before_policy_edit(session: ChatSession, recent: Recent) -> list[Message]:
    """The earlier messages, if the policy has patterns and was edited since the last of them."""
    last = session.turn_count - 1, session.policy.current.pk
    if last[0] < 0 or not session.policy.rules.patterns:
        return []
    if last in [(turn.index, turn.policy_version_id) for turn in recent.turns]:
        return []
    if session.turns.filter(index=last[0], policy_version=last[1]).exists():
        return []
    return [turn.message for turn in session.turns.filter(removed=False)]

"""A worker claims a turn, keeps its reply so far, and finishes it or gives it back."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from engine import Message
from sessions_app import audit
from sessions_app.core import queues
from sessions_app.core.leases import MOST_LAPSES, TURNS, LeaseLost
from sessions_app.models import ChatSession, Turn
from sessions_app.models.ledger import Usage
from sessions_app.models.sessions import Reply
from sessions_app.pipeline import alerts, changes, loading, memory, page_state, tallies, turns
from sessions_app.pipeline.outcomes import Outcome

Result = TypeVar("Result")
# Changes a finishing turn and its session's draft, and gives what else to write in that transaction.
Also = Callable[[Turn], Callable[[], object] | None]

INTERRUPTED = "The server was interrupted while it worked on this call. Try again."

_REPLY_FIELDS = "sealed_reply", "sealed_restored", "sealed_other_replies", "findings", "kept_reply"


@dataclass
class Claim:
    session_id: UUID
    turn_id: int
    index: int
    attempt: int
    # False while it is only meant: the transaction that writes the ledger row takes it.
    is_taken: bool = True
    # The turn and its session as last read or written. A write from them fails if the session has changed since.
    seen: Turn | None = field(default=None, repr=False)
    # Whether another turn was unfinished then. One that comes later has a task of its own.
    others_wait: bool = True
    # What became of the message's values, once its only request is recorded.
    outcome: Outcome | None = field(default=None, repr=False)
    # Whether it finished with nothing left to answer.
    was_last: bool = False

    def turn(self) -> Turn:
        """With its session loaded."""
        if self.seen is None:
            self.take()
            unfinished = loading.unfinished_turns(self.session_id)
            held = (self.turn_id, self.attempt, Turn.Status.ANSWERING)
            self.seen = next((turn for turn in unfinished if (turn.pk, turn.attempt, turn.status) == held), None)
            self.others_wait = len(unfinished) > 1
            if self.seen is None:
                changes.load(self.session_id)
                raise LeaseLost
        return self.seen

    def retrying(self, write: Callable[[Turn], Result]) -> Result:
        """Call `write` with a copy of the turn, and again with a newer one for as long as it is overtaken."""
        while True:
            try:
                return write(copy(self.turn()))
            except changes.Overtaken:
                self.seen = self.outcome = None

    def save(self, turn: Turn, *names: str) -> None:
        """Write these fields of the turn, while its session is `committing`, if the claim holds or can be taken."""
        turn.revision, turn.attempt = turn.session.revision, self.attempt
        rows = self.held() if self.is_taken else TURNS.waiting(self.turn_id, self.attempt - 1)
        if not rows.update(**{name: getattr(turn, name) for name in ("revision", "attempt", "status", *names)}):
            raise LeaseLost

    def take(self) -> None:
        if not self.is_taken and claim_next(self.session_id, only=self) is None:
            raise LeaseLost
        self.is_taken = True

    def held(self) -> QuerySet[Turn]:
        return TURNS.held(self.turn_id, self.attempt)

    def turn_in(self, session: ChatSession) -> Turn:
        turn = self.held().first()
        if turn is None:
            raise LeaseLost
        turn.session = session
        return turn


def next_waiting(session_id: UUID) -> Claim | None:
    """As `claim_next`, but a turn that has only just begun to wait is not taken yet, which saves a commit."""
    unfinished = loading.unfinished_turns(session_id)
    if not unfinished or any(turn.status == Turn.Status.ANSWERING for turn in unfinished):
        return None
    turn = unfinished[0]
    # Preparing its request may be what kills workers, and only a lease counts that.
    if turn.lapses or (turn.lease_until and turn.lease_until < timezone.now()):
        return claim_next(session_id)
    others_wait = len(unfinished) > 1
    return Claim(session_id, turn.pk, turn.index, turn.attempt + 1, is_taken=False, seen=turn, others_wait=others_wait)


def claim_next(session_id: UUID, *, only: Claim | None = None) -> Claim | None:
    """Claim the oldest waiting turn, unless one is being answered: each request needs the replies before it."""
    with transaction.atomic():
        changes.lock(session_id)
        unfinished = Turn.objects.filter(session_id=session_id, lease_until__isnull=False)
        rows = list(unfinished.values_list("pk", "index", "attempt", "status"))
        if not rows or any(status == Turn.Status.ANSWERING for *_, status in rows):
            return None
        pk, index, attempt, _ = rows[0]
        if only and (only.turn_id, only.attempt) != (pk, attempt + 1):
            return None
        taken = TURNS.take(pk, attempt)
    return Claim(session_id, pk, index, taken) if taken else None


@transaction.atomic
def renew(claim: Claim, reply_so_far: Message, restored: dict[int, str] | None = None) -> None:
    turn = claim.turn_in(changes.lock(claim.session_id))
    if not turn.kept_reply:
        turn.reply, turn.restored = _storable(turn, reply_so_far), restored or {}
    TURNS.renew(turn.pk, claim.attempt, sealed_reply=turn.sealed_reply, sealed_restored=turn.sealed_restored)


def finish(
    claim: Claim,
    status: Turn.Status,
    reply: Message | None = None,
    findings: dict[str, int] | None = None,
    error: str = "",
    restored: dict[int, str] | None = None,
    usage: Usage | None = None,
    also: Also | None = None,
    failure: str = "",
) -> None:
    """`usage` and `failure`, the code of the provider's error, go on the request's row."""

    def write(turn: Turn) -> None:
        read = turn.session
        session = turn.session = changes.draft(read)
        _settle(turn, _storable(turn, reply), findings or {}, restored or {}, is_whole=status == Turn.Status.DONE)
        turn.status, turn.error, turn.lease_until = status, error, None
        write_more = also(turn) if also else None
        with changes.committing(session, read):
            claim.save(turn, "error", "ending", "lease_until", *_REPLY_FIELDS)
            if write_more:
                write_more()
            if usage and (failure or any(count is not None for count in usage)):
                # A chat makes one request at a time, so its newest is this claim's. A gateway's turn has only one.
                newest = {} if session.api_key_id else {"number": session.request_count}
                session.requests.filter(turn_id=turn.pk, **newest).update(failure=failure, **usage._asdict())
            if findings and not session.is_test:
                audit.record(audit.Action.REPLY_FINDINGS, None, session.id, turn=turn.index + 1, types=findings)
                tallies.count_today(tallies.Metric.FINDING, findings, session.team_id)
                alerts.check_reply(session, turn.index, findings, session.policy.rules.blocked_types)
            if claim.outcome:
                page_state.push(turn, memory.of(session).conversation(session), claim.outcome)
            else:
                changes.tell_pages(session.id, session.revision)

    claim.retrying(write)
    claim.was_last = not claim.others_wait


def release(claim: Claim) -> None:
    with changes.changing(claim.session_id) as session:
        _requeue(claim.turn_in(session))


def sweep() -> None:
    """Queue again every turn whose task or worker was lost."""
    overdue = TURNS.overdue()
    for session_id in set(overdue.filter(status=Turn.Status.ANSWERING).values_list("session_id", flat=True)):
        with suppress(changes.SessionErased), changes.changing(session_id) as session:
            for turn in session.turns.filter(status=Turn.Status.ANSWERING, lease_until__lt=timezone.now()):
                turn.lapses += 1
                _requeue(turn)
    for session_id in set(overdue.values_list("session_id", flat=True)):
        queues.queue_answer(session_id)


def _requeue(turn: Turn) -> None:
    if turn.stop_requested:
        turn.status, turn.lease_until = Turn.Status.STOPPED, None
    elif turn.session.way_in == ChatSession.WayIn.GATEWAY:
        # The call went with its worker. Its caller still has it.
        turn.status, turn.lease_until, turn.error = Turn.Status.FAILED, None, INTERRUPTED
    elif turn.lapses >= MOST_LAPSES:
        turn.status, turn.lease_until = Turn.Status.FAILED, None
        turn.error = "The server was interrupted each time it worked on this reply. Retry, or tell an admin."
    else:
        if not turn.kept_reply:
            turn.reply = None
        turns.await_answer(turn)
    changes.save_turn(turn)


def _storable(turn: Turn, reply: Message | None) -> Message | None:
    # A message or title screened since the request may have given away a blocked value that the reply repeats.
    return memory.of(turn.session).conversation(turn.session).redact(reply) if reply and reply.text else None


def _settle(
    turn: Turn, reply: Message | None, findings: dict[str, int], restored: dict[int, str], *, is_whole: bool
) -> None:
    """A new reply takes an earlier one's place, unless only the earlier one is whole. Neither is lost."""
    if turn.kept_reply and (earlier := turn.reply):
        if reply is None:
            return
        if turn.kept_reply["is_whole"] and not is_whole:
            # A chat makes one request at a time, so its newest is this reply's.
            cut_short = Reply(reply, findings, turn.session.request_count, tuple(restored.items()), is_cut_short=True)
            turn.other_replies = [*turn.other_replies, cut_short]
            return
        request, was_whole = turn.kept_reply.get("request"), turn.kept_reply["is_whole"]
        replaced = Reply(earlier, turn.findings, request, tuple(turn.restored.items()), is_cut_short=not was_whole)
        turn.other_replies = [*turn.other_replies, replaced]
    turn.reply, turn.findings, turn.restored, turn.kept_reply = reply, findings, restored, None

"""A worker claims a turn, keeps its reply so far, and finishes it or gives it back."""

from contextlib import suppress
from dataclasses import dataclass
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
from sessions_app.pipeline import alerts, changes, tallies, turns


@dataclass(frozen=True)
class Claim:
    session_id: UUID
    turn_id: int
    index: int
    attempt: int

    def held(self) -> QuerySet[Turn]:
        return TURNS.held(self.turn_id, self.attempt)

    def turn_in(self, session: ChatSession) -> Turn:
        turn = self.held().first()
        if turn is None:
            raise LeaseLost
        turn.session = session
        return turn


def claim_next(session_id: UUID) -> Claim | None:
    """Claim the oldest waiting turn, unless one is being answered: each request needs the replies before it."""
    with transaction.atomic():
        changes.lock(session_id)
        unfinished = Turn.objects.filter(session_id=session_id, lease_until__isnull=False)
        rows = list(unfinished.values_list("pk", "index", "attempt", "status"))
        if not rows or any(status == Turn.Status.ANSWERING for *_, status in rows):
            return None
        pk, index, attempt, _ = rows[0]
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
) -> None:
    with changes.changing(claim.session_id) as session:
        turn = claim.turn_in(session)
        _settle(turn, _storable(turn, reply), findings or {}, restored or {}, is_whole=status == Turn.Status.DONE)
        turn.status, turn.error, turn.lease_until = status, error, None
        changes.save_turn(turn)
        if usage and any(count is not None for count in usage):
            # A session makes one request at a time, so its newest is this claim's.
            session.requests.filter(number=session.request_count, turn_id=turn.pk).update(**usage._asdict())
        if findings and not session.is_test:
            audit.record(audit.Action.REPLY_FINDINGS, None, session.id, turn=turn.index + 1, types=findings)
            tallies.count_today(tallies.Metric.FINDING, findings)
            alerts.check_reply(session.id, turn.index, findings, session.policy.rules.blocked_types)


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
    return turn.session.load_conversation().redact(reply) if reply and reply.text else None


def _settle(
    turn: Turn, reply: Message | None, findings: dict[str, int], restored: dict[int, str], *, is_whole: bool
) -> None:
    """A new reply takes an earlier one's place, unless only the earlier one is whole. Neither is lost."""
    if turn.kept_reply and (earlier := turn.reply):
        if reply is None:
            return
        if turn.kept_reply["is_whole"] and not is_whole:
            turn.other_replies = [*turn.other_replies, Reply(reply, findings)]
            return
        turn.other_replies = [*turn.other_replies, Reply(earlier, turn.findings)]
    turn.reply, turn.findings, turn.restored, turn.kept_reply = reply, findings, restored, None

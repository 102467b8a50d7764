"""What an agent can do to a turn: stop its reply, ask again, or take it out of later requests."""

from sessions_app import audit
from sessions_app.core import queues
from sessions_app.core.errors import Refused
from sessions_app.core.leases import TURNS
from sessions_app.models import ChatSession, Turn
from sessions_app.pipeline import changes, nudges, titles, word_lists
from sessions_app.pipeline.passages import retrieve_again
from sessions_app.policies.selectors import policies_open_to


def stop_reply(session: ChatSession, index: int) -> None:
    with changes.changing(session.id) as locked:
        turn = find_turn(locked, index)
        _stop(turn)
        changes.save_turn(turn)


def require_usable_policy(session: ChatSession) -> None:
    if not policies_open_to(session.owner_id).filter(pk=session.policy_id).exists():
        raise Refused("This session's policy is no longer open to your team. Start a new session.")


def retry_reply(session: ChatSession, index: int) -> None:
    require_usable_policy(session)
    retrieve_again(session.id, find_turn(changes.load(session.id), index).index)
    with changes.changing(session.id) as locked:
        turn = find_turn(locked, index)
        if turn.status in Turn.UNFINISHED:
            return
        if not turn.can_retry:
            raise Refused("This message is not part of the conversation, so it cannot be answered.")
        turn.keep_reply()
        turn.error, turn.lapses = "", 0
        await_answer(turn)
        changes.save_turn(turn)


def remove_turn(session: ChatSession, index: int) -> None:
    with changes.changing(session.id) as locked:
        leave_out(find_turn(locked, index))


def find_turn(session: ChatSession, index: int) -> Turn:
    if not 0 <= index < session.turn_count:
        raise Refused("There is no such message in this session.")
    return session.turns.get(index=index)


def await_answer(turn: Turn) -> None:
    set_waiting(turn)
    queues.queue_answer(turn.session_id)


def set_waiting(turn: Turn) -> None:
    turn.status, turn.stop_requested = Turn.Status.WAITING, False
    turn.lease_until = TURNS.queued_until()


def leave_out(turn: Turn) -> None:
    """Later requests go without this turn. The ledger and the score keep it."""
    if turn.removed:
        return
    turn.removed = True
    _stop(turn)
    changes.save_turn(turn)
    word_lists.forget_words(turn.session)
    titles.retitle(turn.session)
    audit.record(audit.Action.MESSAGE_REMOVED, turn.session.owner, turn.session_id, turn=turn.index + 1)


def _stop(turn: Turn) -> None:
    if turn.status == Turn.Status.WAITING:
        turn.status, turn.lease_until = Turn.Status.STOPPED, None
    elif turn.status == Turn.Status.ANSWERING:
        # Its worker holds the newest words of the reply, so it is the one to end the turn.
        turn.stop_requested = True
        nudges.look_on_commit(turn.session_id)

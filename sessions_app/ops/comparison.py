"""A scenario against the real provider. It takes the same door as any chat, so the ledger has its requests."""

from uuid import uuid4

from engine.evaluation import Scenario, count_unrestored
from sessions_app.accounts.selectors import active_admins
from sessions_app.chat.actions import archive_session, start_session
from sessions_app.core.errors import Refused
from sessions_app.models import Policy
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import add_turn


def play(scenario: Scenario, policy: Policy) -> tuple[int, int]:
    """How many values were restored in the replies, and how many stand-ins were left."""
    session = start_session(active_admins().earliest("pk"), policy, is_demo=True)
    replies = []
    for text in scenario.messages:
        turn = add_turn(session.id, uuid4(), text)
        answer_waiting_turns(session.id)
        turn.refresh_from_db()
        if turn.reply:
            replies.append(turn.reply)
        elif turn.status == turn.Status.FAILED:
            raise Refused(turn.error)
    archive_session(session, archived=True)
    session.refresh_from_db()
    restored = sum(span.value_id is not None for reply in replies for span in reply.spans)
    return restored, count_unrestored(session.load_conversation(), replies)

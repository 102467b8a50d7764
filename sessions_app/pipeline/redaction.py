"""Removing a blocked value that was stored before anything gave it away."""

from engine import Conversation
from sessions_app import audit
from sessions_app.models import ChatSession
from sessions_app.models.ledger import values_in_clear
from sessions_app.pipeline import changes
from sessions_app.pipeline.exposure import note_sent_in_clear


def redact_stored_text(session: ChatSession, conversation: Conversation) -> None:
    """Call it while the session is `changing`. The ledger keeps a mark where the value was sent."""
    if title := session.title_message:
        session.title_message = conversation.redact(title)

    # A value that was counted as sent under another type is not counted again.
    for value_id, blocked_type in conversation.state.registry.retired.items():
        if session.sent_in_clear.pop(str(value_id), None):
            session.sent_in_clear[blocked_type] = blocked_type

    turns = 0
    sent_in_clear: dict[str, str] = {}
    for turn in session.turns.all():
        message, reply, passages = stored = turn.message, turn.reply, turn.passages
        redact = conversation.redact
        if (redacted := (redact(message), reply and redact(reply), passages and redact(passages))) != stored:
            turn.message, turn.reply, turn.passages = redacted
            changes.save_turn(turn)
            turns += 1
    for rendering in session.renderings.all():
        if (sent := rendering.message) and (kept := conversation.redact(sent)) != sent:
            rendering.message = kept
            rendering.save()
            sent_in_clear |= values_in_clear(kept)

    if turns or sent_in_clear:
        audit.record(audit.Action.REDACTED_LATER, None, session.id, turns=turns, already_sent=bool(sent_in_clear))
        note_sent_in_clear(session, sent_in_clear)

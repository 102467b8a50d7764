"""Removing a blocked value that was stored before anything gave it away."""

from engine.conversation import Conversation
from sessions_app.actions import audit, changes
from sessions_app.models import ChatSession


def redact_stored_text(session: ChatSession, conversation: Conversation) -> None:
    """Call it while the session is `changing`. The ledger keeps a mark where the value was sent."""
    if title := session.title_message:
        session.title_message = conversation.scrub(title)

    turns = renderings = 0
    for turn in session.turns.all():
        message, reply = turn.message, turn.reply
        scrubbed = conversation.scrub(message), reply and conversation.scrub(reply)
        if scrubbed != (message, reply):
            turn.message, turn.reply = scrubbed
            changes.save_turn(turn)
            turns += 1
    for rendering in session.renderings.all():
        if (sent := rendering.message) and (redacted := conversation.scrub(sent)) != sent:
            rendering.message = redacted
            rendering.save()
            renderings += 1

    if turns or renderings:
        audit.record(audit.Action.REDACTED_LATER, None, session.id, turns=turns, already_sent=renderings > 0)

"""Removing a blocked value that was stored before anything gave it away."""

from engine import Conversation, Form
from sessions_app import audit
from sessions_app.models import ChatSession
from sessions_app.pipeline import changes, exposure, word_lists


def redact_stored_text(session: ChatSession, conversation: Conversation) -> None:
    """Call it while the session is `changing`, once its state is kept. The ledger keeps a mark of the value."""
    if title := session.title_message:
        session.title_message = conversation.redact(title)

    turns = 0
    in_ledger: set[str] = set()
    for turn in session.turns.all():
        message, reply, passages, others = stored = turn.message, turn.reply, turn.passages, turn.other_replies
        redact = conversation.redact
        others = [other._replace(message=redact(other.message)) for other in others]
        if (redacted := (redact(message), reply and redact(reply), passages and redact(passages), others)) != stored:
            turn.message, turn.reply, turn.passages, turn.other_replies = redacted
            changes.save_turn(turn)
            turns += 1
    if turns:
        word_lists.forget_words(session)
    for rendering in session.renderings.all():
        if (sent := rendering.message) and (kept := conversation.redact(sent)) != sent:
            rendering.message = kept
            rendering.save()
            in_ledger.update(span.entity_type for span in kept.spans if span.form is Form.REDACTED_LATER)

    exposure.look_back(session)
    if turns or in_ledger:
        already_sent = not in_ledger.isdisjoint(session.sent_in_clear)
        audit.record(audit.Action.REDACTED_LATER, None, session.id, turns=turns, already_sent=already_sent)

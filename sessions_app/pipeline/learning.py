"""What follows when a session's state comes to know more values."""

from engine import Conversation, SessionState
from sessions_app.models import ChatSession, IndexEntry
from sessions_app.pipeline import exposure, memory
from sessions_app.pipeline.person_index import index_values
from sessions_app.pipeline.redaction import redact_stored_text


def keep_what_was_learnt(session: ChatSession, conversation: Conversation, before: SessionState) -> None:
    """Call it while the session is `changing`. `before` is a snapshot of the state as it was loaded."""
    memory.of(session).keep_state(session, conversation.state)
    apply_what_was_learnt(session, conversation, before)


def apply_what_was_learnt(
    session: ChatSession, conversation: Conversation, before: SessionState, entries: list[IndexEntry] | None = None
) -> bool:
    """For a state that is kept already. True if stored turns may have been rewritten."""
    state = conversation.state
    index_values(session, state, set(before.registry.values), entries)
    if (state.fingerprints, state.registry.retired) != (before.fingerprints, before.registry.retired):
        redact_stored_text(session, conversation)
        return True
    if state.vault.aliases != before.vault.aliases and exposure.may_have_left(session):
        exposure.look_back(session)
    return False

from contextlib import suppress

from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.core.text import storable
from sessions_app.models import ChatSession
from sessions_app.pipeline import changes
from sessions_app.pipeline.learning import keep_what_was_learnt
from sessions_app.pipeline.starting import start_session as start_session

LONGEST_TITLE = 120


def rename_session(session: ChatSession, title: str) -> str:
    """A title is screened like a message, but it is not scored and redacts nothing else. Returns it as stored."""
    title = " ".join(storable(title).split())
    if not 0 < len(title) <= LONGEST_TITLE:
        raise Refused(f"A title needs between 1 and {LONGEST_TITLE} characters.")
    while True:
        read = changes.load(session.id)
        conversation = read.load_conversation()
        before = conversation.state.snapshot()
        screened = conversation.screen_aside(title, remember_blocked=False)
        with suppress(changes.Overtaken), changes.changing(session.id, based_on=read.revision) as locked:
            locked.title_message = screened
            keep_what_was_learnt(locked, conversation, before)
            audit.record(audit.Action.SESSION_RENAMED, read.owner, session.id)
            return screened.text


def archive_session(session: ChatSession, *, archived: bool) -> None:
    with changes.changing(session.id) as locked:
        if locked.archived == archived:
            return
        locked.archived = archived
        action = audit.Action.SESSION_ARCHIVED if archived else audit.Action.SESSION_RESTORED
        audit.record(action, session.owner, session.id)

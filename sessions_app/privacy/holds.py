from django.contrib.auth.models import User

from sessions_app import audit
from sessions_app.core import reasons
from sessions_app.models import ChatSession
from sessions_app.pipeline import changes


def set_hold(user: User, session: ChatSession, reason: str, *, on_hold: bool) -> None:
    """A legal hold stops retention and erasure."""
    reason = reasons.masked(reason, session)
    with changes.changing(session.id) as locked:
        locked.on_hold = on_hold
        audit.record(audit.Action.HOLD_PLACED if on_hold else audit.Action.HOLD_LIFTED, user, session.id, reason=reason)

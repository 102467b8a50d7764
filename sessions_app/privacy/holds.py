from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.contrib.auth.models import User

from sessions_app import audit
from sessions_app.approvals import Act, Kind, approved, teams_of
from sessions_app.core import reasons
from sessions_app.models import ChatSession
from sessions_app.pipeline import changes


def set_hold(user: User, session: ChatSession, reason: str, *, on_hold: bool) -> None:
    """A legal hold stops retention and erasure."""
    reason = reasons.masked(reason, session)
    summary = "Lift a legal hold, so that retention erases the session"
    act = Act(Kind.HOLD, {"session": str(session.id)}, teams_of([session]), summary, reason, [session])
    erases = not on_hold and session.is_past_retention
    gate: AbstractContextManager[dict[str, Any]] = approved(user, act) if erases else nullcontext({})
    with gate as approval, changes.changing(session.id) as locked:
        locked.on_hold = on_hold
        action = audit.Action.HOLD_PLACED if on_hold else audit.Action.HOLD_LIFTED
        audit.record(action, user, session.id, reason=reason, **approval)

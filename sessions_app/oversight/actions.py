"""What an officer does to somebody else's session: open it, reveal its values, review it."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from engine import entity_type
from sessions_app import audit
from sessions_app.approvals import Act, Kind, approved, teams_of
from sessions_app.core import events, reasons
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession
from sessions_app.oversight.officer_text import real_texts
from sessions_app.pipeline import alerts, changes

# A page that stays open keeps fetching. That counts as one view for this long.
VIEW_LASTS = timedelta(hours=1)

REVIEWS = {
    "flag": (audit.Action.SESSION_FLAGGED, ChatSession.Review.FLAGGED),
    "clear": (audit.Action.SESSION_CLEARED, ChatSession.Review.CLEARED),
    "note": (audit.Action.NOTE_ADDED, None),
}


def record_view(user: User, session: ChatSession, *, continuing: bool) -> None:
    views = AuditEvent.sealed.filter(session_id=session.id, action=audit.Action.SESSION_VIEWED, actor=user.username)
    if not (continuing and views.filter(at__gt=timezone.now() - VIEW_LASTS).exists()):
        audit.record(audit.Action.SESSION_VIEWED, user, session.id)


def reveal(user: User, session: ChatSession, reason: str, value_id: int | None) -> dict[str, str]:
    """The real text behind one value's stand-ins, or behind all. The audit row is committed first."""
    reason = reasons.masked(reason, session)
    if value_id is None:
        action, summary, details = audit.Action.TRANSCRIPT_REVEALED, "Reveal a whole transcript", {}
    elif value := session.load_conversation().state.registry.values.get(value_id):
        action, details = audit.Action.VALUE_REVEALED, {"value": value_id, "type": value.entity_type}
        summary = f"Reveal one value: number {value_id} in the vault ({entity_type(value.entity_type).label})"
    else:
        raise Refused("This session's vault has no such value.")
    what = {"session": str(session.id), "value": value_id}
    with approved(user, Act(Kind.REVEAL, what, teams_of([session]), summary, reason, [session])) as approval:
        audit.record(action, user, session.id, **details, reason=reason, **approval)
    alerts.check_reveals(user)
    return real_texts(session, value_id)


def review(user: User, session: ChatSession, verdict: str, note: str) -> None:
    if verdict not in REVIEWS:
        raise Refused("A review is a flag, a note or a clear.")
    action, state = REVIEWS[verdict]
    details = {"note": reasons.masked(note, session, called="note")} if note.strip() or state is None else {}
    with changes.changing(session.id) as locked:
        locked.review = state or locked.review
        audit.record(action, user, session.id, **details)
        events.refresh_dashboard(session.team_id)

"""Alerts about one user who reveals or shares far more than they usually do."""

from collections import Counter
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from sessions_app import audit
from sessions_app.models import Alert, AuditEvent, ChatSession
from sessions_app.pipeline.alerts.raising import raise_alert

DAY = timedelta(days=1)
DAYS_COMPARED = 14
# Unusual from this many in a day, and this multiple of their mean on the earlier days on which they had any.
AT_LEAST = 10
FACTOR = 3


def check_reveals(user: User) -> None:
    """Call it once the reveal is in the audit trail. A search is one reveal, however many namesakes it finds."""
    reveals = Q(action__in=[audit.Action.VALUE_REVEALED, audit.Action.TRANSCRIPT_REVEALED])
    _check(
        Alert.Kind.MANY_REVEALS,
        user,
        reveals | Q(action=audit.Action.PERSON_SEARCHED, details__sessions__gt=0),
        "reveals",
    )


def check_shares(user: User) -> None:
    _check(Alert.Kind.MANY_SHARES, user, Q(action=audit.Action.VALUE_SHARED), "shares")


def _check(kind: Alert.Kind, user: User, counted: Q, noun: str) -> None:
    now = timezone.now()
    events = AuditEvent.sealed.filter(counted, actor=user.username, at__gt=now - DAY * (DAYS_COMPARED + 1))
    rows = [(max(0, (now - at) // DAY), session) for at, session in events.values_list("at", "session_id")]
    by_day = Counter(days_ago for days_ago, _ in rows)
    count = by_day.pop(0, 0)
    usual = by_day.total() / len(by_day) if by_day else 0
    if count < max(AT_LEAST, FACTOR * usual):
        return
    sessions = {session for _, session in rows}
    teams = set(ChatSession.objects.filter(pk__in=sessions - {None}).values_list("team", flat=True))
    # Its counts would tell one team's officers of the others' sessions.
    team = teams.pop() if len(teams) == 1 and None not in sessions else None
    against = f"{usual:.1f} on a usual day" if usual else f"none in the {DAYS_COMPARED} days before"
    with transaction.atomic():
        # Two at once would both find no alert.
        audit.lock()
        if not Alert.objects.filter(kind=kind, user=user, raised_at__gt=now - DAY).exists():
            detail = f"{user.username} made {count} {noun} in 24 hours, against {against}."
            raise_alert(kind, None, detail, {"count": count, "usual": round(usual, 1)}, user=user, team_id=team)

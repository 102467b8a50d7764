from collections.abc import Iterable, Mapping, Set
from datetime import timedelta
from uuid import UUID

from django.db import connection
from django.db.models import Q
from django.template.defaultfilters import floatformat
from django.utils import timezone

from engine import Band, entity_type
from sessions_app.core import events
from sessions_app.models import Alert, ChatSession, QueuedTally, Tally, Turn
from sessions_app.models.catching_up import writers_overlap

# A day's findings are a spike from this many, and this multiple of the past week's daily mean.
SPIKE_AT_LEAST = 10
SPIKE_FACTOR = 3


def raise_alert(kind: Alert.Kind, session_id: UUID | None, detail: str) -> None:
    Alert.objects.create(kind=kind, session_id=session_id, detail=detail)
    events.refresh_dashboard()


def check_band(turn: Turn, before: ChatSession) -> None:
    if turn.band == Band.CRITICAL and before.band != Band.CRITICAL and before.policy.rules.alert_on_critical:
        raise_alert(Alert.Kind.CRITICAL, before.id, f"It scored {floatformat(turn.score, 2)} at turn {turn.index + 1}.")


def check_reply(session_id: UUID, index: int, findings: Mapping[str, int], blocked_types: Set[str]) -> None:
    """Call it once the findings are tallied."""
    if blocked := findings.keys() & blocked_types:
        raise_alert(Alert.Kind.BLOCKED_IN_REPLY, session_id, f"Redacted from reply {index + 1}: {_labels(blocked)}.")
    _check_for_spike()


def _check_for_spike() -> None:
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    today = midnight.date()
    week = Q(metric=Tally.Metric.FINDING, day__range=(today - timedelta(7), today))
    folded, queued = (rows.filter(week).values_list("day", "count") for rows in (Tally.folded, QueuedTally.objects))
    counts = list(folded.union(queued, all=True))
    so_far = sum(count for day, count in counts if day == today)
    usual = sum(count for day, count in counts if day < today) / 7
    if so_far < max(SPIKE_AT_LEAST, SPIKE_FACTOR * usual) or _another_is_raising_it():
        return
    if not Alert.objects.filter(kind=Alert.Kind.FINDINGS_SPIKE, raised_at__gte=midnight).exists():
        detail = f"{so_far} so far on {today}, against {usual:.1f} a day in the past week."
        raise_alert(Alert.Kind.FINDINGS_SPIKE, None, detail)


def _another_is_raising_it() -> bool:
    if not writers_overlap():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext('camp findings spike'))")
        return not cursor.fetchone()[0]


def _labels(types: Iterable[str]) -> str:
    return ", ".join(sorted(entity_type(name).label for name in types))

"""Alerts about a message and its reply."""

from collections.abc import Mapping, Set
from datetime import timedelta

from django.db import connection
from django.db.models import Q
from django.template.defaultfilters import floatformat
from django.utils import timezone

from engine import Band, language_names
from sessions_app.models import Alert, ChatSession, QueuedTally, Tally, Turn
from sessions_app.models.catching_up import writers_overlap
from sessions_app.pipeline.alerts.raising import labels, raise_alert

# A day's findings are a spike from this many, and this multiple of the past week's daily mean.
SPIKE_AT_LEAST = 10
SPIKE_FACTOR = 3


def check_band(turn: Turn, before: ChatSession) -> None:
    if turn.band == Band.CRITICAL and before.band != Band.CRITICAL and before.policy.rules.alert_on_critical:
        detail = f"It scored {floatformat(turn.score, 2)} at turn {turn.index + 1}."
        raise_alert(Alert.Kind.CRITICAL, before, detail, {"score": turn.score})


def check_languages(turn: Turn, session: ChatSession) -> None:
    """Once for a session and language, and once more if a message goes on after one that was refused."""
    if not turn.unread_languages:
        return
    refused = turn.status == Turn.Status.REFUSED
    earlier = session.alerts.filter(kind=Alert.Kind.UNREAD_LANGUAGE).values_list("facts", flat=True)
    told = {code for facts in earlier if refused or not facts["refused"] for code in facts["languages"]}
    if new := [code for code in turn.unread_languages if code not in told]:
        outcome = "It was refused, so nothing was sent." if refused else "Personal data in it may have gone unnoticed."
        detail = f"Message {turn.index + 1} held text in {language_names(new)}. {outcome}"
        raise_alert(Alert.Kind.UNREAD_LANGUAGE, session, detail, {"languages": new, "refused": refused})


def check_reply(session: ChatSession, index: int, findings: Mapping[str, int], blocked_types: Set[str]) -> None:
    """Call it once the findings are tallied."""
    if blocked := {name: count for name, count in findings.items() if name in blocked_types}:
        _unless_open(
            Alert.Kind.BLOCKED_IN_REPLY, session, f"Redacted from reply {index + 1}: {labels(blocked)}.", blocked
        )
    _check_for_spike()


def report_last_check(session: ChatSession, name: str) -> None:
    detail = f"A value ({labels([name])}) was unhidden, so nothing was sent."
    _unless_open(Alert.Kind.LAST_CHECK, session, detail, {name: 1})


def _unless_open(kind: Alert.Kind, session: ChatSession, detail: str, types: dict[str, int]) -> None:
    """The same would otherwise follow from every later turn and retry."""
    still_open = session.alerts.filter(kind=kind, acknowledged_by=None).values_list("facts", flat=True)
    if types.keys() - {name for facts in still_open for name in facts.get("types", ())}:
        raise_alert(kind, session, detail, {"types": types})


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
        raise_alert(Alert.Kind.FINDINGS_SPIKE, None, detail, {"count": so_far, "usual": round(usual, 1)})


def _another_is_raising_it() -> bool:
    if not writers_overlap():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext('camp findings spike'))")
        return not cursor.fetchone()[0]

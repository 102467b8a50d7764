"""Keeping the dashboard's daily counts. Each call costs one query at most, and waits for no other session."""

from collections import Counter
from collections.abc import Mapping
from datetime import date

from django.db import connection
from django.utils import timezone

from sessions_app.core import events
from sessions_app.models import ChatSession, QueuedTally, Tally, Turn
from sessions_app.models.catching_up import writers_overlap

Metric = Tally.Metric

# The ORM's upsert can replace a value, but not add to it.
_ADD = f"""
    INSERT INTO {Tally._meta.db_table} AS tally (metric, day, key, count) VALUES {{}}
    ON CONFLICT (metric, day, key) DO UPDATE SET count = tally.count + excluded.count
"""
_QUEUE = f"INSERT INTO {QueuedTally._meta.db_table} (metric, day, key, count) VALUES {{}}"


def count_turn(turn: Turn, before: ChatSession) -> None:
    """`before` is the session as it stood without this turn."""
    if before.is_test:
        return
    now = turn.session.updated_at
    counts = Counter({(Metric.TYPE, now.date(), name): count for name, count in turn.types.items()})
    counts[Metric.DECISION, now.date(), str(turn.decision)] += 1
    counts[Metric.DECISION_BY_HOUR, now.date(), f"{now.hour:02} {turn.decision}"] += 1
    counts[Metric.BAND, now.date(), str(turn.band)] += 1
    if before.turn_count:
        counts[Metric.BAND, before.updated_at.date(), str(before.band)] -= 1
    _add(counts)


def count_rescoring(session: ChatSession, before: ChatSession, types: Mapping[str, int]) -> None:
    """The session gained values, but no turn."""
    counts = Counter({(Metric.TYPE, timezone.now().date(), name): count for name, count in types.items()})
    counts[Metric.BAND, session.updated_at.date(), str(session.band)] += 1
    counts[Metric.BAND, session.updated_at.date(), str(before.band)] -= 1
    _add(counts)


def count_today(metric: Metric, by_type: Mapping[str, int]) -> None:
    _add({(metric, timezone.now().date(), name): count for name, count in by_type.items()})


def count_by_day(metric: Metric, counts: Mapping[tuple[str, date], int]) -> None:
    _add({(metric, day, name): count for (name, day), count in counts.items()})


def _add(counts: Mapping[tuple[Metric, date, str], int]) -> None:
    rows = [(metric.value, day.isoformat(), key, count) for (metric, day, key), count in counts.items() if count]
    if rows:
        statement = (_QUEUE if writers_overlap() else _ADD).format(", ".join(["(%s, %s, %s, %s)"] * len(rows)))
        with connection.cursor() as cursor:
            cursor.execute(statement, [cell for row in rows for cell in row])
        events.refresh_dashboard()

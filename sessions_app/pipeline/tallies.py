"""Keeping the dashboard's daily counts. A change costs one query at most, and waits for no other session."""

from collections import Counter
from collections.abc import Mapping
from datetime import date

from django.db import connection
from django.utils import timezone

from sessions_app.core import events
from sessions_app.models import ChatSession, QueuedTally, Tally, Turn
from sessions_app.models.catching_up import writers_overlap
from sessions_app.models.oversight import NO_TEAM

Metric = Tally.Metric

# The ORM's upsert can replace a value, but not add to it.
_ADD = f"""
    INSERT INTO {Tally._meta.db_table} AS tally (metric, day, key, team_id, count) VALUES {{}}
    ON CONFLICT (metric, day, key, team_id) DO UPDATE SET count = tally.count + excluded.count
"""
_QUEUE = f"INSERT INTO {QueuedTally._meta.db_table} (metric, day, key, team_id, count) VALUES {{}}"


def note_turn(turn: Turn) -> None:
    if not turn.session.is_test:
        now = turn.session.updated_at
        note_types(turn.session, turn.types)
        turn.session.untallied[Metric.DECISION, now.date(), str(turn.decision)] += 1
        turn.session.untallied[Metric.DECISION_BY_HOUR, now.date(), f"{now.hour:02} {turn.decision}"] += 1


def note_types(session: ChatSession, types: Mapping[str, int]) -> None:
    session.untallied.update({(Metric.TYPE, session.updated_at.date(), name): count for name, count in types.items()})


def note_sent_in_clear(session: ChatSession, counts: Mapping[tuple[str, date], int]) -> None:
    session.untallied.update({(Metric.SENT_IN_CLEAR, day, name): count for (name, day), count in counts.items()})


def standing(session: ChatSession) -> Counter[tuple[str, date, str]]:
    """What a session's own row puts in the tallies."""
    if session.is_test or not session.turn_count:
        return Counter()
    day = session.updated_at.date()
    return Counter(
        {
            (Metric.BAND, day, str(session.band)): 1,
            (Metric.EXPOSURE, day, str(session.exposure_band)): 1,
            (Metric.IDENTIFYING, day, "stayed"): session.identifying_stayed,
            (Metric.IDENTIFYING, day, "left"): session.identifying_left,
            (Metric.IDENTIFYING, day, "sessions"): int(session.identifying_left > 0),
        }
    )


def count_change(session: ChatSession, stood: Mapping[tuple[str, date, str], int]) -> None:
    """Write what was noted, and move the session from where it `stood`."""
    counts = standing(session)
    counts.subtract(stood)
    counts.update(session.untallied)
    session.untallied.clear()
    _add(counts, session.team_id)


def count_today(metric: Metric, by_type: Mapping[str, int], team_id: int | None = None) -> None:
    _add({(metric, timezone.now().date(), name): count for name, count in by_type.items()}, team_id)


def _add(counts: Mapping[tuple[str, date, str], int], team_id: int | None) -> None:
    team = team_id or NO_TEAM
    rows = [(str(metric), day.isoformat(), key, team, count) for (metric, day, key), count in counts.items() if count]
    if rows:
        statement = (_QUEUE if writers_overlap() else _ADD).format(", ".join(["(%s, %s, %s, %s, %s)"] * len(rows)))
        with connection.cursor() as cursor:
            cursor.execute(statement, [cell for row in rows for cell in row])
        events.refresh_dashboard(team_id)

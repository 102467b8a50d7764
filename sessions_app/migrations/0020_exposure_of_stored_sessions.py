"""Exposure and teams' tallies for the sessions that are stored already, from what is not encrypted."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from django.db import migrations

from engine import ALWAYS_BLOCKED, ENTITY_TYPES, Policy, band_of, exposure_score, is_identifying
from sessions_app.models.policies import parsed_rules

BATCH = 500
MEASURED = ["exposure", "exposure_band", "types_left", "identifying_left", "identifying_stayed", "is_estimated"]

Key = tuple[str, date, str]


def fill_in(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("sessions_app", name).objects

    rules = dict(rows("PolicyVersion").values_list("pk", "rules"))
    counts: dict[int, Counter[Key]] = defaultdict(Counter)
    for sessions in _batches(rows("ChatSession").filter(turn_count__gt=0).defer("sealed_state", "sealed_title")):
        ids = [session.pk for session in sessions]
        turns = _of(ids, rows("Turn"), "policy_version_id", "created_at", "decision", "types", "new_values")
        of_teams = [session.pk for session in sessions if session.team_id]
        requests = _of(of_teams, rows("ProviderRequest").filter(was_sent=True), "number", "sent_at")
        renderings = _of(of_teams, rows("Rendering").exclude(in_clear={}), "since_request", "in_clear")
        findings = [
            _of(of_teams, rows(name).filter(action="reply_findings"), "at", "details")
            for name in ("AuditEvent", "QueuedEvent")
        ]
        for session in sessions:
            pk, team = session.pk, session.team_id or 0
            _measure(session, turns[pk], parsed_rules(json.dumps(rules[turns[pk][-1].policy_version_id])))
            if session.is_test:
                continue
            counts[team].update(_new_tallies(session))
            if team:
                # Taken from the counts of no team, so that no total changes.
                own = _old_tallies(session, turns[pk], [event for events in findings for event in events[pk]])
                own.update(_sent_in_clear(session, requests[pk], renderings[pk]))
                counts[team].update(own)
                counts[0].subtract(own)
        rows("ChatSession").bulk_update(sessions, MEASURED, batch_size=50)
    _add(rows("Tally"), counts)


def _batches(sessions: Any) -> Iterator[list[Any]]:
    batch = list(sessions.order_by("pk")[:BATCH])
    while batch:
        yield batch
        batch = list(sessions.filter(pk__gt=batch[-1].pk).order_by("pk")[:BATCH])


def _of(ids: list[Any], rows: Any, *fields: str) -> dict[Any, list[Any]]:
    by_session = defaultdict(list)
    for row in rows.filter(session_id__in=ids).values_list("session_id", *fields, named=True):
        by_session[row.session_id].append(row)
    return by_session


def _measure(session: Any, turns: list[Any], policy: Policy) -> None:
    """Which place left is encrypted, so it counts as an address if it can be one. The sweep corrects the counts."""
    left = Counter(session.sent_in_clear.values())
    listed = sorted({name if name in ENTITY_TYPES else "*" for name in left})
    session.types_left = f",{','.join(listed)}," if listed else ""
    session.exposure = exposure_score(left, policy)
    session.exposure_band = band_of(session.exposure)

    held: Counter[str] = Counter()
    for turn in turns:
        for subject, count in turn.new_values.items():
            name, _, grain = subject.partition(".")
            held[name] += count * is_identifying(name, grain)
    held.update({name for turn in turns for name in turn.types} & ALWAYS_BLOCKED)
    addresses = 0 if policy.hides("LOCATION.address", triggered=False) else held["LOCATION"]
    left["LOCATION"] = min(left["LOCATION"], addresses)
    left = Counter({name: count for name, count in left.items() if is_identifying(name)})
    session.identifying_left, session.identifying_stayed = left.total(), (held - left).total()
    session.is_estimated = session.erased_at is None


def _new_tallies(session: Any) -> dict[Key, int]:
    day = session.updated_at.date()
    return {
        ("exposure", day, str(session.exposure_band)): 1,
        ("identifying", day, "stayed"): session.identifying_stayed,
        ("identifying", day, "left"): session.identifying_left,
        ("identifying", day, "sessions"): int(session.identifying_left > 0),
    }


def _old_tallies(session: Any, turns: list[Any], findings: list[Any]) -> Counter[Key]:
    counts: Counter[Key] = Counter({("band", session.updated_at.date(), session.band): 1})
    for turn in turns:
        at = turn.created_at
        counts["decision", at.date(), turn.decision] += 1
        counts["decision_by_hour", at.date(), f"{at.hour:02} {turn.decision}"] += 1
        counts.update({("type", at.date(), name): count for name, count in turn.types.items()})
    for event in findings:
        counts.update({("finding", event.at.date(), name): count for name, count in event.details["types"].items()})
    return counts


def _sent_in_clear(session: Any, requests: list[Any], renderings: list[Any]) -> Iterable[Key]:
    """On the day when each value first left. Where the ledger no longer says, that of the first request."""
    for key, kind in session.sent_in_clear.items():
        since = min((row.since_request for row in renderings if key in (row.in_clear or ())), default=0)
        at = next((request.sent_at for request in requests if request.number >= since), session.updated_at)
        yield "sent_in_clear", at.date(), kind


def _add(tallies: Any, counts: dict[int, Counter[Key]]) -> None:
    for *key, team, count in tallies.values_list("metric", "day", "key", "team_id", "count"):
        counts[team][tuple(key)] += count
    tallies.all().delete()
    rows = (
        tallies.model(metric=metric, day=day, key=key, team_id=team, count=count)
        for team, own in counts.items()
        for (metric, day, key), count in own.items()
        if count
    )
    tallies.bulk_create(sorted(rows, key=lambda row: row.day), batch_size=BATCH)


def merge_teams(apps: Any, schema_editor: Any) -> None:
    tallies = apps.get_model("sessions_app", "Tally").objects
    counts: Counter[Key] = Counter()
    for rows in (tallies, apps.get_model("sessions_app", "QueuedTally").objects):
        for metric, day, key, count in rows.values_list("metric", "day", "key", "count"):
            if metric not in ("exposure", "identifying"):
                counts[metric, day, key] += count
        rows.all().delete()
    _add(tallies, {0: counts})


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0019_sign_on'),
    ]

    operations = [
        migrations.RunPython(fill_in, merge_teams),
    ]

"""Replaying recent sessions under a draft. It reads types and counts, and decrypts no session."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from engine import HIDDEN_TERM, Detections, Replay, subject_of
from sessions_app.core.access import overseen_sessions
from sessions_app.core.jobs import Progress, start_job
from sessions_app.core.periods import Period
from sessions_app.models import Job, Policy, Turn
from sessions_app.policies.selectors import Rules

THRESHOLDS = [step / 4 for step in range(17)] + [5.0, 6.0, 8.0, 10.0]
BATCH = 500


def start_replay(user: User, policy: Policy | None, draft: Rules, days: int, *, all_policies: bool) -> Job:
    sides = {"draft": draft} | ({"current": policy.current.parsed} if policy else {})
    request = {
        "rules": {side: replace(rules, patterns=()).to_dict() for side, rules in sides.items()},
        "policy": policy.pk if policy and not all_policies else None,
        "days": days,
    }
    return start_job(user, Job.Kind.WHAT_IF, request)


def replay(job: Job, progress: Progress) -> dict[str, Any]:
    sides = {side: Rules.from_dict(rules) for side, rules in job.request["rules"].items()}
    thresholds = sorted({*THRESHOLDS, *(rules.threshold for rules in sides.values())})
    replays = {side: Replay(rules, thresholds) for side, rules in sides.items()}
    sessions = overseen_sessions(job.owner).filter(
        updated_at__gte=Period.last(job.request["days"]).starts_at, turn_count__gt=0, tested_provider=None
    )
    if job.request["policy"]:
        sessions = sessions.filter(policy=job.request["policy"])
    ids = list(sessions.values_list("pk", flat=True))

    totals = {side: [[0, 0] for _ in thresholds] for side in sides}
    for done, turns in enumerate(_detections(ids)):
        for side, curve in totals.items():
            for total, outcome in zip(curve, replays[side].outcomes(turns), strict=True):
                total[0] += outcome.triggered
                total[1] += outcome.values_in_clear
        progress(done, len(ids))
    chosen = {side: thresholds.index(rules.threshold) for side, rules in sides.items()}
    return {"sessions": len(ids), "thresholds": thresholds, "curves": totals, "chosen": chosen}


def _detections(ids: list[UUID]) -> Iterator[list[Detections]]:
    for first in range(0, len(ids), BATCH):
        by_session = defaultdict(list)
        rows = Turn.objects.filter(session__in=ids[first : first + BATCH]).order_by("session", "index")
        for session, types, new, distinct, requests in rows.values_list(
            "session", "types", "new_values", "distinct_values", "request_count"
        ):
            # A turn from before grains has bare types, which stand for the finest grain.
            leaving = {subject_of(name): count for name, count in new.items() if requests and name != HIDDEN_TERM}
            by_session[session].append(Detections(types, leaving, distinct))
        yield from by_session.values()

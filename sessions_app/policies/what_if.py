"""Replaying recent sessions under a draft. It reads what was detected, and no message."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.models import User

from engine import HIDDEN_TERM, Conversation, Detections, Replay, SessionState, subject_of
from sessions_app.core.access import overseen_sessions
from sessions_app.core.jobs import Progress, start_job
from sessions_app.core.periods import Period
from sessions_app.models import ChatSession, Job, Policy, PolicyVersion, Turn
from sessions_app.policies.selectors import Rules

THRESHOLDS = [step / 4 for step in range(17)] + [5.0, 6.0, 8.0, 10.0]
BATCH = 500


def start_replay(user: User, policy: Policy | None, draft: Rules, days: int, *, all_policies: bool) -> Job:
    sides = {"draft": draft} | ({"current": policy.rules} if policy else {})
    request = {
        "rules": {
            side: replace(rules, patterns=()).to_dict() | {"always_hidden": rules.always_hidden}
            for side, rules in sides.items()
        },
        "policy": policy.pk if policy and not all_policies else None,
        "days": days,
    }
    return start_job(user, Job.Kind.WHAT_IF, request)


def replay(job: Job, progress: Progress) -> dict[str, Any]:
    sides = {side: Rules.from_dict(rules) for side, rules in job.request["rules"].items()}
    thresholds = sorted({*THRESHOLDS, *(rules.threshold for rules in sides.values())})
    replays = {side: Replay(rules, thresholds) for side, rules in sides.items()}
    sessions = overseen_sessions(job.owner).filter(
        updated_at__gte=Period.last(job.request["days"]).starts_at, turn_count__gt=0, is_test=False
    )
    if job.request["policy"]:
        sessions = sessions.filter(policy=job.request["policy"])
    ids = list(sessions.values_list("pk", flat=True))

    totals = {side: [[0, 0] for _ in thresholds] for side in sides}
    for done, session in enumerate(_sessions(ids)):
        for side, curve in totals.items():
            for total, outcome in zip(curve, replays[side].outcomes(session.detections(sides[side])), strict=True):
                total[0] += outcome.triggered
                total[1] += outcome.values_in_clear
        progress(done, len(ids))
    chosen = {side: thresholds.index(rules.threshold) for side, rules in sides.items()}
    return {"sessions": len(ids), "thresholds": thresholds, "curves": totals, "chosen": chosen}


def _sessions(ids: list[UUID]) -> Iterator["_Session"]:
    blocked_under = {version.pk: version.parsed.blocked_types for version in PolicyVersion.objects.only("rules")}
    columns = (
        "index",
        "types",
        "new_values",
        "distinct_values",
        "request_count",
        "status",
        "policy_version",
        "unread_languages",
    )
    for first in range(0, len(ids), BATCH):
        batch, by_session = ids[first : first + BATCH], defaultdict(list)
        rows = Turn.objects.filter(session__in=batch).order_by("session", "index").values_list("session", *columns)
        for session, index, types, new, distinct, requests, status, version, unread in rows:
            blocked = Counter({name: types[name] for name in types.keys() & blocked_under.get(version, set())})
            could_leave = bool(requests) or status == Turn.Status.REFUSED
            by_session[session].append(_Turn(index, types, new, blocked, distinct, could_leave, bool(unread)))
        yield from (_Session(session, turns) for session, turns in by_session.items())


class _Turn(NamedTuple):
    number: int
    types: dict[str, int]
    new_values: dict[str, int]
    # Mentions of the types that were blocked at the time, which are no part of `new_values`.
    blocked: Counter[str]
    distinct_values: int
    could_leave: bool
    is_unread: bool


@dataclass
class _Session:
    pk: UUID
    turns: list[_Turn]

    @cached_property
    def state(self) -> SessionState | None:
        """Read only where the counts are not enough. None once it is erased."""
        session = ChatSession.objects.filter(pk=self.pk, erased_at=None).first()
        sealed = session and session.sealed_state
        return SessionState.from_dict(session.cipher.open(sealed, "state")) if session and sealed else None

    def detections(self, rules: Rules) -> Iterator[Detections]:
        terms, counted = self._always_hidden(rules), Counter[str]()
        for turn in self.turns:
            unblocked = Counter(
                {name: count for name, count in turn.blocked.items() if name not in rules.blocked_types}
            )
            if unblocked and self.state:
                # A repeat is no new value, and the hashes tell how many there were in all.
                unblocked &= self.state.fingerprints.by_type() - counted
            counted += unblocked
            new = Counter(turn.new_values) - terms[turn.number] + unblocked
            is_refused = rules.refuses(blocked=not rules.blocked_types.isdisjoint(turn.types), unread=turn.is_unread)
            leaving = Counter[str]()
            for name, count in new.items() if turn.could_leave and not is_refused else ():
                # A blocked value, or one from before grains, has a bare type, which stands for the finest grain.
                leaving[subject_of(name)] += count * (name != HIDDEN_TERM)
            yield Detections(turn.types, leaving, turn.distinct_values)

    def _always_hidden(self, rules: Rules) -> dict[int | None, Counter[str]]:
        """By the turn that first held them."""
        found: dict[int | None, Counter[str]] = defaultdict(Counter)
        if rules.always_hidden and self.state:
            conversation = Conversation(rules, self.state)
            for value in self.state.registry.values.values():
                found[value.first_turn][value.subject] += conversation.is_always_hidden(value.value_id)
        return found

"""The evidence report, as tables. Its page, CSV and JSON are all written from this one structure."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from engine import ENTITY_TYPES, Decision, entity_type
from sessions_app.audit.chain import verify_chain
from sessions_app.audit.selectors import overseen_events, way_in, with_way_in
from sessions_app.core.access import in_overseen_teams, limit_in_words, overseen_teams
from sessions_app.core.errors import Refused
from sessions_app.core.periods import Period
from sessions_app.core.roles import roles_of
from sessions_app.models import ApiKey, AuditEvent, ChatSession, Policy, PolicyVersion
from sessions_app.oversight.figures import Chart, charts, protection
from sessions_app.oversight.selectors import find_sessions
from sessions_app.policies.hiding import OUTCOMES, When, labels_by_when, subjects_of
from sessions_app.policies.selectors import Change, history, own_types

Action = AuditEvent.Action
Events = QuerySet[AuditEvent]
Row = list[str | int | float]

LISTED = {
    "Reveals": [Action.VALUE_REVEALED, Action.TRANSCRIPT_REVEALED, Action.VAULT_REVEALED],
    "Reviews": [Action.SESSION_FLAGGED, Action.SESSION_CLEARED, Action.NOTE_ADDED],
    "Legal holds": [Action.HOLD_PLACED, Action.HOLD_LIFTED],
    "Exports": [Action.EXPORTED],
}

APPROVALS = [Action.APPROVAL_ASKED, Action.APPROVAL_GIVEN, Action.APPROVAL_DECLINED, Action.APPROVAL_WITHDRAWN]


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[Row]
    # The shape of its chart, if it has one: "timeline" or "bars".
    chart: str = ""


@dataclass(frozen=True)
class Report:
    start: str
    end: str
    made_at: str
    made_by: str
    chain: dict[str, Any]
    tables: list[Table]
    # The teams, for an officer who is limited to some.
    limited_to: str = ""


def evidence_report(user: User, period: Period, progress: Callable[[int, int], None]) -> Report:
    if not roles_of(user).compliance:
        raise Refused("Only the Compliance role may make an evidence report.")
    chain = verify_chain(progress)
    try:
        tables = _tables(user, period)
    except (KeyError, TypeError, ValueError, AttributeError):
        if chain.is_intact:
            raise
        raise Refused(f"No report was made, because an audit row cannot be read. {chain.in_words}") from None
    state = {"intact": chain.is_intact, "rows": chain.rows, "last_digest": chain.last_digest, "words": chain.in_words}
    made_at, limit = _when(timezone.now()), limit_in_words(user)
    return Report(str(period.start), str(period.end), made_at, user.username, state, tables, limit)


def _tables(user: User, period: Period) -> list[Table]:
    events = overseen_events(user).filter(at__gte=period.starts_at, at__lt=period.ends_at).order_by("number")
    figures, erasures = charts(user, period), _erasures(events)
    return [
        _summary(events, figures, erasures),
        *_exposure(user, period, figures),
        *_policies(user, period),
        *(_charted(figures[name]) for name in ("decisions", "types")),
        _blocks(events),
        _gateway(period, events),
        *(_charted(figures[name]) for name in ("clear", "findings")),
        _listed("Values shared by agents", events.filter(action__in=[Action.VALUE_SHARED, Action.SHARING_STOPPED])),
        *(_listed(title, events.filter(action__in=actions)) for title, actions in LISTED.items()),
        _listed("Approvals", events.filter(action__in=APPROVALS)),
        _listed("API keys", events.filter(action__in=[Action.API_KEY_CREATED, Action.API_KEY_REVOKED])),
        erasures,
    ]


def _summary(events: Events, figures: dict[str, Chart], erasures: Table) -> Table:
    counts = Counter(dict(events.order_by().values_list("action").annotate(total=Count("number"))))
    decisions = {series.name: sum(series.values) for series in figures["decisions"].series}
    tests = ChatSession.objects.filter(is_test=True).values("pk")
    of_gateway = events.filter(session_id__in=_gateway_sessions().values("pk"))
    totals = {
        "Sessions started": counts[Action.SESSION_STARTED],
        "Of those, gateway sessions": of_gateway.filter(action=Action.SESSION_STARTED).count(),
        "Messages screened": figures["decisions"].total,
        "Messages passed": decisions[Decision.PASS],
        "Messages pseudonymised": decisions[Decision.PSEUDONYMIZE],
        "Messages with a block": decisions[Decision.BLOCK],
        "Requests to providers": _requests_sent(events),
        "Of those, connection tests": _requests_sent(events.filter(session_id__in=tests)),
        "Of those, through the gateway": _requests_sent(of_gateway),
        "Values sent in clear": figures["clear"].total,
        "Findings in replies": figures["findings"].total,
        **{title: sum(counts[action] for action in actions) for title, actions in LISTED.items()},
        "Erasures": len(erasures.rows),
        "Sessions erased": sum(int(row[erasures.columns.index("Sessions")]) for row in erasures.rows),
    }
    return Table("Summary", ["Figure", "Count"], [[name, count] for name, count in totals.items()])


def _exposure(user: User, period: Period, figures: dict[str, Chart]) -> list[Table]:
    counts = protection(user, period).now
    totals: list[Row] = [["Stayed in", counts.stayed], ["Left", counts.left]]
    by_band = zip(figures["exposure"].rows(), figures["bands"].rows(), strict=True)
    bands: list[Row] = [[band, *exposed, *holding] for (band, exposed), (_, holding) in by_band]
    sessions: list[Row] = [
        [
            *(str(session.id), _when(session.updated_at), session.owner.username, session.policy.name),
            *(round(session.exposure, 2), round(session.score, 2), session.identifying_left),
            *(", ".join(session.labels_left), session.get_way_in_display(), session.get_review_display()),
        ]
        for session in find_sessions(user, period, {"identifying": "yes"}, "-exposure").iterator()
    ]
    columns = ["Session", "Last message", "User", "Policy", "Exposure", "CPE", "Identifying values"]
    return [
        Table("Identifying values", ["Outcome", "Values"], totals),
        Table("Sessions by band", ["Band", "By exposure", "By CPE"], bands),
        Table("Sessions that sent an identifying value", [*columns, "Sent in clear", "Way in", "Review"], sessions),
    ]


def _requests_sent(events: Events) -> int:
    recorded, unsent = (events.filter(action=one).count() for one in (Action.REQUEST_SENT, Action.REQUEST_NOT_SENT))
    return max(recorded - unsent, 0)


def _policies(user: User, period: Period) -> list[Table]:
    policies = Policy.objects.all()
    if overseen_teams(user) is not None:
        policies = policies.filter(Q(teams=None) | in_overseen_teams(user, "teams")).distinct()
    events = AuditEvent.objects.filter(at__gte=period.starts_at, at__lt=period.ends_at)
    saves = events.filter(action=Action.POLICY_SAVED).values_list("details", flat=True)
    audited = {(save["policy"], save["version"]): save["changed"] for save in saves}
    in_force: list[Row] = []
    changed: list[Row] = []
    for policy in policies:
        versions = history(policy)[::-1]
        ends = [*(version.created_at for version, _ in versions[1:]), None]
        for (version, changes), until in zip(versions, ends, strict=True):
            if version.created_at >= period.ends_at or (until and until <= period.starts_at):
                continue
            name, since = version.setup["name"], _when(version.created_at)
            in_force.append([name, version.number, since, _when(until) if until else "Now", *_settings(version)])
            if version.created_at >= period.starts_at:
                author = version.author.username if version.author else "CAMP"
                told = _changes(version, changes, audited.get((name, version.number), []))
                changed += [[since, author, name, version.number, *change] for change in told]
    settings = ["Threshold", "Alpha", "Blocked types", "Provider"]
    settings += [OUTCOMES[When.FIRST], OUTCOMES[When.NEVER], "Agents may share a value"]
    return [
        Table("Policies in force", ["Policy", "Version", "From", "Until", *settings], in_force),
        Table(
            "Policy changes",
            ["Time", "User", "Policy", "Version", "Setting", "Before", "After"],
            sorted(changed, key=lambda row: row[0]),
        ),
    ]


def _settings(version: PolicyVersion) -> Row:
    rules, provider = version.parsed, version.setup["provider"]
    blocked = ", ".join(sorted(entity_type(name).label for name in rules.blocked_types))
    labels = (pair for name in (*ENTITY_TYPES, *own_types(rules)) for pair in subjects_of(name).items())
    hidden = labels_by_when(rules, labels)
    return [
        rules.threshold,
        rules.alpha,
        blocked,
        provider[1] if provider else "The default",
        *(", ".join(sorted(hidden[when])) or "Nothing" for when in (When.FIRST, When.NEVER)),
        "Yes" if rules.allow_sharing else "No",
    ]


def _changes(version: PolicyVersion, changes: list[Change], audited: list[str]) -> Iterator[Change]:
    """Term lists and patterns, with their examples, may hold customers' values, so they are only named."""
    if version.number == 1:
        yield Change("Policy", "", "Created")
    elif version.remark:
        yield Change("Policy", "", version.remark)
    for change in changes:
        is_withheld = change.setting.startswith(("Terms ", "Pattern for "))
        yield Change(change.setting, "", "Changed") if is_withheld else change
    # What lies outside the versions, or was erased from them all, is known to the audit trail alone.
    compared = {change.setting for change in changes}
    yield from (Change(setting, "", "Changed") for setting in audited if setting not in compared)


def _charted(chart: Chart) -> Table:
    columns = [chart.axis, *(str(series.name) for series in chart.series)]
    return Table(chart.title, columns, [[label, *values] for label, values in chart.rows() if any(values)], chart.shape)


def _blocks(events: Events) -> Table:
    blocks = events.filter(action=Action.MESSAGE_SCREENED, details__decision=Decision.BLOCK.value)
    by_agent = blocks.values_list("actor").annotate(total=Count("number")).order_by("-total", "actor")
    return Table("Blocks", ["Agent", "Messages"], [[agent, count] for agent, count in by_agent], "bars")


def _gateway_sessions() -> QuerySet[ChatSession]:
    return ChatSession.objects.filter(way_in=ChatSession.WayIn.GATEWAY)


def _gateway(period: Period, events: Events) -> Table:
    rows: list[Row] = []
    for key in ApiKey.objects.filter(created_at__lt=period.ends_at).select_related("owner").order_by("pk"):
        own = events.filter(session_id__in=key.sessions.values("pk"))
        counts = [own.filter(action=Action.SESSION_STARTED).count(), _requests_sent(own)]
        if any(counts):
            rows.append([key.pk, key.name, key.owner.username, *counts])
    return Table("Gateway sessions", ["API key", "Name", "User", "Sessions started", "Requests to providers"], rows)


def _listed(title: str, events: Events) -> Table:
    rows: list[Row] = [
        [*_who_and_when(event), event.get_action_display(), str(event.session_id or ""), _details(event), way_in(event)]
        for event in with_way_in(events)
    ]
    return Table(title, ["Audit row", "Time", "User", "Event", "Session", "Details", "Way in"], rows)


def _erasures(events: Events) -> Table:
    rows: list[Row] = [
        [*_who_and_when(event), event.details["cause"], event.details["sessions"], event.details.get("reason", "")]
        for event in events.filter(action=Action.ERASED)
    ]
    return Table("Erasures", ["Audit row", "Time", "User", "Cause", "Sessions", "Reason"], rows)


def _who_and_when(event: AuditEvent) -> Row:
    return [event.number, _when(event.at), event.actor or "CAMP"]


def _details(event: AuditEvent) -> str:
    return "; ".join(
        f"{name}: {detail if isinstance(detail, str) else json.dumps(detail, ensure_ascii=False)}"
        for name, detail in sorted(event.details.items())
    )


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}"

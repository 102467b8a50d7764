"""A period's figures, from the daily tallies. Each chart is also a table."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum

from engine import Band, Decision, entity_type
from sessions_app.core.access import in_overseen_teams
from sessions_app.core.periods import Period
from sessions_app.models import Tally

Metric = Tally.Metric

SHORTEST_TREND_DAYS = 7
MOST_DAYS_SHOWN_SINGLY = 31
DECISION_COLOURS = {Decision.PASS: "line-strong", Decision.PSEUDONYMIZE: "accent", Decision.BLOCK: "danger"}


@dataclass(frozen=True)
class Series:
    name: str
    values: list[int]
    # Design tokens, one for each value.
    colours: list[str]


@dataclass(frozen=True)
class Chart:
    title: str
    # "columns", "timeline", "bars", or "share" for the first series' share of the two.
    shape: str
    axis: str
    labels: list[str]
    series: list[Series]
    when_empty: str
    # For a chart by type, the name behind each label.
    types: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(sum(series.values) for series in self.series)

    def rows(self) -> list[tuple[str, list[int]]]:
        return [(label, [series.values[at] for series in self.series]) for at, label in enumerate(self.labels)]


@dataclass(frozen=True)
class Identifying:
    """The identifying values of the sessions whose last message is in a period."""

    stayed: int
    left: int
    # Those from which any left.
    sessions: int

    @property
    def total(self) -> int:
        return self.stayed + self.left

    @property
    def percent(self) -> float | None:
        """Rounded down, so that 100 means all."""
        return 1000 * self.stayed // self.total / 10 if self.total else None


@dataclass(frozen=True)
class Protection:
    now: Identifying
    # In as many days before the period.
    before: Identifying
    trend: Chart


def protection(user: User, period: Period) -> Protection:
    length = period.end - period.start + timedelta(1)
    earlier = Period(period.start - length, period.start - timedelta(1))
    shown = Period(min(period.start, period.end - timedelta(SHORTEST_TREND_DAYS - 1)), period.end)
    tallies = _tallies(user, Period(min(earlier.start, shown.start), period.end)).filter(metric=Metric.IDENTIFYING)
    counts = Counter(
        {(day, key): total for day, key, total in tallies.values_list("day", "key").annotate(Sum("count"))}
    )

    def over(days: list[date]) -> Identifying:
        return Identifying(*(sum(counts[day, key] for day in days) for key in ("stayed", "left", "sessions")))

    days = shown.days()
    step, axis = (1, "Day (UTC)") if len(days) <= MOST_DAYS_SHOWN_SINGLY else (7, "Week from (UTC)")
    points = {days[at].isoformat(): over(days[at : at + step]) for at in range(0, len(days), step)}
    series = [
        Series("Stayed in", [each.stayed for each in points.values()], ["accent"] * len(points)),
        Series("Left", [each.left for each in points.values()], ["danger"] * len(points)),
    ]
    trend = Chart("Identifying values over time", "share", axis, list(points), series, "No identifying values.")
    return Protection(over(period.days()), over(earlier.days()), trend)


def charts(user: User, period: Period) -> dict[str, Chart]:
    tallies = _tallies(user, period)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    by_key = tallies.filter(
        metric__in=[Metric.EXPOSURE, Metric.BAND, Metric.TYPE, Metric.SENT_IN_CLEAR, Metric.FINDING]
    )
    for metric, key, count in by_key.values_list("metric", "key").annotate(total=Sum("count")):
        totals[metric][key] = count
    return {
        "exposure": _bands("Sessions by exposure: what left", totals[Metric.EXPOSURE]),
        "clear": _by_type(
            "Values sent in clear", "Values", totals[Metric.SENT_IN_CLEAR], "No detected value was sent in clear."
        ),
        "bands": _bands("Sessions by CPE: what they hold", totals[Metric.BAND]),
        "decisions": _decisions(tallies, period),
        "types": _by_type("Commonest types", "Mentions", totals[Metric.TYPE], "Nothing was detected."),
        "findings": _by_type(
            "Findings in replies", "Findings", totals[Metric.FINDING], "No reply held personal data of its own."
        ),
    }


def _tallies(user: User, period: Period) -> QuerySet[Tally]:
    return Tally.objects.filter(in_overseen_teams(user, "team_id"), day__range=(period.start, period.end))


def _bands(title: str, counts: Counter[str]) -> Chart:
    series = Series("Sessions", [counts[band] for band in Band], [f"band-{band.lower()}" for band in Band])
    return Chart(title, "columns", "Band", list(Band), [series], "No sessions.")


def _decisions(tallies: QuerySet[Tally], period: Period) -> Chart:
    if period.start == period.end:
        axis, labels = "Hour (UTC)", [f"{hour:02}:00" for hour in range(24)]
        hourly = tallies.filter(metric=Metric.DECISION_BY_HOUR).values_list("key").annotate(Sum("count"))
        counts = Counter({(f"{key[:2]}:00", key[3:]): count for key, count in hourly})
    else:
        axis, labels = "Day (UTC)", [day.isoformat() for day in period.days()]
        daily = tallies.filter(metric=Metric.DECISION).values_list("day", "key").annotate(Sum("count"))
        counts = Counter({(day.isoformat(), key): count for day, key, count in daily})
    series = [
        Series(decision, [counts[label, decision] for label in labels], [colour] * len(labels))
        for decision, colour in DECISION_COLOURS.items()
    ]
    return Chart("Decisions over time", "timeline", axis, labels, series, "No messages.")


def _by_type(title: str, unit: str, counts: Counter[str], when_empty: str) -> Chart:
    kinds = [entity_type(name) for name, count in counts.most_common() if count > 0]
    series = Series(unit, [counts[kind.name] for kind in kinds], [f"group-{kind.group}" for kind in kinds])
    return Chart(
        title, "bars", "Type", [kind.label for kind in kinds], [series], when_empty, [kind.name for kind in kinds]
    )

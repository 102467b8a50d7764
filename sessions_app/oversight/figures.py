"""A period's figures, from the daily tallies. Each chart is also a table."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum

from engine import Band, Decision, entity_type
from sessions_app.core.periods import Period
from sessions_app.core.roles import roles_of
from sessions_app.models import Tally

Metric = Tally.Metric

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
    # "columns", "timeline" or "bars".
    shape: str
    axis: str
    labels: list[str]
    series: list[Series]
    when_empty: str

    @property
    def total(self) -> int:
        return sum(sum(series.values) for series in self.series)

    def rows(self) -> list[tuple[str, list[int]]]:
        return [(label, [series.values[at] for series in self.series]) for at, label in enumerate(self.labels)]


def charts(user: User, period: Period) -> dict[str, Chart]:
    tallies = Tally.objects.all() if roles_of(user).oversees else Tally.objects.none()
    tallies = tallies.filter(day__range=(period.start, period.end))
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    by_key = tallies.filter(metric__in=[Metric.BAND, Metric.TYPE, Metric.SENT_IN_CLEAR, Metric.FINDING])
    for metric, key, count in by_key.values_list("metric", "key").annotate(total=Sum("count")):
        totals[metric][key] = count
    return {
        "bands": _bands(totals[Metric.BAND]),
        "decisions": _decisions(tallies, period),
        "types": _by_type("Commonest types", "Mentions", totals[Metric.TYPE], "Nothing was detected."),
        "clear": _by_type(
            "Values sent in clear", "Values", totals[Metric.SENT_IN_CLEAR], "No detected value was sent in clear."
        ),
        "findings": _by_type(
            "Findings in replies", "Findings", totals[Metric.FINDING], "No reply held personal data of its own."
        ),
    }


def _bands(counts: Counter[str]) -> Chart:
    series = Series("Sessions", [counts[band] for band in Band], [f"band-{band.lower()}" for band in Band])
    return Chart("Sessions by band", "columns", "Band", list(Band), [series], "No sessions.")


def _decisions(tallies: QuerySet[Tally], period: Period) -> Chart:
    if period.start == period.end:
        axis, labels = "Hour (UTC)", [f"{hour:02}:00" for hour in range(24)]
        hourly = tallies.filter(metric=Metric.DECISION_BY_HOUR).values_list("key", "count")
        counts = Counter({(f"{key[:2]}:00", key[3:]): count for key, count in hourly})
    else:
        axis, labels = "Day (UTC)", [day.isoformat() for day in period.days()]
        daily = tallies.filter(metric=Metric.DECISION).values_list("day", "key", "count")
        counts = Counter({(day.isoformat(), key): count for day, key, count in daily})
    series = [
        Series(decision, [counts[label, decision] for label in labels], [colour] * len(labels))
        for decision, colour in DECISION_COLOURS.items()
    ]
    return Chart("Decisions over time", "timeline", axis, labels, series, "No messages.")


def _by_type(title: str, unit: str, counts: Counter[str], when_empty: str) -> Chart:
    kinds = [entity_type(name) for name, _ in counts.most_common()]
    series = Series(unit, [counts[kind.name] for kind in kinds], [f"group-{kind.group}" for kind in kinds])
    return Chart(title, "bars", "Type", [kind.label for kind in kinds], [series], when_empty)

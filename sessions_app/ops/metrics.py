"""Counts, types and timings, read from the database so that every process gives the same ones."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta
from math import ceil

from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sessions_app.delivery.selectors import failed
from sessions_app.models import Alert, Delivery, ProviderRequest, Tally, Turn
from sessions_app.ops.readiness import readiness

RECENT = timedelta(minutes=5)
# Turns and requests have no index by time, so a scrape reads only the newest.
MOST_RECENT_ROWS = 5000

_COUNTERS = {
    Tally.Metric.DECISION: ("camp_messages", "Messages screened.", "decision"),
    Tally.Metric.TYPE: ("camp_values_detected", "Values detected in messages.", "type"),
    Tally.Metric.SENT_IN_CLEAR: ("camp_values_sent_in_clear", "Values that reached a provider in clear.", "type"),
    Tally.Metric.FINDING: ("camp_reply_findings", "Personal data found in replies.", "type"),
}


class Metrics(Collector):
    def collect(self) -> Iterator[Metric]:
        parts = readiness()
        yield _gauge("camp_up", "Whether a part is working.", "part", parts)
        if parts["database"]:
            yield from _tallies()
            yield from _unfinished_turns()
            yield _recent_turns()
            yield _time_to_request()
            yield _open_alerts()
            yield _failed_deliveries()


def _tallies() -> Iterator[Metric]:
    for metric, (name, meaning, label) in _COUNTERS.items():
        counter = CounterMetricFamily(name, meaning, labels=[label])
        for key, total in _totals(metric).items():
            counter.add_metric([key], total)
        yield counter
    yield _gauge("camp_sessions", "Sessions by risk band.", "band", _totals(Tally.Metric.BAND))
    yield _gauge("camp_sessions_by_exposure", "Sessions by exposure band.", "band", _totals(Tally.Metric.EXPOSURE))


def _totals(metric: Tally.Metric) -> dict[str, int]:
    return dict(Tally.objects.filter(metric=metric).values_list("key").annotate(total=Sum("count")))


def _unfinished_turns() -> Iterator[Metric]:
    turns = Turn.objects.filter(lease_until__isnull=False).order_by()
    counts = dict.fromkeys(Turn.UNFINISHED, 0) | dict(turns.values_list("status").annotate(total=Count("id")))
    yield _gauge("camp_unfinished_turns", "Turns whose reply is not finished.", "status", counts)
    oldest = turns.aggregate(at=Min("created_at"))["at"]
    age = (timezone.now() - oldest).total_seconds() if oldest else 0
    yield GaugeMetricFamily("camp_oldest_unfinished_turn_seconds", "Time since the oldest of them was screened.", age)


def _recent_turns() -> Metric:
    since = timezone.now() - RECENT
    newest = (
        Turn.objects.filter(session__is_test=False)
        .order_by("-id")
        .values_list("status", "created_at")[:MOST_RECENT_ROWS]
    )
    counts = Counter(status for status, created_at in newest if created_at >= since)
    by_status = {status: counts[status] for status in Turn.Status.values}
    return _gauge("camp_recent_turns", "Turns of the last five minutes.", "status", by_status)


def _time_to_request() -> Metric:
    since = timezone.now() - RECENT
    newest = ProviderRequest.objects.order_by("-id").values_list("sent_at", "turn__created_at", "turn__request_count")
    # A turn with a second request may have waited for somebody to press Retry.
    waits = sorted(
        (sent_at - created_at).total_seconds()
        for sent_at, created_at, requests in newest[:MOST_RECENT_ROWS]
        if sent_at >= since and requests == 1
    )
    quantiles = {str(share): waits[ceil(share * len(waits)) - 1] for share in (0.5, 0.95, 0.99) if waits}
    meaning = "Time from a screened turn to its request, over the last five minutes."
    return _gauge("camp_recent_time_to_request_seconds", meaning, "quantile", quantiles)


def _open_alerts() -> Metric:
    counts = dict(Alert.objects.filter(acknowledged_by=None).values_list("kind").annotate(total=Count("id")))
    by_kind = {kind: counts.get(kind, 0) for kind in Alert.Kind.values}
    return _gauge("camp_open_alerts", "Alerts that nobody has acknowledged.", "kind", by_kind)


def _failed_deliveries() -> Metric:
    counts = dict(failed().values_list("channel").annotate(total=Count("id")))
    by_channel = {channel: counts.get(channel, 0) for channel in Delivery.Channel.values}
    return _gauge("camp_failed_deliveries", "Deliveries of alerts whose latest attempt failed.", "channel", by_channel)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([str(key)], value)
    return gauge

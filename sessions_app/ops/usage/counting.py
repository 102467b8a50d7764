"""Adding ended requests to the daily usage, apart from any turn's path."""

from typing import Any

from django.db import connection, transaction
from django.db.models import Count, F, Max, Q, QuerySet, Sum
from django.db.models.functions import TruncDate

from sessions_app.models import DailyUsage, ProviderRequest, Turn

BATCH = 5000


def count_requests() -> bool:
    """Counts one batch, newest first. Gives whether more may be waiting, as after an upgrade."""
    # Read first: on SQLite, even a transaction that changes nothing waits for the write lock.
    if not _waiting().exists():
        return False
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_xact_lock(hashtext('camp usage'))")
        ids = list(_waiting().order_by("-pk").values_list("pk", flat=True)[:BATCH])
        batch = ProviderRequest.objects.filter(pk__in=ids)
        _add(list(_totals(batch.filter(session__is_test=False))))
        batch.update(is_counted=True)
    return len(ids) == BATCH


def _waiting() -> QuerySet[ProviderRequest]:
    """A request's row is final once its turn is not being answered, since one commit writes both."""
    return ProviderRequest.objects.filter(is_counted=False).exclude(turn__status=Turn.Status.ANSWERING)


def _totals(requests: QuerySet[ProviderRequest]) -> QuerySet[ProviderRequest, dict[str, Any]]:
    groups = requests.order_by().values(
        "provider",
        "model",
        "failure",
        day=TruncDate("sent_at"),
        team_id=F("session__team"),
        policy_id=F("session__policy"),
    )
    return groups.annotate(
        requests=Count("pk"),
        uncounted=Count("pk", filter=Q(was_sent=True) & (Q(prompt_tokens=None) | Q(completion_tokens=None))),
        prompt=Sum("prompt_tokens", default=0),
        completion=Sum("completion_tokens", default=0),
        timed=Count("first_word_ms"),
        delay=Sum("first_word_ms", default=0),
        longest=Max("first_word_ms", default=0),
    )


def _add(totals: list[dict[str, Any]]) -> None:
    names = "day", "team_id", "policy_id", "provider", "model", "failure"
    stored = DailyUsage.objects.filter(day__in={total["day"] for total in totals})
    rows = {tuple(getattr(row, name) for name in names): row for row in stored}
    for total in totals:
        group = {name: total[name] for name in names}
        row = rows.get(tuple(group.values())) or DailyUsage(**group)
        row.requests += total["requests"]
        row.uncounted += total["uncounted"]
        row.prompt_tokens += total["prompt"]
        row.completion_tokens += total["completion"]
        row.timed += total["timed"]
        row.total_delay_ms += total["delay"]
        row.longest_delay_ms = max(row.longest_delay_ms, total["longest"])
        row.save()

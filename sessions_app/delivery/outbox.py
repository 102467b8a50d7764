"""Deliveries as rows. They commit with their alert, and stay due until an outcome is recorded."""

import uuid
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from sessions_app.core.access import overseen_teams
from sessions_app.models import Alert, Delivery, Recipient

# After each failure in turn. The last one repeats.
PAUSES = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600, 7200)]
TRIED_FOR = timedelta(days=1)
LEASE = timedelta(seconds=25)
KEPT_FOR = timedelta(days=30)


def add(alert: Alert, wait: timedelta = timedelta()) -> None:
    """Call it in the alert's transaction."""
    due = timezone.now() + wait
    rows = [
        Delivery(
            channel=Delivery.Channel.MAIL,
            alert=alert,
            recipient=to,
            in_digest=to.wants_digest,
            due_at=to.next_mail(due),
        )
        for to in Recipient.objects.select_related("officer")
        if _wanted(to, [alert])
    ]
    if settings.CAMP_ALERT_WEBHOOK_URL:
        rows.append(Delivery(channel=Delivery.Channel.WEBHOOK, alert=alert, due_at=due))
    Delivery.objects.bulk_create(rows)


def claim_due(channel: Delivery.Channel, most: int) -> list[list[Delivery]]:
    """Lease what is due, as one list for each message: a delivery alone, or all those of a digest."""
    due = Delivery.objects.filter(channel=channel, due_at__lte=timezone.now())
    messages: list[list[Delivery]] = []
    while len(messages) < most and (first := due.order_by("due_at").first()):
        together = (
            due.filter(recipient=first.recipient_id, in_digest=True) if first.in_digest else due.filter(pk=first.pk)
        )
        if message := _still_wanted(_claim(together)):
            messages.append(message)
    return messages


def record(message: Sequence[Delivery], error: str) -> None:
    """The outcome of an attempt. A failure is tried again until a day after the first, and a test never is."""
    now, held = timezone.now(), Delivery.objects.filter(claim=message[0].claim)
    if error and message[0].alert_id:
        pause = PAUSES[min(min(each.attempts for each in message), len(PAUSES)) - 1]
        held.filter(first_tried_at__gt=now - TRIED_FOR).update(error=error, due_at=now + pause)
        held = held.filter(first_tried_at__lte=now - TRIED_FOR)
    held.update(error=error, due_at=None, ended_at=now)


def forget_old() -> None:
    old = Delivery.objects.filter(ended_at__lt=timezone.now() - KEPT_FOR)
    # Deleting takes SQLite's write lock, even if there is nothing to delete.
    if old.exists():
        old.delete()


def _claim(rows: QuerySet[Delivery]) -> list[Delivery]:
    claim, now = uuid.uuid4(), timezone.now()
    rows.update(
        claim=claim, due_at=now + LEASE, attempts=F("attempts") + 1, first_tried_at=Coalesce("first_tried_at", now)
    )
    return list(
        Delivery.objects.filter(claim=claim)
        .select_related("alert__team", "alert__user", "recipient__officer")
        .order_by("alert")
    )


def _still_wanted(message: list[Delivery]) -> list[Delivery]:
    """An officer may have lost a team or the role while the mail waited."""
    if not (message and message[0].alert_id and (recipient := message[0].recipient)):
        return message
    wanted = _wanted(recipient, [each.alert for each in message if each.alert])
    Delivery.objects.filter(pk__in=[each.pk for each in message if each.alert not in wanted]).delete()
    return [each for each in message if each.alert in wanted]


def _wanted(recipient: Recipient, alerts: Sequence[Alert]) -> set[Alert]:
    teams = overseen_teams(recipient.officer) if recipient.officer else None
    return {
        alert
        for alert in alerts
        if alert.kind not in recipient.muted_kinds and (teams is None or alert.team_id in teams)
    }

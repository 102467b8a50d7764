from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from sessions_app import audit
from sessions_app.core import events
from sessions_app.models import Alert
from sessions_app.oversight.alerts.selectors import to_acknowledge

# Each batch holds the audit trail's lock, for which a message on SQLite waits.
BATCH = 200


def acknowledge(user: User, numbers: Iterable[int]) -> int:
    """Gives how many of them were still open, and this user's to acknowledge."""
    return _acknowledge(user, to_acknowledge(user).filter(pk__in=numbers))


def acknowledge_up_to(user: User, newest: int, kind: str = "") -> int:
    """Every open alert, of one kind or of all, except those that came after the newest that the user saw."""
    return _acknowledge(user, to_acknowledge(user, kind).filter(pk__lte=newest))


def _acknowledge(user: User, alerts: QuerySet[Alert]) -> int:
    count = 0
    while alerts.exists():
        with transaction.atomic():
            batch = list(alerts.select_for_update(no_key=True)[:BATCH])
            count += Alert.objects.filter(pk__in=[alert.pk for alert in batch]).update(acknowledged_by=user)
            rows = [(alert.session_id, {"alert": alert.pk, "kind": alert.kind}) for alert in reversed(batch)]
            audit.record_each(audit.Action.ALERT_ACKNOWLEDGED, user, rows)
            events.refresh_dashboard(*{alert.team_id for alert in batch})
    return count

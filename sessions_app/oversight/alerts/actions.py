from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.core import events
from sessions_app.models import Alert


@transaction.atomic
def acknowledge(user: User, numbers: Iterable[int]) -> None:
    still_open = Alert.objects.select_for_update().filter(pk__in=numbers, acknowledged_by=None).order_by("pk")
    for alert in list(still_open):
        alert.acknowledged_by = user
        alert.save()
        audit.record(audit.Action.ALERT_ACKNOWLEDGED, user, alert.session_id, alert=alert.pk, kind=alert.kind)
    events.refresh_dashboard()

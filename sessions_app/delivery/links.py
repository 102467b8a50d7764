from django.conf import settings
from django.urls import reverse

from sessions_app.models import Alert


def link_to(alert: Alert | None) -> str:
    """The alert's session, or else the list of alerts."""
    path = reverse("session", args=[alert.session_id]) if alert and alert.session_id else reverse("alerts")
    return f"{settings.CAMP_ALERT_LINK_URL or 'http://localhost:8000'}{path}"

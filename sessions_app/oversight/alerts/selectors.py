from django.contrib.auth.models import User
from django.db.models import QuerySet

from sessions_app.core.access import in_overseen_teams
from sessions_app.models import Alert


def open_alerts(user: User, kind: str = "") -> QuerySet[Alert]:
    alerts = Alert.objects.filter(in_overseen_teams(user), acknowledged_by=None).prefetch_related("user")
    return (alerts.filter(kind=kind) if kind else alerts).order_by("-id")

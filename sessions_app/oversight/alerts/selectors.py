from django.contrib.auth.models import User
from django.db.models import QuerySet

from sessions_app.core.roles import roles_of
from sessions_app.models import Alert


def open_alerts(user: User) -> QuerySet[Alert]:
    alerts = Alert.objects.filter(acknowledged_by=None) if roles_of(user).oversees else Alert.objects.none()
    return alerts.order_by("-id")

from django.contrib.auth.models import User
from django.db.models import BooleanField, Case, Exists, Q, QuerySet, When

from sessions_app.core.access import in_overseen_teams
from sessions_app.core.roles import Role, holders_of
from sessions_app.models import Alert


def open_alerts(user: User, kind: str = "") -> QuerySet[Alert]:
    """`is_for_another` marks one about this user's own acts, unless nobody else oversees, as in a trial."""
    has_colleague = Exists(holders_of(Role.COMPLIANCE, Role.ADMIN).exclude(pk=user.pk))
    is_for_another = Case(When(user=user, then=has_colleague), default=False, output_field=BooleanField())
    alerts = Alert.objects.filter(in_overseen_teams(user), acknowledged_by=None).prefetch_related("user")
    alerts = alerts.annotate(is_for_another=is_for_another)
    return (alerts.filter(kind=kind) if kind else alerts).order_by("-id")


def to_acknowledge(user: User, kind: str = "") -> QuerySet[Alert]:
    return open_alerts(user, kind).filter(Q(is_for_another=False))

from django.contrib.auth.models import User
from django.db.models import BooleanField, Case, Exists, OuterRef, Q, QuerySet, When

from sessions_app.core.access import in_overseen_teams
from sessions_app.core.roles import Role, holders_of
from sessions_app.models import Alert


def open_alerts(user: User, kind: str = "") -> QuerySet[Alert]:
    """`is_for_another` marks one about this user's own acts, unless nobody else sees it, as in a trial."""
    sees_it = Q(team_limit=None) | Q(team_limit__teams=OuterRef("team"), team_limit__teams__is_retired=False)
    has_colleague = Exists(holders_of(Role.COMPLIANCE, Role.ADMIN).filter(sees_it).exclude(pk=user.pk))
    is_for_another = Case(When(user=user, then=has_colleague), default=False, output_field=BooleanField())
    alerts = Alert.objects.filter(in_overseen_teams(user), acknowledged_by=None).prefetch_related("user")
    alerts = alerts.annotate(is_for_another=is_for_another)
    return (alerts.filter(kind=kind) if kind else alerts).order_by("-id")


def to_acknowledge(user: User, kind: str = "") -> QuerySet[Alert]:
    return open_alerts(user, kind).filter(Q(is_for_another=False))

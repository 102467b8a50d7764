from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from sessions_app.core.access import in_overseen_teams, overseen_teams
from sessions_app.models import Delivery, Recipient, Team


def failed() -> QuerySet[Delivery]:
    """The alerts whose latest attempt failed, whether or not another will follow."""
    return Delivery.objects.exclude(error="").filter(alert__isnull=False)


def overseen(user: User | AnonymousUser, deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """A test is about no alert, so every admin sees it."""
    teams = in_overseen_teams(user, "alert__team")
    return deliveries.filter(teams | Q(alert=None)) if teams else deliveries


def unsent_to(recipient: Recipient) -> int:
    return recipient.deliveries.filter(Q(due_at__isnull=False) | ~Q(error=""), alert__isnull=False).count()


def webhook_host() -> str:
    """The rest of the address may be a secret."""
    return urlsplit(settings.CAMP_ALERT_WEBHOOK_URL).hostname or ""


def reach_in_words(recipient: Recipient) -> str:
    teams = overseen_teams(recipient.officer) if recipient.officer else None
    if teams is None:
        return "Every team"
    names = Team.objects.filter(pk__in=teams).values_list("name", flat=True)
    return ", ".join(names) or "None: this user oversees no team"

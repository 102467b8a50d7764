from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.ledger import ProviderRequest
from sessions_app.models.sessions import ChatSession
from sessions_app.models.teams import Team


class Alert(models.Model):
    class Kind(models.TextChoices):
        IDENTIFYING_LEFT = "identifying_left", "An identifying value left although the policy hides it"
        HIGH_EXPOSURE = "high_exposure", "High exposure with an identifying value"
        UNREAD_LANGUAGE = "unread_language", "A message was in a language that CAMP does not read"
        MANY_REVEALS = "many_reveals", "An unusual number of reveals"
        MANY_SHARES = "many_shares", "An unusual number of shares"
        CRITICAL = "critical", "A session reached CRITICAL"
        BLOCKED_IN_REPLY = "blocked_in_reply", "A reply held a blocked value"
        LAST_CHECK = "last_check", "The last check stopped a request"
        FINDINGS_SPIKE = "findings_spike", "Findings in replies have spiked"

    kind = models.CharField(max_length=20, choices=Kind)
    session = models.ForeignKey(ChatSession, models.PROTECT, null=True, related_name="alerts")
    # The one team that it concerns. Without one, no officer who is limited to teams learns of it.
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", db_index=False)
    # Whose reveals, shares or corrections it is about.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    # The request that raised it as it was recorded, which may yet find no connection.
    request = models.ForeignKey(ProviderRequest, models.SET_NULL, null=True, related_name="+")
    # Types and counts, never values: in words, and for programs.
    detail = models.TextField()
    facts = models.JSONField(default=dict, db_default=models.Value({}, models.JSONField()))
    raised_at = models.DateTimeField(default=timezone.now)
    acknowledged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        indexes = [
            models.Index(fields=["-id"], condition=models.Q(acknowledged_by__isnull=True), name="open_alerts"),
            *(
                models.Index(
                    fields=[by, "-id"], condition=models.Q(acknowledged_by__isnull=True), name=f"open_alerts_by_{by}"
                )
                for by in ("team", "kind")
            ),
            models.Index(fields=["kind", "raised_at"]),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.sessions import ChatSession


class Alert(models.Model):
    class Kind(models.TextChoices):
        CRITICAL = "critical", "A session reached CRITICAL"
        BLOCKED_IN_REPLY = "blocked_in_reply", "A reply held a blocked value"
        LAST_CHECK = "last_check", "The last check stopped a request"
        FINDINGS_SPIKE = "findings_spike", "Findings in replies have spiked"

    kind = models.CharField(max_length=20, choices=Kind)
    session = models.ForeignKey(ChatSession, models.PROTECT, null=True, related_name="alerts")
    # Types and counts, never values.
    detail = models.TextField()
    raised_at = models.DateTimeField(default=timezone.now)
    acknowledged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        indexes = [
            models.Index(fields=["-id"], condition=models.Q(acknowledged_by__isnull=True), name="open_alerts"),
            models.Index(fields=["kind", "raised_at"]),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

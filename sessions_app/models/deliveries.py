import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.alerts import Alert


class Recipient(models.Model):
    """An address to which alerts are mailed."""

    class Timing(models.TextChoices):
        AT_ONCE = "at_once", "At once"
        DIGEST = "digest", "Daily digest"

    address = models.EmailField("e-mail address")
    # The address gets what this user may see. With none it gets every team's alerts.
    officer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    timing = models.CharField(max_length=10, choices=Timing, default=Timing.AT_ONCE)
    digest_hour = models.PositiveSmallIntegerField(default=7)
    # The kinds that it does without, so that a new kind reaches everybody.
    muted_kinds = models.JSONField(default=list)

    class Meta:
        ordering = ["address", "timing"]
        verbose_name_plural = "alert delivery"

    def __str__(self) -> str:
        return self.address

    @property
    def wants_digest(self) -> bool:
        return self.timing == self.Timing.DIGEST

    def next_mail(self, earliest: datetime) -> datetime:
        if not self.wants_digest:
            return earliest
        same_day = earliest.replace(hour=self.digest_hour, minute=0, second=0, microsecond=0)
        return same_day if same_day > earliest else same_day + timedelta(1)


class Delivery(models.Model):
    """One alert on its way to the webhook or to one recipient."""

    class Channel(models.TextChoices):
        WEBHOOK = "webhook"
        MAIL = "mail"

    # Receivers know a repeat by it, so a restored backup must not be able to give it to another alert.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    channel = models.CharField(max_length=10, choices=Channel)
    # None for an admin's test.
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="deliveries")
    recipient = models.ForeignKey(Recipient, models.CASCADE, null=True, related_name="deliveries")
    in_digest = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # The next attempt. During one, when its worker is taken for dead. Null once it has ended.
    due_at = models.DateTimeField(null=True)
    # Of the latest attempt, which alone may record an outcome.
    claim = models.UUIDField(null=True, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    first_tried_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True, db_index=True)
    # Why the latest attempt failed, in CAMP's words: a server's own may quote a secret. Empty once it has arrived.
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["channel", "due_at"], condition=models.Q(due_at__isnull=False), name="due_deliveries"),
            models.Index(fields=["created_at"], condition=~models.Q(error=""), name="failed_deliveries"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.id}"

from django.conf import settings
from django.db import models
from django.utils import timezone


class ApiKey(models.Model):
    """Lets a program use the gateway as its owner. It is revoked and never deleted, since sessions refer to it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="api_keys")
    name = models.CharField(max_length=80)
    # SHA-256 under no key, so that rotation leaves it valid. The secret is too long to guess.
    digest = models.CharField(max_length=64, unique=True)
    last_characters = models.CharField(max_length=4)
    requests_a_minute = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    # To the minute.
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name} (…{self.last_characters})"

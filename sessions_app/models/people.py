from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.sessions import ChatSession


class IndexEntry(models.Model):
    """A keyed hash of one word of a name, an e-mail address, or the end of a phone number."""

    digest = models.CharField(max_length=32, db_index=True)
    session = models.ForeignKey(ChatSession, models.PROTECT, related_name="index_entries")
    value_id = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Value {self.value_id} of {self.session_id}"


class Export(models.Model):
    """Which sessions went into a file, so that an erasure can name the files that it cannot reach."""

    class Kind(models.TextChoices):
        ACCESS_REQUEST = "access_request", "Access request"
        FINE_TUNING = "fine_tuning", "Fine-tuning data set"

    kind = models.CharField(max_length=20, choices=Kind)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    sessions = models.ManyToManyField(ChatSession, related_name="exports")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

import uuid
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.core.encryption import Cipher, unwrap_key


class Job(models.Model):
    """Long work that a page waits for. What was asked and the result are encrypted under a key of its own."""

    class Kind(models.TextChoices):
        WHAT_IF = "what_if", "Replay"
        VERIFY_AUDIT = "verify_audit", "Verification"
        AUDIT_EXPORT = "audit_export", "Audit export"
        EVIDENCE = "evidence", "Evidence report"
        FINE_TUNING = "fine_tuning", "Fine-tuning export"
        ACCESS_REQUEST = "access_request", "Access request"
        ERASURE = "erasure", "Erasure"

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=20, choices=Kind)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # The ids of the teams that the owner oversaw, so that a later limit reaches the result. Null is every team.
    teams = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    wrapped_key = models.BinaryField()
    sealed_request = models.BinaryField()
    sealed_result = models.BinaryField(null=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempt = models.PositiveSmallIntegerField(default=0)
    # When the sweeper should step in. Null once the job is finished.
    lease_until = models.DateTimeField(null=True)
    percent = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.get_kind_display()

    @cached_property
    def cipher(self) -> Cipher:
        return Cipher(unwrap_key(self.wrapped_key, str(self.id)))

    @cached_property
    def request(self) -> Any:
        return self.cipher.open(self.sealed_request, "request")

    @cached_property
    def result(self) -> Any:
        return None if self.sealed_result is None else self.cipher.open(self.sealed_result, "result")

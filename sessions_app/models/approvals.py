import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.core.encryption import Cipher, unwrap_key
from sessions_app.models.sessions import ChatSession
from sessions_app.models.teams import Team


class Approval(models.Model):
    """A request for a second officer's consent to one act. The act may name a person, so it goes when this ends."""

    class Kind(models.TextChoices):
        REVEAL = "reveal", "Reveal"
        CORRECTION = "correction", "Reveal of a correction"
        SEARCH = "search", "Search for a person"
        ACCESS_REQUEST = "access_request", "Access request"
        ERASURE = "erasure", "Erasure"
        HOLD = "hold", "Lifting a hold"
        RETENTION = "retention", "Shorter retention"

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        USED = "used"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"
        EXPIRED = "expired"
        # What it was about was erased, or its approver lost the right to approve it.
        VOID = "void"

    OPEN = (Status.WAITING, Status.APPROVED)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    requester = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # Neither holds a customer's value.
    summary = models.TextField()
    reason = models.TextField(blank=True)
    sessions = models.ManyToManyField(ChatSession, related_name="approvals")
    # What an officer must oversee to see and approve it.
    needs_every_team = models.BooleanField()
    teams = models.ManyToManyField(Team, related_name="+")
    wrapped_key = models.BinaryField()
    sealed_act = models.BinaryField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["status", "expires_at"], name="open_approvals")]
        constraints = [
            models.CheckConstraint(
                condition=~models.Q(decided_by=models.F("requester")), name="nobody_approves_their_own"
            )
        ]

    def __str__(self) -> str:
        return self.id.hex[:8]

    @property
    def _cipher(self) -> Cipher:
        return Cipher(unwrap_key(self.wrapped_key, str(self.id)))

    @property
    def act(self) -> dict[str, Any]:
        return {} if self.sealed_act is None else dict(self._cipher.open(self.sealed_act, "act"))

    @act.setter
    def act(self, act: dict[str, Any]) -> None:
        self.sealed_act = self._cipher.seal(act, "act")

    @property
    def state(self) -> str:
        """The status, without waiting for the sweeper."""
        return self.Status.EXPIRED if self.status in self.OPEN and self.expires_at <= timezone.now() else self.status

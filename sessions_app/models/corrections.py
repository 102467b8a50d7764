from django.db import models
from django.utils import timezone

from sessions_app.models.sessions import ChatSession


class Correction(models.Model):
    """An agent overruled detection. A blocked value gets no row, since its hash may exist only in its session."""

    class Kind(models.TextChoices):
        HIDDEN = "hidden", "Hidden by hand"
        LIFTED = "lifted", "Not personal"

    session = models.ForeignKey(ChatSession, models.PROTECT, related_name="corrections")
    kind = models.CharField(max_length=10, choices=Kind)
    entity_type = models.TextField()
    value_id = models.PositiveIntegerField()
    # A keyed hash, the same in every session.
    digest = models.CharField(max_length=32, db_index=True)
    sealed_text = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Correction {self.pk}"

    @property
    def text(self) -> str:
        return str(self.session.cipher.open(self.sealed_text, f"correction {self.digest}"))

    @text.setter
    def text(self, text: str) -> None:
        self.sealed_text = self.session.cipher.seal(text, f"correction {self.digest}")

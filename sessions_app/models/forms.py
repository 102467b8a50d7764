from django.db import models


class FormNote(models.Model):
    """Something kept briefly about a posted form. It is sealed under a secret that only the browser holds."""

    class Holds(models.TextChoices):
        NO_TEXT = ""
        ANSWER = "answer"
        EDITS = "edits"

    name = models.CharField(primary_key=True, max_length=64)
    # The same for the posts from one page.
    page = models.CharField(max_length=64, blank=True)
    # So that an erasure, which cannot read a note, knows which to take.
    holds = models.CharField(max_length=6, choices=Holds, blank=True, db_default="")
    sealed = models.BinaryField(null=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Form note {self.name[:8]}"

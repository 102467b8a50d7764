from django.db import models

from sessions_app.models.sessions import ChatSession


class Landmark(models.Model):
    """A keyed hash by which a later call of the gateway finds its session. It goes when the session is erased."""

    class Kind(models.TextChoices):
        # The caller's own name for the conversation.
        NAME = "name"
        # A call's system messages, and all its others.
        INSTRUCTIONS = "instructions"
        ASKED = "asked"
        # A call's last message with the reply to it. An opening is that of a call with no known reply.
        OPENING = "opening"
        EXCHANGE = "exchange"
        # A reply that tells a conversation by itself: it is long, or has a restored value.
        REPLY = "reply"

    session = models.ForeignKey(ChatSession, models.PROTECT, related_name="landmarks")
    kind = models.CharField(max_length=12, choices=Kind)
    digest = models.CharField(max_length=32)
    # Of an opening or exchange: a later call has gone on from it.
    is_continued = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["digest", "is_continued", "-id"], name="landmarks_by_digest")]
        constraints = [
            models.UniqueConstraint(fields=["digest"], condition=models.Q(kind="name"), name="one_session_per_name")
        ]

    def __str__(self) -> str:
        return f"A landmark ({self.kind}) of {self.session_id}"

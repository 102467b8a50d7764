"""The record of what left. A request names a range of positions, and each rendering is stored once."""

from typing import NamedTuple

from django.db import models
from django.utils import timezone

from engine import Form, Message, Span
from sessions_app.models.policies import PolicyVersion
from sessions_app.models.sessions import ChatSession, Turn

SYSTEM_POSITION = 0


def message_position(turn_index: int) -> int:
    return 2 * turn_index + 1


def reply_position(turn_index: int) -> int:
    return 2 * turn_index + 2


def turn_at(position: int) -> int:
    return (position - 1) // 2


def clear_key(span: Span) -> str | None:
    """Which value a rendering's span gave away, if any. Blocked values are told apart by type alone."""
    if span.form not in (Form.REAL, Form.REDACTED_LATER):
        return None
    return span.entity_type if span.value_id is None else str(span.value_id)


def values_in_clear(rendered: Message) -> dict[str, str]:
    return {key: span.entity_type for span in rendered.spans if (key := clear_key(span))}


def rendering_place(position: int, since_request: int) -> str:
    return f"rendering {position} {since_request}"


class Rendering(models.Model):
    """What requests held at one position, from `since_request` until a newer rendering. No message means left out."""

    session = models.ForeignKey(ChatSession, models.PROTECT, related_name="renderings", db_index=False)
    position = models.PositiveIntegerField()
    since_request = models.PositiveIntegerField()
    sealed_message = models.BinaryField(null=True)
    # The type of each value that stood here in clear, by `clear_key`. A value that is recognised later is added, and
    # no correction or change of policy takes one out. Null in a row of the first release until the sweep has read it.
    in_clear = models.JSONField(null=True)

    class Meta:
        ordering = ["position", "since_request"]
        constraints = [
            models.UniqueConstraint(fields=["session", "position", "since_request"], name="one_rendering_per_request")
        ]
        indexes = [models.Index(fields=["session"], condition=models.Q(in_clear__isnull=True), name="unread_ledger")]

    def __str__(self) -> str:
        return f"Position {self.position} since request {self.since_request}"

    @property
    def message(self) -> Message | None:
        return self.session.open_message(self.sealed_message, rendering_place(self.position, self.since_request))

    @message.setter
    def message(self, message: Message | None) -> None:
        self.sealed_message = self.session.seal_message(message, rendering_place(self.position, self.since_request))


class Usage(NamedTuple):
    """What a request cost. Its fields are those of the request's row."""

    prompt_tokens: int | None
    completion_tokens: int | None
    first_word_ms: int | None


class ProviderRequest(models.Model):
    """A ledger row. It is committed before the request is made."""

    session = models.ForeignKey(ChatSession, models.PROTECT, related_name="requests", db_index=False)
    number = models.PositiveIntegerField()
    turn = models.ForeignKey(Turn, models.PROTECT, related_name="requests")
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="+")
    provider = models.CharField(max_length=300)
    model = models.CharField(max_length=300)
    sent_at = models.DateTimeField(default=timezone.now)
    # The system prompt, then these positions, both included.
    first_position = models.PositiveIntegerField()
    last_position = models.PositiveIntegerField()
    omitted_turns = models.PositiveIntegerField(default=0)
    # The registry numbers of the values that the agent was sharing at the time.
    shared_values = models.JSONField(default=list, db_default=[])
    # The articles whose passages ended its last message.
    article_ids = models.JSONField(default=list, db_default=[])
    # False only when no connection was made. In any doubt a request counts as sent.
    was_sent = models.BooleanField(default=True, db_default=True)
    # Written when the reply ends. Tokens are as the provider counted them, and null if it did not say.
    prompt_tokens = models.PositiveIntegerField(null=True)
    completion_tokens = models.PositiveIntegerField(null=True)
    # From the start of the request to the provider's first text or tool call.
    first_word_ms = models.PositiveIntegerField(null=True)
    # The code of the provider's error, if the request ended in one.
    failure = models.CharField(max_length=40, blank=True, default="", db_default="")
    # Whether it has been added to the daily usage.
    is_counted = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="one_request_per_number")]
        indexes = [models.Index(fields=["id"], condition=models.Q(is_counted=False), name="uncounted_requests")]

    def __str__(self) -> str:
        return f"Request {self.number} of {self.session_id}"

    def renderings(self) -> dict[int, Rendering]:
        """For each position in this request's range, the rendering that was in force."""
        return {row.position: row for row in self._renderings_so_far()}

    def by_position(self) -> dict[int, Message | None]:
        rows = self._renderings_so_far().values_list("position", "since_request", "sealed_message")
        newest = {position: (sealed, rendering_place(position, since)) for position, since, sealed in rows}
        return {position: self.session.open_message(*row) for position, row in newest.items()}

    def messages(self) -> list[Message]:
        """Exactly what the provider was sent."""
        return list(filter(None, self.by_position().values()))

    def _renderings_so_far(self) -> models.QuerySet[Rendering]:
        in_range = models.Q(position__range=(self.first_position, self.last_position))
        return self.session.renderings.filter(
            in_range | models.Q(position=SYSTEM_POSITION), since_request__lte=self.number
        )

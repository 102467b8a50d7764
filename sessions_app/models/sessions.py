import uuid
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.db import models
from django.utils import timezone

from engine import (
    ALWAYS_BLOCKED,
    Band,
    Conversation,
    Message,
    SessionState,
    entity_type,
    identifies,
    is_identifying,
    language_names,
)
from sessions_app.core.encryption import Cipher, unwrap_key
from sessions_app.models.api_keys import ApiKey
from sessions_app.models.connections import Connection
from sessions_app.models.policies import Policy, PolicyVersion
from sessions_app.models.teams import Team

# Stands in `types_left` for all types that a policy made up, so that the column always fits its indexes.
OWN_TYPE = "*"
# What an officer should see: an identifying value left, or enough else to point at someone.
# SQLite would not match an IN to the queue's index.
NEEDS_REVIEW = models.Q(review="unreviewed", is_test=False) & (
    models.Q(identifying_left__gt=0)
    | models.Q(exposure_band=Band.HIGH.value)
    | models.Q(exposure_band=Band.CRITICAL.value)
)
WORDS_UNLISTED = models.Q(listed_turns__lt=models.F("turn_count"), way_in="chat", erased_at__isnull=True, is_test=False)
_FILTERED = (
    *("band", "review", "owner", "team", "policy", "trigger_turn", "turn_count", "block_count", "way_in"),
    *("exposure_band", "identifying_left", "types_left"),
)


def message_place(index: int) -> str:
    return f"message {index}"


def reply_place(index: int) -> str:
    return f"reply {index}"


class Reply(NamedTuple):
    message: Message
    # By type, the personal data that the model brought in itself.
    findings: dict[str, int]
    # The number of the request that it answered, if that was stored with it.
    request: int | None = None
    # The items of `Turn.restored`.
    restored: Sequence[tuple[int, str]] = ()
    # Of a reply that was set aside. The turn's status tells of its own.
    is_cut_short: bool = False


class ChatSession(models.Model):
    """One conversation. Every `sealed_` field here and in its rows is encrypted under its own key."""

    class Review(models.TextChoices):
        UNREVIEWED = "unreviewed"
        FLAGGED = "flagged"
        CLEARED = "cleared"
        ERASED = "erased"

    class WayIn(models.TextChoices):
        CHAT = "chat"
        GATEWAY = "gateway"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="chat_sessions")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="sessions")
    # The owner's team when the session began.
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="sessions")
    way_in = models.CharField(max_length=10, choices=WayIn, default=WayIn.CHAT, db_default="chat")
    api_key = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="sessions")
    # A connection test has a row here for its ledger's sake. No list or count of sessions includes it.
    is_test = models.BooleanField(default=False, db_default=False)
    tested_provider = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="tests")
    wrapped_key = models.BinaryField()
    sealed_title = models.BinaryField(null=True)
    sealed_state = models.BinaryField(null=True)
    # Counts changes. A page asks for what changed after the revision it has, and a writer checks it for races.
    revision = models.PositiveBigIntegerField(default=0)
    turn_count = models.PositiveIntegerField(default=0)
    # How many of its turns its `WordList` covers.
    listed_turns = models.PositiveIntegerField(default=0, db_default=0)
    request_count = models.PositiveIntegerField(default=0)
    score = models.FloatField(default=0)
    band = models.CharField(max_length=10, default="LOW")
    trigger_turn = models.PositiveIntegerField(null=True)
    block_count = models.PositiveIntegerField(default=0)
    # The type of each value that a provider received in clear. `pipeline/exposure.py` copies it from the ledger.
    sent_in_clear = models.JSONField(default=dict)
    # The next five follow from `sent_in_clear`, and outlast an erasure.
    exposure = models.FloatField(default=0, db_default=0)
    exposure_band = models.CharField(max_length=10, default="LOW", db_default="LOW")
    # As in ",AGE,PERSON,".
    types_left = models.TextField(default="", db_default="")
    # Of the values that point at one person. Blocked ones count once for each type, as in the ledger.
    identifying_left = models.PositiveIntegerField(default=0, db_default=0)
    identifying_stayed = models.PositiveIntegerField(default=0, db_default=0)
    # Those two are a migration's, which could not read the session's values, and the sweep has yet to.
    is_estimated = models.BooleanField(default=False, db_default=False)
    review = models.CharField(max_length=10, choices=Review, default=Review.UNREVIEWED)
    on_hold = models.BooleanField(default=False)
    # Once set, the key and all sealed text are gone, and only counts remain.
    erased_at = models.DateTimeField(null=True)
    is_demo = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["policy", "updated_at"], condition=models.Q(erased_at__isnull=True), name="retained"),
            models.Index(fields=["owner", "archived", "-updated_at"]),
            # One for each of the dashboard's orders. Each holds every filter, so a search reads only the rows it shows.
            *(
                models.Index(
                    fields=list(dict.fromkeys([order, "updated_at", *_FILTERED])),
                    condition=models.Q(is_test=False),
                    name=f"sessions_by_{order}",
                )
                for order in ("updated_at", "exposure", "score", "block_count")
            ),
            models.Index(
                fields=["exposure", "updated_at", "identifying_left", "team", "turn_count"],
                condition=NEEDS_REVIEW,
                name="review_queue",
            ),
            models.Index(fields=["id"], condition=models.Q(is_estimated=True), name="estimated"),
            models.Index(fields=["updated_at"], condition=models.Q(on_hold=True), name="held"),
            models.Index(fields=["updated_at"], condition=WORDS_UNLISTED, name="words_unlisted"),
        ]

    def __str__(self) -> str:
        return f"Session {self.id}"

    @cached_property
    def cipher(self) -> Cipher:
        return Cipher(unwrap_key(self.wrapped_key, str(self.id)))

    @cached_property
    def untallied(self) -> Counter[tuple[str, date, str]]:
        """By metric, day and key, what the change that is under way will add to the tallies."""
        return Counter()

    @property
    def labels_left(self) -> list[str]:
        """Of the types sent in clear, those that identify first."""
        kinds = map(entity_type, set(self.sent_in_clear.values()))
        return [
            kind.label
            for kind in sorted(kinds, key=lambda it: (it.name == "LOCATION" or not is_identifying(it.name), it.label))
        ]

    def seal_message(self, message: Message | None, place: str) -> bytes | None:
        return None if message is None else self.cipher.seal(message.to_dict(), place)

    def open_message(self, sealed: bytes | memoryview | None, place: str) -> Message | None:
        return None if sealed is None else Message.from_dict(self.cipher.open(sealed, place))

    @property
    def triggered(self) -> bool:
        return self.trigger_turn is not None

    @property
    def is_past_retention(self) -> bool:
        days = self.policy.retention_days
        return days is not None and self.updated_at < timezone.now() - timedelta(days)

    @property
    def policy_name(self) -> str:
        return self.policy.name

    @property
    def title_message(self) -> Message | None:
        return self.open_message(self.sealed_title, "title")

    @title_message.setter
    def title_message(self, message: Message | None) -> None:
        self.sealed_title = self.seal_message(message, "title")

    @property
    def title(self) -> str:
        message = self.title_message
        return message.text if message else "New chat"

    def load_conversation(self) -> Conversation:
        """The engine where this session left it, under its policy as that stands now."""
        if self.sealed_state is None:
            return Conversation(self.policy.rules)
        return Conversation(self.policy.rules, SessionState.from_dict(self.cipher.open(self.sealed_state, "state")))

    def keep_state(self, state: SessionState) -> None:
        self.sealed_state = self.cipher.seal(state.to_dict(), "state")
        self.score, self.band, self.trigger_turn = state.score, state.band, state.trigger_turn
        self.count_identifying(state)

    def identifying_keys(self, state: SessionState) -> set[str]:
        """Those of `sent_in_clear` that point at one person."""
        values = state.registry.values
        return {
            key
            for key, kind in self.sent_in_clear.items()
            if (identifies(values[int(key)]) if key.isdigit() and int(key) in values else is_identifying(kind))
        }

    def count_identifying(self, state: SessionState) -> None:
        registry, by_hand = state.registry, set(state.hidden_by_hand.values())
        held = {
            str(number)
            for number, value in registry.values.items()
            if (value.count or number in by_hand) and not value.superseded and identifies(value)
        }
        blocked = state.graph.nodes.keys() & ALWAYS_BLOCKED | {kind for kind, _ in registry.blocked_by}
        left = self.identifying_keys(state)
        self.identifying_left, self.is_estimated = len(left), False
        self.identifying_stayed = len((held | set(filter(is_identifying, blocked))) - left)


class Turn(models.Model):
    """A screened message and the reply to it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        ANSWERING = "answering"
        DONE = "done"
        STOPPED = "stopped"
        FAILED = "failed"
        REFUSED = "refused"

    UNFINISHED = (Status.WAITING, Status.ANSWERING)

    session = models.ForeignKey(ChatSession, models.PROTECT, related_name="turns", db_index=False)
    index = models.PositiveIntegerField()
    client_id = models.UUIDField()
    revision = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="+")

    sealed_message = models.BinaryField()
    decision = models.CharField(max_length=12)
    score = models.FloatField()
    band = models.CharField(max_length=10)
    triggered = models.BooleanField()
    # Before the trigger, a term that the agent or the policy hides is replaced all the same.
    has_hidden_terms = models.BooleanField(default=False)
    # By type: the values that this message held, and those of them that the session had not held before.
    types = models.JSONField(default=dict)
    new_values = models.JSONField(default=dict)
    distinct_values = models.PositiveIntegerField(default=0)
    removed = models.BooleanField(default=False)
    has_files = models.BooleanField(default=False)
    # The codes of the message's languages that the detector does not read. Null if none, or if it was not asked.
    unread_languages = models.JSONField(null=True)
    # How much of a message with files the model had room for. Null if all of it.
    characters_used = models.PositiveIntegerField(null=True)
    # Team knowledge, which goes out with this turn's own request and no later one.
    # From the gateway: the instructions and earlier messages that this call was the first to hold.
    sealed_passages = models.BinaryField(null=True)
    article_ids = models.JSONField(default=list)
    # The teams whose passages the reply may quote: from its own request, or through the earlier replies in it.
    team_ids = models.JSONField(default=list)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # Each claim raises it, so a worker that lost its lease can no longer write.
    attempt = models.PositiveIntegerField(default=0)
    # When the sweeper should step in. Null once the turn is finished.
    lease_until = models.DateTimeField(null=True)
    lapses = models.PositiveSmallIntegerField(default=0)
    stop_requested = models.BooleanField(default=False)

    sealed_reply = models.BinaryField(null=True)
    sealed_restored = models.BinaryField(null=True)
    findings = models.JSONField(default=dict)
    # Set while the reply is from an earlier try than the status: its `is_whole`, `article_ids`, `team_ids`
    # and `request`. Any other reply answers the turn's last request.
    kept_reply = models.JSONField(null=True)
    # What the other tries gave. No request holds these.
    sealed_other_replies = models.BinaryField(null=True)
    error = models.TextField(blank=True)
    # For a gateway's caller: the `finish_reason` and counts, or else the `code` of the failure.
    ending = models.JSONField(null=True)
    # Its requests that were sent.
    request_count = models.PositiveIntegerField(default=0)
    omitted_turns = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["index"]
        constraints = [
            models.UniqueConstraint(fields=["session", "index"], name="one_turn_per_index"),
            models.UniqueConstraint(fields=["session", "client_id"], name="one_turn_per_client_id"),
        ]
        indexes = [
            models.Index(fields=["lease_until"], condition=models.Q(lease_until__isnull=False), name="unfinished_turns")
        ]

    def __str__(self) -> str:
        return f"Turn {self.index} of {self.session_id}"

    @property
    def message(self) -> Message:
        return Message.from_dict(self.session.cipher.open(self.sealed_message, message_place(self.index)))

    @message.setter
    def message(self, message: Message) -> None:
        self.sealed_message = self.session.cipher.seal(message.to_dict(), message_place(self.index))

    @property
    def reply(self) -> Message | None:
        return self.session.open_message(self.sealed_reply, reply_place(self.index))

    @reply.setter
    def reply(self, message: Message | None) -> None:
        self.sealed_reply = self.session.seal_message(message, reply_place(self.index))

    @property
    def other_replies(self) -> list[Reply]:
        sealed = self.sealed_other_replies
        stored = [] if sealed is None else self.session.cipher.open(sealed, f"other replies {self.index}")
        return [Reply(Message.from_dict(message), *about) for message, *about in stored]

    @other_replies.setter
    def other_replies(self, replies: list[Reply]) -> None:
        stored = [(message.to_dict(), *about) for message, *about in replies]
        self.sealed_other_replies = self.session.cipher.seal(stored, f"other replies {self.index}") if stored else None

    @property
    def settled_reply(self) -> Message | None:
        """Not one that is still growing: it may end in half a value, which nothing would hide."""
        return None if self.status in self.UNFINISHED and not self.kept_reply else self.reply

    @property
    def restored(self) -> dict[int, str]:
        """For each value that was put back into the reply, what the model had seen in that request."""
        sealed = self.sealed_restored
        return {} if sealed is None else dict(self.session.cipher.open(sealed, f"restored {self.index}"))

    @restored.setter
    def restored(self, seen: dict[int, str]) -> None:
        self.sealed_restored = self.session.cipher.seal(list(seen.items()), f"restored {self.index}") if seen else None

    @property
    def passages(self) -> Message | None:
        return self.session.open_message(self.sealed_passages, f"passages {self.index}")

    @passages.setter
    def passages(self, message: Message | None) -> None:
        self.sealed_passages = self.session.seal_message(message, f"passages {self.index}")

    @property
    def context(self) -> Message | None:
        """What a gateway's caller sent beside this turn's own message."""
        return self.passages if self.session.way_in == ChatSession.WayIn.GATEWAY else None

    def keep_reply(self) -> None:
        """Call it before another try changes the status, or what the turn draws on."""
        if self.sealed_reply is not None and not self.kept_reply:
            self.kept_reply = {
                "is_whole": self.status == self.Status.DONE,
                "article_ids": self.article_ids,
                "team_ids": self.team_ids,
                "request": self.requests.filter(was_sent=True).values_list("number", flat=True).last(),
            }

    @property
    def unread_language_names(self) -> str:
        return language_names(self.unread_languages or ())

    @property
    def can_retry(self) -> bool:
        return not self.removed and self.status in (self.Status.DONE, self.Status.STOPPED, self.Status.FAILED)

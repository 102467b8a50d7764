import hmac
import json
from collections.abc import Container, Sequence
from typing import Any

from django.db import models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from sessions_app.models.catching_up import CaughtUp, writers_overlap
from sessions_app.models.keys import Key
from sessions_app.models.sessions import ChatSession

SEALED_AT_ONCE = 2000
NO_LINK = "0" * 64


class AuditEvent(models.Model):
    """One link of a keyed hash chain. It holds no customer values, and no foreign key that could take it away."""

    class Action(models.TextChoices):
        SIGNED_IN = "signed_in", "Signed in"
        SIGN_IN_FAILED = "sign_in_failed", "Sign-in failed"
        SIGNED_OUT = "signed_out", "Signed out"
        USER_CREATED = "user_created", "User created"
        USER_CHANGED = "user_changed", "User changed"
        LIMIT_CHANGED = "limit_changed", "Team limit changed"
        POLICY_SAVED = "policy_saved", "Policy saved"
        HIDDEN_TERMS_VIEWED = "hidden_terms_viewed", "Hidden terms viewed"
        PROVIDER_SAVED = "provider_saved", "Provider saved"
        PROVIDER_TESTED = "provider_tested", "Provider tested"
        PROVIDER_DELETED = "provider_deleted", "Provider deleted"
        PRICE_SAVED = "price_saved", "Price saved"
        PRICE_DELETED = "price_deleted", "Price deleted"
        TEAM_SAVED = "team_saved", "Team saved"
        PASSWORD_CHANGED = "password_changed", "Password changed"
        LOCKED_OUT = "locked_out", "Locked out"
        UNLOCKED = "unlocked", "Unlocked"
        PASSWORD_ALLOWED = "password_allowed", "Password sign-in allowed for a while"
        TWO_STEP_SET_UP = "two_step_set_up", "Two-step sign-in set up"
        TWO_STEP_REMOVED = "two_step_removed", "Two-step sign-in turned off or reset"
        RECOVERY_CODES_MADE = "recovery_codes_made", "Recovery codes replaced"
        RECOVERY_CODE_USED = "recovery_code_used", "Recovery code used"
        API_KEY_CREATED = "api_key_created", "API key created"
        API_KEY_REVOKED = "api_key_revoked", "API key revoked"
        API_KEY_REFUSED = "api_key_refused", "API key refused"
        KEYS_ROTATED = "keys_rotated", "Keys rotated"
        BACKUP_RESTORED = "backup_restored", "Backup restored"
        SESSION_STARTED = "session_started", "Session started"
        SESSION_RENAMED = "session_renamed", "Session renamed"
        SESSION_ARCHIVED = "session_archived", "Session archived"
        SESSION_RESTORED = "session_restored", "Session restored"
        MESSAGE_SCREENED = "message_screened", "Message screened"
        MESSAGE_REMOVED = "message_removed", "Message removed"
        REDACTED_LATER = "redacted_later", "Redacted later"
        REQUEST_SENT = "request_sent", "Request recorded for sending"
        REQUEST_NOT_SENT = "request_not_sent", "Request never left: no connection"
        REQUEST_STOPPED = "request_stopped", "Request stopped by the last check"
        REPLY_FINDINGS = "reply_findings", "Personal data in a reply"
        SESSION_VIEWED = "session_viewed", "Session viewed"
        VALUE_REVEALED = "value_revealed", "Value revealed"
        TRANSCRIPT_REVEALED = "transcript_revealed", "Transcript revealed"
        SESSION_FLAGGED = "session_flagged", "Session flagged"
        SESSION_CLEARED = "session_cleared", "Session cleared"
        NOTE_ADDED = "note_added", "Note added"
        PERSON_SEARCHED = "person_searched", "Person searched for"
        VAULT_REVEALED = "vault_revealed", "Vault revealed by a search"
        EXPORTED = "exported", "Exported"
        ERASED = "erased", "Erasure"
        SESSION_ERASED = "session_erased", "Session erased"
        APPROVAL_ASKED = "approval_asked", "Approval asked for"
        APPROVAL_GIVEN = "approval_given", "Approval given"
        APPROVAL_DECLINED = "approval_declined", "Approval declined"
        APPROVAL_WITHDRAWN = "approval_withdrawn", "Approval withdrawn"
        HOLD_PLACED = "hold_placed", "Legal hold placed"
        HOLD_LIFTED = "hold_lifted", "Legal hold lifted"
        CHAIN_VERIFIED = "chain_verified", "Audit trail verified"
        VALUE_HIDDEN = "value_hidden", "Value hidden by hand"
        DETECTION_LIFTED = "detection_lifted", "Detection lifted"
        VALUE_SHARED = "value_shared", "Value shared with the model"
        SHARING_STOPPED = "sharing_stopped", "Value no longer shared"
        PROTECTED_BY_HAND = "protected_by_hand", "Protected by hand"
        ARTICLE_SAVED = "article_saved", "Article saved"
        ARTICLE_DELETED = "article_deleted", "Article deleted"
        PROMPT_SAVED = "prompt_saved", "Prompt saved"
        PROMPT_DELETED = "prompt_deleted", "Prompt deleted"
        ALERT_ACKNOWLEDGED = "alert_acknowledged", "Alert acknowledged"
        RECIPIENT_SAVED = "recipient_saved", "Alert recipient saved"
        RECIPIENT_DELETED = "recipient_deleted", "Alert recipient deleted"
        DELIVERY_TESTED = "delivery_tested", "Alert delivery tested"
        DELIVERIES_RETRIED = "deliveries_retried", "Alert deliveries tried again"

    number = models.PositiveBigIntegerField(primary_key=True)
    at = models.DateTimeField(db_index=True)
    # The username at the time; empty for what CAMP does by itself.
    actor = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=40, choices=Action)
    session_id = models.UUIDField(null=True, db_index=True)
    # A copy of `rightful_team`, to find rows by. Older rows' digests could not cover it, so verifying compares it.
    team_id = models.BigIntegerField(null=True)
    details = models.JSONField(default=dict)
    digest = models.CharField(max_length=64)

    objects = CaughtUp.as_manager()
    # Without the rows of turns that are still queued. It never takes a lock.
    sealed = models.Manager["AuditEvent"]()

    class Meta:
        indexes = [
            models.Index(fields=["action", "number"]),
            models.Index(fields=["actor", "number"]),
            models.Index(fields=["team_id", "number"], condition=models.Q(team_id__isnull=False), name="team_events"),
            models.Index(
                fields=["team_id", "action", "number"], condition=models.Q(team_id__isnull=False), name="team_actions"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.number}: {self.action}"

    @property
    def content(self) -> list[Any]:
        return [self.at.isoformat(), self.actor, self.action, str(self.session_id or ""), self.details]

    def rightful_team(self, of_session: int | None) -> int | None:
        """Its session's team, or that of all a receipt's sessions."""
        return self.details.get("team_id") if self.action == self.Action.ERASED else of_session

    def digest_after(self, previous_digest: str, key: bytes) -> str:
        return _keyed_digest([previous_digest, self.number, *self.content], key)

    def digest_while_queued(self, key: bytes) -> str:
        return _keyed_digest(["queued", *self.content], key)

    @classmethod
    def catch_up(cls) -> None:
        if writers_overlap() and QueuedEvent.objects.exists():
            cls.seal()

    @classmethod
    def seal(cls, *then: "AuditEvent") -> None:
        """Move the queue to the end of the chain, and `then` after it. Until the commit, only other sealers wait."""
        with transaction.atomic(savepoint=False):
            key = lock_chain().unwrap()
            while writers_overlap() and (batch := list(QueuedEvent.objects.order_by("at", "pk")[:SEALED_AT_ONCE])):
                events = [queued.as_event() for queued in batch]
                _append(events, key, _not_genuine(events, key))
                QueuedEvent.objects.filter(pk__in=[queued.pk for queued in batch]).delete()
                if len(batch) < SEALED_AT_ONCE:
                    break
            if then:
                _append(then, key)


class QueuedEvent(models.Model):
    """A turn's audit row, from its commit until it is sealed into the chain and gets its number."""

    at = models.DateTimeField(db_index=True)
    actor = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=40)
    session_id = models.UUIDField(null=True)
    details = models.JSONField()
    digest = models.CharField(max_length=64)

    COPIED = ("at", "actor", "action", "session_id", "details", "digest")

    def __str__(self) -> str:
        return f"Queued: {self.action}"

    def as_event(self) -> AuditEvent:
        return AuditEvent(**{name: getattr(self, name) for name in self.COPIED})


def _keyed_digest(content: list[Any], key: bytes) -> str:
    return hmac.new(key, json.dumps(content, sort_keys=True).encode(), "sha256").hexdigest()


@receiver(connection_created)
def _teach_sqlite_to_link(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """So that one statement can read the chain's end and add to it."""

    def link(previous_digest: str, number: int, content: str) -> str:
        return _keyed_digest([previous_digest, number, *json.loads(content)], Key.secret(Key.Purpose.AUDIT))

    if connection.vendor == "sqlite":
        connection.connection.create_function("camp_audit_link", 3, link)


def lock_chain() -> Key:
    """Make others who would extend the chain wait until this transaction commits."""
    return Key.objects.select_for_update().get(purpose=Key.Purpose.AUDIT)


def _not_genuine(queued: list[AuditEvent], key: bytes) -> set[int]:
    """The places of rows that were altered, forged, or copied from one that is queued or already sealed."""
    earlier = AuditEvent.sealed.filter(at__in=[event.at for event in queued])
    seen, places = {event.digest_while_queued(key) for event in earlier}, set()
    for place, event in enumerate(queued):
        if event.digest in seen or event.digest != event.digest_while_queued(key):
            places.add(place)
        seen.add(event.digest)
    return places


def _append(events: Sequence[AuditEvent], key: bytes, not_genuine: Container[int] = ()) -> None:
    """A row that is not genuine gets no valid link, so every verification from now on names it."""
    number, digest = AuditEvent.sealed.values_list("number", "digest").last() or (0, "")
    sessions = ChatSession.objects.filter(pk__in={event.session_id for event in events})
    teams = {str(session): team for session, team in sessions.values_list("pk", "team")}
    for place, event in enumerate(events):
        event.number = number + place + 1
        if place in not_genuine:
            digest = event.digest = NO_LINK
        else:
            event.team_id = event.rightful_team(teams.get(str(event.session_id)))
            digest = event.digest = event.digest_after(digest, key)
    AuditEvent.sealed.bulk_create(events)

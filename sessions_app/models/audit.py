import hmac
import json

from django.db import models


class AuditEvent(models.Model):
    """One link of a keyed hash chain. It holds no customer values, and no foreign key that could take it away."""

    class Action(models.TextChoices):
        SIGNED_IN = "signed_in"
        SIGN_IN_FAILED = "sign_in_failed", "Sign-in failed"
        SIGNED_OUT = "signed_out"
        USER_CREATED = "user_created"
        USER_CHANGED = "user_changed"
        POLICY_SAVED = "policy_saved"
        SESSION_STARTED = "session_started"
        SESSION_RENAMED = "session_renamed"
        SESSION_ARCHIVED = "session_archived"
        SESSION_RESTORED = "session_restored"
        MESSAGE_SCREENED = "message_screened"
        MESSAGE_REMOVED = "message_removed"
        REDACTED_LATER = "redacted_later"
        REQUEST_SENT = "request_sent"
        REQUEST_STOPPED = "request_stopped", "Request stopped by the last check"
        REPLY_FINDINGS = "reply_findings", "Personal data in a reply"
        SESSION_VIEWED = "session_viewed"
        VALUE_REVEALED = "value_revealed"
        TRANSCRIPT_REVEALED = "transcript_revealed"
        SESSION_FLAGGED = "session_flagged"
        SESSION_CLEARED = "session_cleared"
        NOTE_ADDED = "note_added"
        ALERT_ACKNOWLEDGED = "alert_acknowledged"

    number = models.PositiveBigIntegerField(primary_key=True)
    at = models.DateTimeField(db_index=True)
    # The username at the time; empty for what CAMP does by itself.
    actor = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=40, choices=Action)
    session_id = models.UUIDField(null=True, db_index=True)
    details = models.JSONField(default=dict)
    digest = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["action", "number"]), models.Index(fields=["actor", "number"])]

    def __str__(self) -> str:
        return f"{self.number}: {self.action}"

    def digest_after(self, previous_digest: str, key: bytes) -> str:
        session = str(self.session_id or "")
        content = [previous_digest, self.number, self.at.isoformat(), self.actor, self.action, session, self.details]
        return hmac.new(key, json.dumps(content, sort_keys=True).encode(), "sha256").hexdigest()

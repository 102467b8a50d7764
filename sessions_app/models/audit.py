import hmac
import json

from django.db import models


class AuditEvent(models.Model):
    """One link of a keyed hash chain. It holds no customer values, and no foreign key that could take it away."""

    class Action(models.TextChoices):
        SIGNED_IN = "signed_in", "Signed in"
        SIGN_IN_FAILED = "sign_in_failed", "Sign-in failed"
        SIGNED_OUT = "signed_out", "Signed out"
        USER_CREATED = "user_created", "User created"
        USER_CHANGED = "user_changed", "User changed"
        POLICY_SAVED = "policy_saved", "Policy saved"
        HIDDEN_TERMS_VIEWED = "hidden_terms_viewed", "Hidden terms viewed"
        PROVIDER_SAVED = "provider_saved", "Provider saved"
        PROVIDER_TESTED = "provider_tested", "Provider tested"
        PROVIDER_DELETED = "provider_deleted", "Provider deleted"
        TEAM_SAVED = "team_saved", "Team saved"
        PASSWORD_CHANGED = "password_changed", "Password changed"
        LOCKED_OUT = "locked_out", "Locked out"
        UNLOCKED = "unlocked", "Unlocked"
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
        ALERT_ACKNOWLEDGED = "alert_acknowledged", "Alert acknowledged"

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

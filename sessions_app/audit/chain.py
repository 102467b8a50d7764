"""Verifying the audit chain, and checkpoints of it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from django.db.models import Max, OuterRef, QuerySet, Subquery

from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession, Key

BATCH = 2000
LARGEST_CHECKPOINT = 4096


@dataclass(frozen=True)
class Checkpoint:
    """Where the chain once ended. Kept outside the database, it shows whether rows were cut off since."""

    rows: int
    last_digest: str

    def to_json(self) -> str:
        return json.dumps({"camp_audit_checkpoint": 1, "rows": self.rows, "last_digest": self.last_digest}) + "\n"

    @classmethod
    def from_json(cls, content: bytes) -> "Checkpoint":
        try:
            saved = json.loads(content) if len(content) <= LARGEST_CHECKPOINT else None
        except (ValueError, RecursionError):
            saved = None
        match saved:
            case {"camp_audit_checkpoint": 1, "rows": int(rows), "last_digest": str(digest)}:
                if rows > 0 and re.fullmatch("[0-9a-fA-F]{64}", digest):
                    return cls(rows, digest.lower())
        raise Refused("That is not a checkpoint of the audit trail. Choose a file that CAMP saved as one.")


@dataclass(frozen=True)
class Verification:
    """`rows` and `last_digest` describe the part of the chain before the first fault."""

    rows: int
    last_digest: str
    is_intact: bool
    in_words: str

    def checkpoint(self) -> Checkpoint:
        if not self.is_intact or not self.rows:
            raise Refused(f"No checkpoint was made. {self.in_words}")
        return Checkpoint(self.rows, self.last_digest)


def verify_chain(
    progress: Callable[[int, int], None] | None = None, checkpoint: Checkpoint | None = None
) -> Verification:
    """Check every row that exists now. It seals the queue, and then reads without a lock, so writers carry on."""
    key = _audit_key()
    AuditEvent.catch_up()
    last = AuditEvent.sealed.aggregate(last=Max("number"))["last"] or 0
    rows, digest = 0, ""

    def stream(after: int) -> Iterator[AuditEvent]:
        team = Subquery(ChatSession.objects.filter(pk=OuterRef("session_id")).values("team"))
        for event in in_order(AuditEvent.sealed.filter(number__lte=last).annotate(session_team=team), after):
            if progress:
                progress(event.number, last)
            yield event

    def fault(words: str) -> Verification:
        return Verification(rows, digest, False, words)

    for event in stream(after=-1):
        if event.number != rows + 1 or not _follows(event, digest, key):
            return fault(_name_fault(event.number, rows + 1, digest, key, stream(after=rows)))
        if checkpoint and event.number == checkpoint.rows and event.digest != checkpoint.last_digest:
            return fault(
                f"Row {event.number} is not the one in the checkpoint. The trail was cut off at or before it "
                "and has grown again, or the checkpoint is from another installation."
            )
        rows, digest = event.number, event.digest
    if checkpoint and rows < checkpoint.rows:
        return fault(f"Row {rows + 1} is missing: the trail was cut off. The checkpoint ends at row {checkpoint.rows}.")
    words = f"The audit trail is intact up to its last row, {rows}." if rows else "The audit trail is empty."
    if checkpoint:
        words += f" It matches the checkpoint at row {checkpoint.rows}."
    return Verification(rows, digest, True, words)


def in_order(events: QuerySet[AuditEvent], after: int = -1) -> Iterator[AuditEvent]:
    """Oldest first, in batches. No cursor stays open, because SQLite may refuse a write beside one."""
    size = BATCH
    while True:
        rest = events.filter(number__gt=after).order_by("number")
        try:
            batch = list(rest[:size])
        except ValueError:
            # SQLite stores a time or an id that is none. Close in on that row, and give its number alone.
            if size > 1:
                size //= 2
                continue
            batch, size = [AuditEvent(number=rest.values_list("number", flat=True)[0])], BATCH
        if not batch:
            return
        after = batch[-1].number
        yield from batch


def _audit_key() -> bytes:
    try:
        return Key.objects.get(purpose=Key.Purpose.AUDIT).unwrap()
    except Key.DoesNotExist:
        raise Refused("The audit trail's key is missing from the database, so no row can be verified.") from None
    except InvalidTag:
        raise Refused("The master key does not open the audit trail's key, so no row can be verified.") from None


def _follows(event: AuditEvent, previous_digest: str, key: bytes) -> bool:
    is_linked = bool(event.at) and event.digest == event.digest_after(previous_digest, key)
    return is_linked and event.team_id == event.rightful_team(vars(event)["session_team"])


def _name_fault(found: int, expected: int, previous_digest: str, key: bytes, rest: Iterator[AuditEvent]) -> str:
    if found < expected:
        return f"Row {found} was inserted: the trail starts at row 1."
    for event in rest:
        now_at, event.number = event.number, expected
        if _follows(event, previous_digest, key):
            return f"Row {expected} was reordered: it now stands at row {now_at}."
    return f"Row {expected} was altered." if found == expected else f"Row {expected} is missing."

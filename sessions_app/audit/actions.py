"""Verifying and exporting the audit trail. Both leave a row in it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import date
from itertools import chain
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from sessions_app import audit
from sessions_app.audit.chain import Checkpoint, Verification, in_order, verify_chain
from sessions_app.audit.selectors import audit_trail, with_way_in
from sessions_app.core.errors import Refused
from sessions_app.core.jobs import Progress, file_result, start_job
from sessions_app.core.spreadsheets import to_csv
from sessions_app.models import AuditEvent, Job

# A job's file is held in memory.
MOST_EXPORTED_ROWS = 250_000
COLUMNS = ("number", "at", "actor", "action", "session_id", "details", "digest", "way_in")
CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}


def verify(user: User | None, checkpoint: Checkpoint | None, progress: Progress | None = None) -> Verification:
    found = verify_chain(progress, checkpoint)
    against: dict[str, Any] = {"checkpoint": checkpoint.rows} if checkpoint else {}
    audit.record(audit.Action.CHAIN_VERIFIED, user, intact=found.is_intact, rows=found.rows, **against)
    return found


def start_verification(user: User, checkpoint: Checkpoint | None, *, save_checkpoint: bool) -> Job:
    return start_job(
        user, Job.Kind.VERIFY_AUDIT, {"against": checkpoint and asdict(checkpoint), "save": save_checkpoint}
    )


def run_verification(job: Job, progress: Progress) -> dict[str, Any]:
    against = job.request["against"]
    found = verify(job.owner, Checkpoint(**against) if against else None, progress)
    result = {"message": found.in_words, "is_fault": not found.is_intact}
    if job.request["save"]:
        result |= file_result(f"audit-checkpoint-{found.rows}.json", "application/json", found.checkpoint().to_json())
    return result


def start_export(user: User, filters: dict[str, Any], file_format: str) -> Job:
    if file_format not in CONTENT_TYPES:
        raise Refused("Choose CSV or JSON Lines.")
    if audit_trail(user, filters)[MOST_EXPORTED_ROWS:].exists():
        raise Refused(f"An export holds at most {MOST_EXPORTED_ROWS:,} rows. Choose a shorter period.")
    asked = {name: str(value) for name, value in filters.items() if value and name != "page"}
    return start_job(user, Job.Kind.AUDIT_EXPORT, {"filters": asked, "format": file_format})


def run_export(job: Job, progress: Progress) -> dict[str, Any]:
    asked, file_format = job.request["filters"], job.request["format"]
    days = {name: date.fromisoformat(asked[name]) for name in ("start", "end") if name in asked}
    events = audit_trail(job.owner, asked | days)
    events = events.filter(number__lte=events.values_list("number", flat=True).first() or 0)
    total = events.count()

    def rows() -> Iterator[dict[str, Any]]:
        for done, event in enumerate(in_order(with_way_in(events))):
            progress(done, total)
            yield _plain(event)

    text = _as_csv(rows()) if file_format == "csv" else "".join(json.dumps(row) + "\n" for row in rows())
    # The user filter is typed text, which could be a customer's name.
    recorded = asked | {"actor": "one user"} if "actor" in asked else asked
    audit.record(audit.Action.EXPORTED, job.owner, export="Audit trail", rows=total, filters=recorded)
    name = f"audit-trail-{timezone.localdate()}.{file_format}"
    return {"message": f"Rows exported: {total}.", **file_result(name, CONTENT_TYPES[file_format], text)}


def _plain(event: AuditEvent) -> dict[str, Any]:
    row = {column: vars(event).get(column) for column in COLUMNS}
    return row | {"at": event.at and event.at.isoformat(), "session_id": event.session_id and str(event.session_id)}


def _as_csv(rows: Iterable[dict[str, Any]]) -> str:
    cells = ((row | {"details": json.dumps(row["details"], ensure_ascii=False)}).values() for row in rows)
    return to_csv(chain([COLUMNS], cells))

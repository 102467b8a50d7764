"""Chosen sessions as chat JSON Lines, with stand-ins in every turn."""

import json
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from engine import Conversation, Treatment
from sessions_app.core import events, jobs
from sessions_app.core.errors import Refused
from sessions_app.core.reasons import masked
from sessions_app.exports.fine_tuning.selectors import exportable, pseudonymised_messages
from sessions_app.exports.fine_tuning.vault_check import shows_a_value
from sessions_app.models import ChatSession, Export, Job
from sessions_app.privacy.export_log import record_export

# The file is built in memory and kept in one row.
MOST_SESSIONS = 5000
MOST_MEGABYTES = 50


def start_export(user: User, chosen: QuerySet[ChatSession], reason: str) -> Job:
    ids = [str(pk) for pk in exportable(user, chosen).values_list("pk", flat=True)[: MOST_SESSIONS + 1]]
    if not ids:
        raise Refused("Choose at least one session that has a finished reply.")
    if len(ids) > MOST_SESSIONS:
        raise Refused(f"A data set holds up to {MOST_SESSIONS:,} sessions. Narrow the filters.")
    return jobs.start_job(user, Job.Kind.FINE_TUNING, {"sessions": ids, "reason": masked(reason)})


def write_data_set(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    request, sessions = job.request, exportable(job.owner, ChatSession.objects.select_related("policy"))
    lines: dict[UUID, str] = {}
    failed: list[UUID] = []
    size = 0
    for done, session_id in enumerate(request["sessions"]):
        progress(done, len(request["sessions"]))
        if not (session := sessions.filter(pk=session_id).first()):
            continue
        messages = _checked_messages(session)
        if messages is None:
            failed.append(session.id)
        elif messages:
            lines[session.id] = json.dumps({"messages": messages}) + "\n"
            size += len(lines[session.id])
        if size > MOST_MEGABYTES * 1_000_000:
            raise Refused(f"A data set holds up to {MOST_MEGABYTES} MB. Choose fewer sessions.")

    left_out = _left_out(failed, skipped=len(request["sessions"]) - len(lines) - len(failed))
    if not lines:
        return {"message": f"No data set was made.{left_out}", "is_fault": True}
    export = record_export(job.owner, Export.Kind.FINE_TUNING, list(lines), request["reason"])
    events.refresh_dashboard(*set(export.sessions.values_list("team", flat=True)))
    file = jobs.file_result(f"camp-fine-tuning-{export.pk}.jsonl", "application/jsonl", "".join(lines.values()))
    return {**file, "message": f"{export} holds {_sessions(len(lines))}.{left_out}", "is_fault": bool(failed)}


def _checked_messages(session: ChatSession) -> list[dict[str, Any]] | None:
    """None if the check fails. A hint can name a kept value, such as a town's state, so hints may have to go."""
    as_sent = session.load_conversation()
    rules = as_sent.policy
    bare = {name: Treatment.PLACEHOLDER for name, how in rules.treatments.items() if how is Treatment.GENERALISE}
    without_hints = (
        [Conversation(replace(rules, treatments={**rules.treatments, **bare}), as_sent.state)] if bare else []
    )
    for conversation in (as_sent, *without_hints):
        messages = pseudonymised_messages(session, conversation)
        if not shows_a_value(conversation, (message.text for message in messages)):
            return [message.as_chat() for message in messages]
    return None


def _left_out(failed: list[UUID], skipped: int) -> str:
    words = ""
    if failed:
        names = ", ".join(session_id.hex[:8] for session_id in failed)
        words += f" Left out, because the check found what may be a real value: {names}."
    if skipped:
        words += f" Skipped {_sessions(skipped)}: erased, or without a finished reply."
    return words


def _sessions(count: int) -> str:
    return f"{count:,} session{pluralize(count)}"

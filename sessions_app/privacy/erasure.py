"""Destroying sessions' text and keys, on request or by age. Counts and the audit chain stay."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from engine.text import key_of
from sessions_app import audit
from sessions_app.core import events, reasons
from sessions_app.core.access import overseen_sessions
from sessions_app.core.database import empty_the_write_ahead_log
from sessions_app.core.errors import Refused
from sessions_app.core.jobs import Progress
from sessions_app.models import AuditEvent, ChatSession, Correction, IndexEntry, Job, Policy, Rendering, Turn
from sessions_app.pipeline import changes
from sessions_app.pipeline.identities import Identity
from sessions_app.privacy.holdings import Chosen, beyond_reach, chosen_sessions, values_of
from sessions_app.privacy.selectors import articles_holding, names_in

BATCH = 200
HOLDING_TEXT = (Job.Kind.ACCESS_REQUEST, Job.Kind.FINE_TUNING, Job.Kind.WHAT_IF)


def erase_as_job(job: Job, progress: Progress) -> dict[str, Any]:
    asked = job.request
    if asked is None:
        raise Refused("The erasure was interrupted. Search again, and look for its receipt in the audit trail.")
    sessions = chosen_sessions(overseen_sessions(job.owner), asked["chosen"])
    progress(1, 2)
    # The request names the person, so it must be gone before the write-ahead log is emptied.
    Job.objects.filter(pk=job.pk).update(sealed_request=job.cipher.seal(None, "request"))
    receipt = erase_person(job.owner, sessions, asked["chosen"], asked["query"], asked["reason"])
    return {"next": reverse("receipt", args=[receipt.number])}


def erase_person(
    actor: User | None, sessions: Sequence[ChatSession], chosen: Chosen, query: str, reason: str
) -> AuditEvent:
    """All or nothing. Returns the receipt, which is a row of the audit trail."""
    values = {query, *values_of(sessions, chosen)}
    reason = reasons.masked(reason, about=[*values, *names_in(sessions)])
    listed = {policy.pk: listed_terms(policy, values) for policy in Policy.objects.all()}
    articles = [article.pk for article in articles_holding(query, values)]
    with transaction.atomic():
        policies = list(Policy.objects.select_for_update(no_key=True).order_by("pk"))
        locked = _lock([session.id for session in sessions])
        erasable = [session for session in locked if not session.on_hold]
        if locked and not erasable:
            raise Refused("Every one of these sessions is on legal hold, so nothing was erased.")
        terms = sum(_remove_terms(actor, policy, listed.get(policy.pk, set())) for policy in policies)
        details = {"cause": "request", "reason": reason, "held": len(locked) - len(erasable), "terms": terms}
        receipt = _erase(actor, erasable, details | {"articles": articles})
    empty_the_write_ahead_log()
    return receipt


def apply_retention() -> None:
    for policy in Policy.objects.exclude(retention_days=None):
        cutoff = timezone.now() - timedelta(policy.retention_days or 0)
        due = policy.sessions.filter(updated_at__lt=cutoff, erased_at=None, on_hold=False, is_test=False)
        while ids := list(due.values_list("pk", flat=True)[:BATCH]):
            with transaction.atomic():
                # A message or a hold may have come since they were listed.
                if still_due := [one for one in _lock(ids) if one.updated_at < cutoff and not one.on_hold]:
                    _erase(None, still_due, {"cause": "retention", "reason": f"{policy}: {policy.retention_days} days"})
            empty_the_write_ahead_log()


def listed_terms(policy: Policy, values: Collection[str]) -> set[str]:
    """The terms, in either list and any version, that are one of these values in any format."""
    terms = {
        *policy.hidden_terms,
        *(term for version in policy.versions.all() for term in version.rules["never_hidden"]),
    }
    keys = set(map(key_of, values))
    exact = [found for value in values if (found := next(Identity.within(value), None))]

    def names_them(term: str) -> bool:
        own = next(Identity.within(term), None)
        return key_of(term) in keys or own in exact or any(one.kind == "phone" and one.matches(term) for one in exact)

    return set(filter(names_them, terms))


def _lock(ids: Collection[UUID]) -> list[ChatSession]:
    return list(ChatSession.objects.select_for_update(no_key=True).filter(pk__in=ids, erased_at=None).order_by("pk"))


def _erase(actor: User | None, sessions: list[ChatSession], details: dict[str, Any]) -> AuditEvent:
    turns = Turn.objects.filter(session__in=sessions)
    turns.filter(status__in=Turn.UNFINISHED).update(status=Turn.Status.STOPPED, lease_until=None)
    counts = {
        "sessions": len(sessions),
        "turns": turns.update(
            sealed_message=b"", sealed_reply=None, sealed_other_replies=None, sealed_restored=None, sealed_passages=None
        ),
    }
    Rendering.objects.filter(session__in=sessions).delete()
    IndexEntry.objects.filter(session__in=sessions).delete()
    Correction.objects.filter(session__in=sessions).delete()
    ChatSession.objects.filter(pk__in=[session.id for session in sessions]).update(
        wrapped_key=b"",
        sealed_title=None,
        sealed_state=None,
        erased_at=timezone.now(),
        review=ChatSession.Review.ERASED,
        revision=F("revision") + 1,
    )
    outside = beyond_reach(sessions)
    if details["cause"] == "request" or outside["exports"]:
        # A file that is waiting to be downloaded may hold their text.
        Job.objects.filter(kind__in=HOLDING_TEXT).delete()
    receipt = audit.record(audit.Action.ERASED, actor, None, **details, **counts, **outside)
    for session in sessions:
        audit.record(audit.Action.SESSION_ERASED, actor, session.id, receipt=receipt.number)
        changes.tell_pages(session.id, session.revision + 1)
    events.refresh_dashboard()
    return receipt


def _remove_terms(actor: User | None, policy: Policy, removed: set[str]) -> int:
    """This is the one thing that changes an old version: its list of terms never hidden is stored in clear."""
    for version in policy.versions.all() if removed else ():
        version.rules["never_hidden"] = [term for term in version.rules["never_hidden"] if term not in removed]
        version.save(update_fields=["rules"])
    if removed:
        policy.hidden_terms = [term for term in policy.hidden_terms if term not in removed]
        policy.save(update_fields=["sealed_hidden_terms"])
        # A new version, so that a form which is still open cannot save the terms again unnoticed.
        last = policy.current
        policy.versions.create(
            number=last.number + 1, rules=last.rules, setup=last.setup, author=actor, remark="An erasure removed terms"
        )
    return len(removed)

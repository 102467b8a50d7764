"""Destroying sessions' text and keys, on request or by age. Counts and the audit chain stay."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from sessions_app import audit
from sessions_app.approvals import actions as approvals
from sessions_app.approvals.selectors import visible_to
from sessions_app.core import events, form_notes, reasons
from sessions_app.core.access import limit_in_words, overseen_sessions, overseen_teams
from sessions_app.core.database import empty_the_write_ahead_log
from sessions_app.core.errors import Refused
from sessions_app.core.jobs import Progress
from sessions_app.models import (
    Approval,
    AuditEvent,
    ChatSession,
    Correction,
    IndexEntry,
    Job,
    Landmark,
    Policy,
    Rendering,
    Turn,
    WordList,
)
from sessions_app.pipeline import changes, nudges
from sessions_app.policies.selectors import past_retention
from sessions_app.privacy.details import Person
from sessions_app.privacy.holdings import Chosen, beyond_reach, chosen_sessions
from sessions_app.privacy.policy_traces import Clearing, relied_on, summary_of
from sessions_app.privacy.prompt_traces import PromptClearing
from sessions_app.privacy.selectors import articles_holding, names_in, policies_to_clear

BATCH = 200
READ_FOR_A_PREVIEW = 2000
HOLDING_TEXT = (Job.Kind.ACCESS_REQUEST, Job.Kind.FINE_TUNING, Job.Kind.WHAT_IF)


def _no_progress(done: int, total: int) -> None:
    pass


def erase_as_job(job: Job, progress: Progress) -> dict[str, Any]:
    asked = job.request
    if asked is None:
        raise Refused("The erasure was interrupted. Search again, and look for its receipt in the audit trail.")
    sessions = chosen_sessions(overseen_sessions(job.owner), asked["chosen"])
    if any(str(session.id) in asked.get("held", ()) and not session.on_hold for session in sessions):
        raise Refused("A legal hold was lifted after the approval, so nothing was erased. Ask again.")
    progress(1, 2)
    # The request names the person, so it must be gone before the write-ahead log is emptied.
    Job.objects.filter(pk=job.pk).update(sealed_request=job.cipher.seal(None, "request"))
    approval = asked.get("approval", {})
    receipt = erase_person(job.owner, sessions, asked["chosen"], asked["query"], asked["reason"], progress, **approval)
    return {"next": reverse("receipt", args=[receipt.number])}


def preview_erasure(
    sessions: Sequence[ChatSession], chosen: Chosen, query: str, actor: User | None = None
) -> dict[str, Any]:
    """It reads only the newest of the other sessions, so the erasure itself may keep more terms."""
    person, erasable = Person.of(sessions, chosen, query), [session for session in sessions if not session.on_hold]
    ids, teams = [session.id for session in erasable], overseen_teams(actor) if actor else None
    clearings = [
        Clearing(policy, person, relied_on(policy, person, ids, _no_progress, READ_FOR_A_PREVIEW))
        for policy in policies_to_clear(teams)
    ]
    articles = [article.pk for article in articles_holding(query, person.own.values, teams)]
    counts = {"sessions": len(erasable), "unsaved_forms": form_notes.waiting_edits().count()}
    counts |= _counted(_requests_about(ids, person), actor)
    counts |= PromptClearing(query, person, teams).summary()
    return {**counts, **_limit(actor), "articles": articles, **summary_of(clearings), **beyond_reach(erasable)}


def erase_person(
    actor: User | None,
    sessions: Sequence[ChatSession],
    chosen: Chosen,
    query: str,
    reason: str,
    progress: Progress = _no_progress,
    **approval: str,
) -> AuditEvent:
    """All or nothing. Returns the receipt, which is a row of the audit trail."""
    person, ids = Person.of(sessions, chosen, query), [session.id for session in sessions]
    reason = reasons.masked(reason, about=[*person.likely.values, *names_in(sessions)])
    unheld = set(ChatSession.objects.filter(pk__in=ids, on_hold=False).values_list("pk", flat=True))
    teams = overseen_teams(actor) if actor else None
    kept = {policy.pk: relied_on(policy, person, unheld, progress) for policy in policies_to_clear(teams)}
    articles = [article.pk for article in articles_holding(query, person.own.values, teams)]
    prompts = PromptClearing(query, person, teams)
    with transaction.atomic():
        policies = list(policies_to_clear(teams).select_for_update(no_key=True).order_by("pk"))
        locked = _lock(ids)
        erasable = not_held(locked)
        if any(session.on_hold and session.id in unheld for session in locked):
            raise Refused("One of these sessions has just been put on legal hold, so nothing was erased. Try again.")
        clearings = [Clearing(policy, person, kept.get(policy.pk, set())) for policy in policies]
        details = {"cause": "request", "reason": reason, "held": len(locked) - len(erasable), **summary_of(clearings)}
        requests = _requests_about([session.id for session in erasable], person)
        details |= {**_limit(actor), **_counted(requests, actor), **prompts.carry_out(), **approval}
        approvals.end(requests, Approval.Status.VOID)
        for clearing in clearings:
            clearing.carry_out(actor)
        receipt = _erase(actor, erasable, details | {"articles": articles, "unsaved_forms": form_notes.erase_edits()})
    empty_the_write_ahead_log()
    return receipt


def not_held(sessions: Sequence[ChatSession]) -> list[ChatSession]:
    """Refuses if the holds leave none of them to erase."""
    erasable = [session for session in sessions if not session.on_hold]
    if sessions and not erasable:
        raise Refused("Every one of these sessions is on legal hold, so nothing was erased.")
    return erasable


def apply_retention() -> None:
    for policy in Policy.objects.exclude(retention_days=None):
        due = past_retention(policy, policy.retention_days or 0).filter(on_hold=False)
        while first := list(due.values_list("team", flat=True)[:1]):
            # One team at a time, so that its officers can be shown the receipt.
            ids = list(due.filter(team=first[0]).values_list("pk", flat=True)[:BATCH])
            with transaction.atomic():
                # A message or a hold may have come since they were listed.
                if still_due := list(due.filter(pk__in=[session.id for session in _lock(ids)])):
                    approvals.end(_requests_about([session.id for session in still_due]), Approval.Status.VOID)
                    _erase(None, still_due, {"cause": "retention", "reason": f"{policy}: {policy.retention_days} days"})
            empty_the_write_ahead_log()


def _limit(actor: User | None) -> dict[str, str]:
    return {"limited_to": words} if actor and (words := limit_in_words(actor)) else {}


def _requests_about(ids: Collection[UUID], person: Person | None = None) -> QuerySet[Approval]:
    """The open requests for approval that name one of these sessions, or the person."""
    requests = Approval.objects.filter(status__in=Approval.OPEN)
    naming = [one.pk for one in requests if (query := one.act.get("query")) and person and person.own.include(query)]
    return requests.filter(Q(pk__in=naming) | Q(pk__in=requests.filter(sessions__in=ids).values("pk")))


def _counted(requests: QuerySet[Approval], actor: User | None) -> dict[str, int]:
    count = (requests & visible_to(actor) if actor else requests).count()
    return {"open_requests": count} if count else {}


def _lock(ids: Collection[UUID]) -> list[ChatSession]:
    return list(ChatSession.objects.select_for_update(no_key=True).filter(pk__in=ids, erased_at=None).order_by("pk"))


def _erase(actor: User | None, sessions: list[ChatSession], details: dict[str, Any]) -> AuditEvent:
    turns = Turn.objects.filter(session__in=sessions)
    for session_id in turns.filter(status=Turn.Status.ANSWERING).values_list("session_id", flat=True):
        nudges.look_on_commit(session_id)
    turns.filter(status__in=Turn.UNFINISHED).update(status=Turn.Status.STOPPED, lease_until=None)
    counts = {
        "sessions": len(sessions),
        "turns": turns.update(
            sealed_message=b"", sealed_reply=None, sealed_other_replies=None, sealed_restored=None, sealed_passages=None
        ),
    }
    Rendering.objects.filter(session__in=sessions).delete()
    IndexEntry.objects.filter(session__in=sessions).delete()
    WordList.objects.filter(session__in=sessions).delete()
    Landmark.objects.filter(session__in=sessions).delete()
    Correction.objects.filter(session__in=sessions).delete()
    ChatSession.objects.filter(pk__in=[session.id for session in sessions]).update(
        wrapped_key=b"",
        sealed_title=None,
        sealed_state=None,
        erased_at=timezone.now(),
        review=ChatSession.Review.ERASED,
        revision=F("revision") + 1,
    )
    form_notes.erase_answers()
    outside = beyond_reach(sessions)
    if details["cause"] == "request" or outside["exports"]:
        # A file that is waiting to be downloaded may hold their text.
        Job.objects.filter(kind__in=HOLDING_TEXT).delete()
    teams = {session.team_id for session in sessions}
    if len(teams) == 1 and None not in teams:
        details = details | {"team_id": sessions[0].team_id}
    receipt = audit.record(audit.Action.ERASED, actor, None, **details, **counts, **outside)
    for session in sessions:
        audit.record(audit.Action.SESSION_ERASED, actor, session.id, receipt=receipt.number)
        changes.tell_pages(session.id, session.revision + 1)
    events.refresh_dashboard(*teams)
    return receipt

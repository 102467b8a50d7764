"""A customer's request: finding them, and exporting what is held on them."""

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone

from sessions_app import audit
from sessions_app.approvals import Act, Kind, approved
from sessions_app.core import reasons
from sessions_app.core.access import overseen_sessions, overseen_teams
from sessions_app.core.jobs import Progress, file_result
from sessions_app.models import Export, Job
from sessions_app.pipeline import alerts
from sessions_app.pipeline.identities import Identity
from sessions_app.privacy.export_log import record_export
from sessions_app.privacy.holdings import chosen_sessions, held_in, values_of
from sessions_app.privacy.selectors import Match, articles_holding, find_person, names_in, prompts_holding

MOST_MATCHES = 100


def search(user: User, typed: str, reason: str, page: int) -> tuple[list[Match], bool]:
    """A page of matches, and whether more follow. Telling namesakes apart needs real values, so it is a reveal."""
    person = Identity.parse(typed)
    found = list(
        islice(find_person(overseen_sessions(user), typed), page * MOST_MATCHES, (page + 1) * MOST_MATCHES + 1)
    )
    matches = found[:MOST_MATCHES]
    reason = reasons.masked(reason, about=[typed, *names_in(match.session for match in matches)])
    summary = "Search for a person, and see the real values of each session found" + f" (page {page + 1})" * bool(page)
    act = Act(Kind.SEARCH, {"query": typed, "page": page}, overseen_teams(user), summary, reason)
    with approved(user, act) as approval:
        audit.record(
            audit.Action.PERSON_SEARCHED, user, by=person.kind, sessions=len(matches), reason=reason, **approval
        )
        for match in matches:
            audit.record(audit.Action.VAULT_REVEALED, user, match.session.id, reason=reason, **approval)
        alerts.check_reveals(user)
    return matches, len(found) > MOST_MATCHES


def export_access_request(job: Job, progress: Progress) -> dict[str, Any]:
    chosen: Mapping[str, list[int]] = job.request["chosen"]
    sessions = chosen_sessions(overseen_sessions(job.owner), chosen)
    held = []
    for session in sessions:
        held.append(held_in(session, chosen[str(session.id)]))
        progress(len(held), len(sessions))
    query, values = job.request["query"], values_of(sessions, chosen)
    reason = reasons.masked(job.request["reason"], about=[query, *values, *names_in(sessions)])
    ids, approval = [session.id for session in sessions], job.request.get("approval", {})
    export = record_export(job.owner, Export.Kind.ACCESS_REQUEST, ids, reason, **approval)
    report = {"export": export.pk, "made_at": timezone.now().isoformat(timespec="seconds"), "sessions": held}
    # A count only: an article is a team's own text, and may name others.
    report["help_articles"] = len(articles_holding(query, values, overseen_teams(job.owner)))
    report["saved_prompts"] = len(prompts_holding(query, values, overseen_teams(job.owner)))
    if job.request["format"] == "json":
        text = json.dumps(report, indent=2, ensure_ascii=False)
        return file_result(f"access-request-{export.pk}.json", "application/json", text)
    page = render_to_string("privacy/access_request.html", report)
    return file_result(f"access-request-{export.pk}.html", "text/html; charset=utf-8", page)

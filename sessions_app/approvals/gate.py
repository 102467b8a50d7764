"""The door before each reveal and erasure. Trying the act asks for approval, and trying it again uses that up."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from sessions_app import audit
from sessions_app.approvals import actions
from sessions_app.approvals.selectors import has_an_approver, is_open, may_approve
from sessions_app.core.access import Teams
from sessions_app.core.encryption import new_wrapped_key
from sessions_app.core.errors import Refused
from sessions_app.models import Approval, ChatSession

Kind = Approval.Kind
Status = Approval.Status
ERASING = {Kind.ERASURE, Kind.HOLD, Kind.RETENTION}
WAITS_FOR = timedelta(days=3)
MOST_OPEN = 50


class NeedsApproval(Refused):
    status = HTTPStatus.PRECONDITION_REQUIRED


@dataclass(frozen=True, repr=False)
class Act:
    kind: Approval.Kind
    # All that decides what is shown or destroyed. An approval covers only an act with the same, and the same teams.
    what: dict[str, Any]
    # Whose data it reaches.
    teams: Teams
    # These two go into the audit trail, so the reason must be masked.
    summary: str
    reason: str = ""
    sessions: Collection[ChatSession] = ()

    @property
    def as_stored(self) -> dict[str, Any]:
        teams = None if self.teams is None else sorted(self.teams)
        return {**json.loads(json.dumps(self.what)), "teams": teams}


def is_required(kind: Approval.Kind) -> bool:
    return ("erasures" if kind in ERASING else "reveals") in settings.CAMP_REQUIRE_APPROVAL


def teams_of(sessions: Collection[ChatSession]) -> Teams:
    """Only an officer without a limit oversees a session of no team."""
    teams = [session.team_id for session in sessions]
    return None if None in teams else frozenset(filter(None, teams))


@contextmanager
def approved(user: User, act: Act) -> Iterator[dict[str, Any]]:
    """Runs the body in the transaction that uses the approval up, and gives it details for its audit row.

    Without an approval it asks for one and raises NeedsApproval, which must not roll back a transaction around it.
    """
    with transaction.atomic():
        if not is_required(act.kind):
            yield {}
            return
        # One user's attempts take turns, so two tabs make one request.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        approval = _open_request(user, act)
        if approval and (approver := approval.decided_by):
            stands = may_approve(approver).filter(pk=approval.pk).exists()
            row = Approval.objects.filter(is_open(), pk=approval.pk)
            if actions.end(row, Status.USED if stands else Status.VOID) and stands:
                yield {"approval": str(approval), "approved_by": approver.username}
                return
            approval = None
        said = "This is still waiting for" if approval else "You have now asked for"
        approval = approval or _ask(user, act)
    if not has_an_approver(approval):
        raise NeedsApproval(f"{said} a second officer’s approval, but no other officer can give it. Tell an admin.")
    raise NeedsApproval(f"{said} a second officer’s approval. Once it is given, go on here or under Approvals.")


def _open_request(user: User, act: Act) -> Approval | None:
    own = Approval.objects.filter(is_open(), requester=user, kind=act.kind).select_related("decided_by")
    return next((approval for approval in own if approval.act == act.as_stored), None)


def _ask(user: User, act: Act) -> Approval:
    if act.teams is not None and not act.teams:
        raise Refused("You oversee no team, so there is nothing to approve. Ask an admin.")
    if Approval.objects.filter(is_open(), requester=user).count() >= MOST_OPEN:
        raise Refused(f"You have {MOST_OPEN} open requests. Use or withdraw some, under Approvals.")
    approval = Approval(kind=act.kind, requester=user, summary=act.summary, reason=act.reason)
    approval.needs_every_team, approval.expires_at = act.teams is None, timezone.now() + WAITS_FOR
    approval.wrapped_key = new_wrapped_key(str(approval.id))
    approval.act = act.as_stored
    approval.save(force_insert=True)
    approval.teams.set(act.teams or ())
    approval.sessions.set(act.sessions)
    actions.record(audit.Action.APPROVAL_ASKED, user, approval)
    return approval

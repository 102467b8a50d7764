"""An access request or an erasure, from the officer's ticks to its job."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.template.defaultfilters import pluralize

from sessions_app.approvals import Act, Kind, approved, is_required, teams_of
from sessions_app.core import reasons
from sessions_app.core.access import overseen_sessions, overseen_teams
from sessions_app.core.jobs import start_job
from sessions_app.models import ChatSession, Job
from sessions_app.privacy.erasure import not_held
from sessions_app.privacy.holdings import chosen_sessions, values_of
from sessions_app.privacy.selectors import names_in


def start_access_request(user: User, asked: dict[str, Any]) -> Job:
    if not is_required(Kind.ACCESS_REQUEST):
        return start_job(user, Job.Kind.ACCESS_REQUEST, asked)
    sessions = chosen_sessions(overseen_sessions(user), asked["chosen"])
    count = sum(map(len, asked["chosen"].values()))
    summary = f"Export {count} real value{pluralize(count)}, with the messages of {_counted(sessions)}"
    what = {name: asked[name] for name in ("query", "chosen", "format")}
    act = Act(Kind.ACCESS_REQUEST, what, teams_of(sessions), summary, _reason(asked, sessions), sessions)
    with approved(user, act) as approval:
        return start_job(user, Job.Kind.ACCESS_REQUEST, asked | {"approval": approval})


def start_erasure(user: User, asked: dict[str, Any]) -> Job:
    if not is_required(Kind.ERASURE):
        return start_job(user, Job.Kind.ERASURE, asked)
    sessions = chosen_sessions(overseen_sessions(user), asked["chosen"])
    held = sorted(str(session.id) for session in sessions if session.on_hold)
    summary = f"Erase {_counted(not_held(sessions))} for good, and take the person out of the policies"
    what = {"query": asked["query"], "chosen": asked["chosen"], "held": held}
    # It also changes the policies of all the teams that the officer oversees.
    act = Act(Kind.ERASURE, what, overseen_teams(user), summary, _reason(asked, sessions), sessions)
    with approved(user, act) as approval:
        return start_job(user, Job.Kind.ERASURE, asked | {"approval": approval, "held": held})


def _reason(asked: dict[str, Any], sessions: Sequence[ChatSession]) -> str:
    about = [asked["query"], *values_of(sessions, asked["chosen"]), *names_in(sessions)]
    return reasons.masked(asked["reason"], about=about)


def _counted(sessions: Sequence[ChatSession]) -> str:
    return f"{len(sessions)} session{pluralize(sessions)}"

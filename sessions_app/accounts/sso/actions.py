"""From the person whom the provider vouches for to an account, with the roles and teams of their groups."""

import itertools
import re

from django.conf import settings
from django.contrib.auth.models import Group, User

from sessions_app import audit
from sessions_app.accounts.actions import recheck_sockets, record_saved
from sessions_app.accounts.limits import set_limit
from sessions_app.accounts.sso.provider import Person
from sessions_app.core.edits import one_edit_at_a_time
from sessions_app.core.errors import Refused
from sessions_app.core.names import namesake
from sessions_app.core.sign_ins import end_sign_ins
from sessions_app.models import Identity, Team

REFUSALS = {
    "in no mapped group": "You are in none of the groups that may use CAMP. Ask your administrator to add you to one.",
    "too many groups": "Your identity provider left out your groups, because you are in too many. "
    "Ask your administrator to send only the groups that are assigned to CAMP.",
    "deactivated": "Your CAMP account is deactivated. Ask a CAMP admin.",
}


def admit(person: Person) -> User:
    """What a refused person has lost is committed before the refusal is raised."""
    named = [role for role, groups in settings.CAMP_OIDC_ROLE_GROUPS.items() if person.groups.intersection(groups)]
    with one_edit_at_a_time():
        roles = set(Group.objects.filter(name__in=named))
        user = User.objects.filter(identity__issuer=person.issuer, identity__subject=person.subject).first()
        if user:
            _update(user, roles, person)
        elif roles:
            user = _create(roles, person)
        if user and roles and user.is_active:
            _limit_oversight(user, person)
            return user
        cause = "deactivated" if roles else "too many groups" if person.groups_withheld else "in no mapped group"
        audit.record(audit.Action.SIGN_IN_FAILED, user, issuer=person.issuer, subject=person.subject, cause=cause)
    raise Refused(REFUSALS[cause])


def _create(roles: set[Group], person: Person) -> User:
    user = User.objects.create_user(_free_username(person.name))
    Identity.objects.create(user=user, issuer=person.issuer, subject=person.subject)
    user.groups.set(roles)
    user.teams.set(_teams(user, person))
    record_saved(audit.Action.USER_CREATED, user, actor=None)
    return user


def _update(user: User, roles: set[Group], person: Person) -> None:
    held, teams = set(user.groups.all()), _teams(user, person)
    if held - roles or not roles:
        end_sign_ins(user)
        recheck_sockets(user)
    if held != roles or set(user.teams.all()) != teams:
        user.groups.set(roles)
        user.teams.set(teams)
        record_saved(audit.Action.USER_CHANGED, user, actor=None)


def _teams(user: User, person: Person) -> set[Team]:
    following = Team.objects.exclude(sign_on_group="")
    return {*user.teams.filter(sign_on_group=""), *(team for team in following if team.sign_on_group in person.groups)}


def _limit_oversight(user: User, person: Person) -> None:
    """For every role, or an agent whom an admin makes an officer would see every team until they next sign in."""
    if unlimited := settings.CAMP_OIDC_ALL_TEAMS_GROUPS:
        set_limit(None, user, None if person.groups.intersection(unlimited) else user.teams.all())


def _free_username(wanted: str) -> str:
    """A name is only a label. One that is taken gets a number, and never the account that has it."""
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted)).strip("-")[:140] or "user"
    taken = list(User.objects.values_list("username", flat=True))
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not namesake(name, taken))

import secrets
from dataclasses import dataclass, field

from django.conf import settings
from django.contrib.auth.models import User

from sessions_app.accounts.actions import create_user
from sessions_app.core.errors import Refused
from sessions_app.core.roles import Role
from sessions_app.models import Team

OFFICER = "compliance"
TEAMS = {
    "Customer care": ["support", "agent.ines", "agent.tomas"],
    "Billing": ["agent.kofi", "agent.mei"],
    "People and benefits": ["agent.ravi"],
}
ROLES = {OFFICER: Role.COMPLIANCE, "administrator": Role.ADMIN} | {
    name: Role.SUPPORT for names in TEAMS.values() for name in names
}


@dataclass(frozen=True)
class Account:
    username: str
    role: Role
    password: str = field(repr=False)


def create_staff() -> list[Account]:
    if taken := User.objects.filter(username__in=ROLES).first():
        raise Refused(f"The demo needs the username {taken.username}, which is taken.")
    accounts = [
        Account(name, role, settings.CAMP_ADMIN_PASSWORD or secrets.token_hex(10)) for name, role in ROLES.items()
    ]
    users = {account.username: create_user(account.username, account.password, [account.role]) for account in accounts}
    for team, names in TEAMS.items():
        Team.objects.get_or_create(name=team)[0].members.add(*(users[name] for name in names))
    return accounts

from collections.abc import Iterable, Sequence
from datetime import timedelta

from axes.handlers.proxy import AxesProxyHandler
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from sessions_app import audit
from sessions_app.accounts.selectors import active_admins, lockout_name, uses_single_sign_on
from sessions_app.core import events
from sessions_app.core.errors import Refused
from sessions_app.core.roles import Role
from sessions_app.core.sign_ins import end_sign_ins
from sessions_app.models import AuditEvent, PasswordAllowance, Team


@transaction.atomic
def create_user(username: str, password: str, roles: Sequence[str]) -> User:
    user = User.objects.create_user(username, password=password)
    user.groups.set(Group.objects.filter(name__in=[Role(role) for role in roles]))
    record_saved(audit.Action.USER_CREATED, user, actor=None)
    return user


@transaction.atomic
def save_user(actor: User | None, user: User, roles: Iterable[Group], teams: Iterable[Team]) -> None:
    action = audit.Action.USER_CHANGED if user.pk else audit.Action.USER_CREATED
    if user.pk:
        require_an_admin_left(user, roles, active=user.is_active)
        # On reactivation too: a sign-in may have been under way, or the deactivation may be an older release's.
        if not (user.is_active and User.objects.get(pk=user.pk).is_active):
            end_sign_ins(user)
    # Otherwise a password changed since the user was read would be changed back.
    user.save(update_fields=["is_active"] if user.pk else None)
    user.groups.set(roles)
    user.teams.set(teams)
    record_saved(action, user, actor)


@transaction.atomic
def require_an_admin_left(user: User, roles: Iterable[Group], *, active: bool) -> None:
    # The lock makes two admins who remove each other take turns.
    admin_role = Group.objects.select_for_update().get(name=Role.ADMIN)
    stays = active and (user.is_superuser or admin_role in roles)
    if not stays and list(active_admins()[:2]) == [user]:
        raise Refused("This is the last active admin. Give somebody else the Admin role first.")


def record_saved(action: AuditEvent.Action, user: User, actor: User | None) -> None:
    roles = sorted(user.groups.values_list("name", flat=True))
    teams = list(user.teams.values_list("name", flat=True))
    audit.record(action, actor, user=user.username, roles=roles, teams=teams, active=user.is_active)
    recheck_sockets(user)


def set_password(actor: User, user: User, password: str) -> None:
    """Ends every sign-in made with the old password."""
    # Hashing is slow, so it happens before the database is locked.
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        audit.record(audit.Action.PASSWORD_CHANGED, actor, user=user.username)
        recheck_sockets(user)


@transaction.atomic
def unlock(actor: User, user: User) -> None:
    if AxesProxyHandler.reset_attempts(username=lockout_name(user.username)):
        audit.record(audit.Action.UNLOCKED, actor, user=user.username)


@transaction.atomic
def allow_password(user: User, minutes: int, *, make_admin: bool) -> None:
    """The operator's way back in. It skips no second step."""
    if uses_single_sign_on(user):
        raise Refused(f"{user} uses single sign-on, and has no password in CAMP. Name a local account, such as admin.")
    AxesProxyHandler.reset_attempts(username=lockout_name(user.username))
    if make_admin:
        user.is_active = True
        roles = Group.objects.filter(Q(user=user) | Q(name=Role.ADMIN)).distinct()
        save_user(None, user, list(roles), list(user.teams.all()))
    if not user.is_active:
        raise Refused(f"{user} is deactivated. Add --make-admin to bring the account back as an admin.")
    PasswordAllowance.objects.update_or_create({"until": timezone.now() + timedelta(minutes=minutes)}, user=user)
    audit.record(audit.Action.PASSWORD_ALLOWED, user=user.username, minutes=minutes)


@transaction.atomic
def record_failed_sign_in(username: str, *, locks_out: bool, **details: str) -> None:
    # An unknown name is left out: it may be a password typed in the wrong box.
    user = User.objects.filter(username=username).first()
    audit.record(audit.Action.SIGN_IN_FAILED, user, None, **details)
    if locks_out:
        audit.record(audit.Action.LOCKED_OUT, user)


def record_sign_out(user: User) -> None:
    audit.record(audit.Action.SIGNED_OUT, user)
    recheck_sockets(user)


def recheck_sockets(user: User) -> None:
    """Make this user's open sockets prove their access again."""
    events.publish_on_commit(events.user_group(user.pk), {"type": "access.changed"})

from collections.abc import Sequence

from django.contrib.auth.models import Group, User
from django.db import transaction

from sessions_app import events
from sessions_app.actions import audit
from sessions_app.roles import Role


@transaction.atomic
def create_user(username: str, password: str, roles: Sequence[str]) -> User:
    user = User.objects.create_user(username, password=password)
    user.groups.set(Group.objects.filter(name__in=[Role(role) for role in roles]))
    record_user_saved(user, actor=None, created=True)
    return user


def record_user_saved(user: User, actor: User | None, *, created: bool) -> None:
    action = audit.Action.USER_CREATED if created else audit.Action.USER_CHANGED
    roles = sorted(user.groups.values_list("name", flat=True))
    audit.record(action, actor, user=user.username, roles=roles, active=user.is_active)
    recheck_sockets(user)


def record_sign_in(user: User) -> None:
    audit.record(audit.Action.SIGNED_IN, user)


def record_failed_sign_in(username: str) -> None:
    # An unknown name is left out: it may be a password typed in the wrong box.
    audit.record(audit.Action.SIGN_IN_FAILED, User.objects.filter(username=username).first())


def record_sign_out(user: User) -> None:
    audit.record(audit.Action.SIGNED_OUT, user)
    recheck_sockets(user)


def recheck_sockets(user: User) -> None:
    """Make this user's open sockets prove their access again."""
    events.publish_on_commit(events.user_group(user.pk), {"type": "access.changed"})

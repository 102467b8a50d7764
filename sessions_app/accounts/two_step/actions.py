from collections.abc import Callable

from axes.handlers.proxy import AxesProxyHandler
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from sessions_app import audit
from sessions_app.accounts.actions import recheck_sockets, record_failed_sign_in
from sessions_app.accounts.selectors import is_locked_out, lockout_minutes
from sessions_app.accounts.two_step import codes
from sessions_app.core.errors import Refused
from sessions_app.core.sign_ins import end_sign_ins
from sessions_app.models import Authenticator

WRONG = {
    "code": "That code is wrong, or was already used. Enter the next one that your app shows, or a recovery code.",
    "password": "That is not your password.",
}
CHANGED_MEANWHILE = "Two-step sign-in was changed meanwhile, in another tab or by an admin. Start again."


class LockedOut(Refused):
    pass


def prove_code(user: User, code: str) -> None:
    """Uses the code up."""
    _prove(user, "code", lambda: _spend(user, code))


def prove_password(user: User, password: str) -> None:
    # Hashing is slow, so it happens before the database is locked.
    is_right = user.check_password(password)
    _prove(user, "password", lambda: is_right)


def _prove(user: User, kind: str, is_right: Callable[[], bool]) -> None:
    """One guess at a time, so that many at once get no more tries than the lockout allows."""
    with transaction.atomic():
        _lock(user)
        if not (locked_out := is_locked_out(user.username)):
            if is_right():
                return
            AxesProxyHandler.user_login_failed(__name__, {"username": user.username}, HttpRequest())
            locked_out = is_locked_out(user.username)
            record_failed_sign_in(user.username, locks_out=locked_out, cause=f"wrong {kind}")
    if locked_out:
        raise LockedOut(f"Too many wrong tries. Wait {lockout_minutes()} minutes, or ask an admin to unlock you.")
    raise Refused(WRONG[kind])


def _spend(user: User, code: str) -> bool:
    authenticator = Authenticator.objects.filter(user=user).first()
    if authenticator is None:
        return False
    if (step := codes.step_of(code, authenticator.secret)) and step > authenticator.last_step:
        authenticator.last_step = step
    elif (digest := codes.recovery_digest(code, user.pk)) in authenticator.recovery_digests:
        authenticator.recovery_digests.remove(digest)
        audit.record(audit.Action.RECOVERY_CODE_USED, user, left=len(authenticator.recovery_digests))
    else:
        return False
    authenticator.save()
    return True


@transaction.atomic
def set_up(user: User, secret: str, step: int, *, replaces: bool, sign_in: str | None) -> list[str]:
    """Ends the user's other sign-ins, and returns the recovery codes."""
    _lock(user)
    if Authenticator.objects.filter(user=user).exists() != replaces:
        raise Refused(CHANGED_MEANWHILE)
    authenticator = Authenticator(pk=user.pk, last_step=step)
    authenticator.secret = secret
    recovery_codes = _save_with_recovery_codes(authenticator)
    end_sign_ins(user, but=sign_in)
    audit.record(audit.Action.TWO_STEP_SET_UP, user, replaces=replaces)
    recheck_sockets(user)
    return recovery_codes


@transaction.atomic
def replace_recovery_codes(user: User) -> list[str]:
    _lock(user)
    if not (authenticator := Authenticator.objects.filter(user=user).first()):
        raise Refused(CHANGED_MEANWHILE)
    recovery_codes = _save_with_recovery_codes(authenticator)
    audit.record(audit.Action.RECOVERY_CODES_MADE, user)
    return recovery_codes


@transaction.atomic
def remove(actor: User | None, user: User, *, sign_in: str | None = None) -> None:
    """Ends the user's other sign-ins, since a lost device may hold one."""
    _lock(user)
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Refused(f"{user} has no two-step sign-in.")
    end_sign_ins(user, but=sign_in)
    audit.record(audit.Action.TWO_STEP_REMOVED, actor, user=user.username)
    recheck_sockets(user)


def _save_with_recovery_codes(authenticator: Authenticator) -> list[str]:
    recovery_codes = codes.new_recovery_codes()
    authenticator.recovery_digests = [codes.recovery_digest(code, authenticator.pk) for code in recovery_codes]
    authenticator.save()
    return recovery_codes


def _lock(user: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)

"""The one place where a browser becomes signed in, and the wait between a right password and its code."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest

from sessions_app import audit
from sessions_app.accounts.passing_secrets import seal, unseal
from sessions_app.core.sign_in_rules import GAVE_CODE, ISSUER, may_use_password

WAITING = "waiting_for_code"


def finish(request: HttpRequest, user: User, *, issuer: str = "", gave_code: bool = False) -> None:
    proofs = {name: proof for name, proof in ((ISSUER, issuer), (GAVE_CODE, gave_code)) if proof}
    audit.record(audit.Action.SIGNED_IN, user, None, **proofs)
    if proofs:
        # A cookie from before must not gain what was proved now.
        request.session.flush()
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session.pop(WAITING, None)
    request.session.update(proofs)


def wait_for_code(request: HttpRequest, user: User, destination: str) -> None:
    request.session.cycle_key()
    request.session[WAITING] = seal([user.pk, user.get_session_auth_hash(), destination], WAITING)


def waiting_for_code(request: HttpRequest) -> tuple[User, str] | None:
    """Who gave their password here, and where they were going, as long as that password would still let them in."""
    if waiting := unseal(request.session.get(WAITING), WAITING):
        user_id, password_hash, destination = waiting
        user = User.objects.get(pk=user_id)
        if user.is_active and user.get_session_auth_hash() == password_hash and may_use_password(user_id):
            return user, destination
    return None

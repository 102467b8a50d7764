from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import salted_hmac

from engine import SessionState
from sessions_app import audit
from sessions_app.core.encryption import new_wrapped_key
from sessions_app.models import ApiKey, ChatSession, Policy, Team


@transaction.atomic
def start_session(
    owner: User, policy: Policy, *, is_demo: bool = False, api_key: ApiKey | None = None, seed: str = ""
) -> ChatSession:
    """With the `seed` that its first message was previewed with, it gives the stand-ins that the preview showed."""
    team = Team.of(owner.pk).filter(policies=policy).first() or Team.of(owner.pk).first()
    session = ChatSession(owner=owner, policy=policy, team=team, is_demo=is_demo)
    if api_key:
        session.way_in, session.api_key = ChatSession.WayIn.GATEWAY, api_key
    session.wrapped_key = new_wrapped_key(str(session.id))
    if seed:
        session.keep_state(first_state(owner, seed))
    session.save(force_insert=True)
    audit.record(audit.Action.SESSION_STARTED, owner, session.id, policy=policy.name)
    return session


def first_state(owner: User, seed: str) -> SessionState:
    """The seed is a page's random number, and is not stored. Without the server's key it does not give the secret."""
    return SessionState(secret=salted_hmac("first state", ascii([owner.pk, seed]), algorithm="sha256").hexdigest())

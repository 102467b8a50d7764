from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.core.encryption import new_wrapped_key
from sessions_app.models import ApiKey, ChatSession, Policy, Team


@transaction.atomic
def start_session(owner: User, policy: Policy, *, is_demo: bool = False, api_key: ApiKey | None = None) -> ChatSession:
    team = Team.of(owner.pk).filter(policies=policy).first() or Team.of(owner.pk).first()
    session = ChatSession(owner=owner, policy=policy, team=team, is_demo=is_demo)
    if api_key:
        session.way_in, session.api_key = ChatSession.WayIn.GATEWAY, api_key
    session.wrapped_key = new_wrapped_key(str(session.id))
    session.save(force_insert=True)
    audit.record(audit.Action.SESSION_STARTED, owner, session.id, policy=policy.name)
    return session

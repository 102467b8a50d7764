from itertools import islice

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from engine.normalise import normalise
from sessions_app.core.roles import roles_of
from sessions_app.models import ChatSession, Policy

PAGE_SIZE = 40
CONTEXT_TURNS = 2


def own_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    if not isinstance(user, User) or not roles_of(user).support:
        return ChatSession.objects.none()
    return (
        ChatSession.objects.filter(owner=user, erased_at=None).select_related("policy", "owner").defer("sealed_state")
    )


def list_own_sessions(
    user: User, query: str = "", *, archived: bool = False, page: int = 1
) -> tuple[list[ChatSession], int | None]:
    """A page of sessions, newest first, and the next page's number. Titles are encrypted, so they are matched here."""
    words = _searchable(query).split()
    sessions = own_sessions(user).filter(archived=archived, turn_count__gt=0).order_by("-updated_at")
    matches = (s for s in sessions.iterator(PAGE_SIZE * 4) if all(word in _searchable(s.title) for word in words))
    found = list(islice(matches, (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1))
    return found[:PAGE_SIZE], page + 1 if len(found) > PAGE_SIZE else None


def recent_texts(session: ChatSession, replaces: int | None = None) -> list[str]:
    """What came just before, so that a bare answer is read with its question."""
    earlier = session.turns.all() if replaces is None else session.turns.filter(index__lt=replaces)
    recent = reversed(earlier.filter(removed=False).order_by("-index")[:CONTEXT_TURNS])
    return [message.text for turn in recent for message in (turn.message, turn.reply) if message]


def usable_policies(user: User) -> QuerySet[Policy]:
    return policies_open_to(user.pk) if roles_of(user).support else Policy.objects.none()


def policies_open_to(user_id: int) -> QuerySet[Policy]:
    return Policy.objects.filter(Q(teams=None) | Q(teams__members=user_id)).distinct()


def _searchable(text: str) -> str:
    return normalise(text).text.casefold()

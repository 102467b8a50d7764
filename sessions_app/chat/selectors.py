from itertools import islice

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet

from engine.text import normalise
from sessions_app.core.roles import roles_of
from sessions_app.models import ChatSession

PAGE_SIZE = 40


def own_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    if not isinstance(user, User) or not roles_of(user).support:
        return ChatSession.objects.none()
    return (
        ChatSession.objects.filter(owner=user, erased_at=None, is_test=False, way_in=ChatSession.WayIn.CHAT)
        .select_related("policy", "owner")
        .defer("sealed_state")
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


def _searchable(text: str) -> str:
    return normalise(text).text.casefold()

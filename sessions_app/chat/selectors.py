from itertools import islice
from typing import NamedTuple
from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.models import Session
from django.db.models import CharField, DateTimeField, Exists, IntegerField, OuterRef, Q, QuerySet, UUIDField
from django.utils import timezone

from sessions_app.chat.search import matching, terms_in
from sessions_app.core.prepared import Prepared, Slot
from sessions_app.core.roles import Role, roles_of
from sessions_app.models import ChatSession, Turn
from sessions_app.pipeline.loading import session_in, with_policy
from sessions_app.policies.selectors import policies_open_to

PAGE_SIZE = 40


def own_sessions(user: User | AnonymousUser) -> QuerySet[ChatSession]:
    if not isinstance(user, User) or not roles_of(user).support:
        return ChatSession.objects.none()
    return (
        ChatSession.objects.filter(owner=user, erased_at=None, is_test=False, way_in=ChatSession.WayIn.CHAT)
        .select_related("policy", "owner")
        .defer("sealed_state")
    )


class Seat(NamedTuple):
    """A sign-in that `own_sessions` has let into a session. One query then says whether all of that still holds."""

    session: UUID
    user: int
    # A sign-in ends when its user's password changes.
    password: str
    sign_in: str

    def still_open(self) -> ChatSession | None:
        found = _still_open(**self._asdict(), now=timezone.now())
        return session_in(found[0]) if found else None

    def cleared_to_send(self, client_id: UUID) -> ChatSession | None:
        """Only if the policy is still open to the user too, and no turn has this id."""
        return next(iter(_cleared_to_send(**self._asdict(), now=timezone.now(), client_id=client_id)), None)


@Prepared
def _still_open() -> QuerySet[ChatSession]:
    return with_policy(_seated())


@Prepared
def _cleared_to_send() -> QuerySet[ChatSession]:
    usable = policies_open_to(Slot("user", IntegerField)).filter(pk=OuterRef("policy"))
    repeats = Turn.objects.filter(session=OuterRef("pk"), client_id=Slot("client_id", UUIDField))
    return _seated().filter(Exists(usable), ~Exists(repeats))


def _seated() -> QuerySet[ChatSession]:
    signed_in = Session.objects.filter(pk=Slot("sign_in", CharField), expire_date__gt=Slot("now", DateTimeField))
    in_support = User.groups.through.objects.filter(user=OuterRef("owner"), group__name=Role.SUPPORT)
    return ChatSession.objects.defer("sealed_state").filter(
        Exists(signed_in),
        Q(owner__is_superuser=True) | Exists(in_support),
        pk=Slot("session", UUIDField),
        owner=Slot("user", IntegerField),
        owner__is_active=True,
        owner__password=Slot("password", CharField),
        erased_at=None,
    )


def list_own_sessions(
    user: User, query: str = "", *, archived: bool = False, page: int = 1
) -> tuple[list[ChatSession], int | None]:
    """A page of sessions, newest first, and the next page's number."""
    sessions = own_sessions(user).filter(archived=archived, turn_count__gt=0).order_by("-updated_at")
    start, end = (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1
    if terms := terms_in(query):
        found = list(sessions.filter(pk__in=list(islice(matching(sessions, terms), start, end))))
    else:
        found = list(sessions[start:end])
    return found[:PAGE_SIZE], page + 1 if len(found) > PAGE_SIZE else None

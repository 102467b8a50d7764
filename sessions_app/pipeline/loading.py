"""Reading a session for a message: with its owner, policy and provider, and the turns that the step needs, at once."""

from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import CharField, Exists, IntegerField, OuterRef, Q, QuerySet, Subquery, UUIDField

from sessions_app.core.errors import Refused
from sessions_app.core.prepared import Prepared, Slot
from sessions_app.models import Article, ChatSession, PolicyVersion, SavedPrompt, Turn
from sessions_app.models.prompts import OPENING_WORDS
from sessions_app.pipeline import memory
from sessions_app.prompts.selectors import FOR_EVERYONE

CONTEXT_TURNS = 2

Row = TypeVar("Row", ChatSession, Turn)


class SessionErased(Refused):
    """Every writer loads or locks its session first, so nothing that was under way can bring text back."""


class Recent(NamedTuple):
    """What screening needs beside the session."""

    # The last few before the message that are still part of the conversation, the newest first.
    turns: list[Turn]
    # False if the owner's teams have none.
    may_have_articles: bool = True
    # False if no prompt of the owner's begins as the message does.
    may_be_from_prompt: bool = True


def load(session_id: UUID) -> ChatSession:
    return session_in(_one(_session(id=session_id)))


def load_for_screening(
    session_id: UUID, client_id: UUID, replaces: int | None, text: str = ""
) -> tuple[ChatSession, Recent, bool]:
    """The last is whether a turn has this client id already."""
    asked = {"id": session_id, "client_id": client_id, "before": 2**31 - 1 if replaces is None else replaces}
    asked |= {f"opening_{place}": digest for place, digest in enumerate(SavedPrompt.openings_of(text))}
    turns = _recent_turns(**asked)
    row: Any = turns[0] if turns else _one(_session_for_screening(**asked))
    return session_in(row), Recent(turns, row.has_articles, row.has_prompt), row.is_repeat


def recent_in(session: ChatSession, replaces: int | None) -> Recent:
    earlier = session.turns.all() if replaces is None else session.turns.filter(index__lt=replaces)
    return Recent(list(earlier.filter(removed=False).order_by("-index")[:CONTEXT_TURNS]))


def unfinished_turns(session_id: UUID) -> list[Turn]:
    """The oldest first. They share one session."""
    turns = _unfinished_turns(id=session_id)
    if turns:
        session = session_in(turns[0])
        for turn in turns:
            turn.session = session
            if turn.policy_version_id == session.policy.current.pk:
                turn.policy_version = session.policy.current
    return turns


def unless_erased(session: ChatSession) -> ChatSession:
    if session.erased_at:
        # Work that was under way may have filled it again since the erasure emptied it.
        memory.forget(session.id)
        raise SessionErased("This session has been erased.")
    return session


@Prepared
def _session() -> QuerySet[ChatSession]:
    return with_policy(ChatSession.objects.filter(pk=Slot("id", UUIDField)))


@Prepared
def _session_for_screening() -> QuerySet[ChatSession]:
    return _for_screening(ChatSession.objects.filter(pk=Slot("id", UUIDField)))


@Prepared
def _recent_turns() -> QuerySet[Turn]:
    turns = Turn.objects.filter(session=Slot("id", UUIDField), index__lt=Slot("before", IntegerField), removed=False)
    return _for_screening(turns, "session__").order_by("-index")[:CONTEXT_TURNS]


@Prepared
def _unfinished_turns() -> QuerySet[Turn]:
    return with_policy(Turn.objects.filter(session=Slot("id", UUIDField), lease_until__isnull=False), "session__")


def _for_screening(rows: QuerySet[Row], path: str = "") -> QuerySet[Row]:
    repeats = Turn.objects.filter(session=Slot("id", UUIDField), client_id=Slot("client_id", UUIDField))
    articles = Article.objects.filter(team__members=OuterRef(f"{path}owner"))
    prompts = SavedPrompt.objects.filter(
        Q(owner=OuterRef(f"{path}owner")) | Q(team__members=OuterRef(f"{path}owner")) | FOR_EVERYONE,
        opening__in=[Slot(f"opening_{place}", CharField) for place in range(OPENING_WORDS)],
    )
    return with_policy(rows, path).annotate(
        is_repeat=Exists(repeats), has_articles=Exists(articles), has_prompt=Exists(prompts)
    )


def with_policy(rows: QuerySet[Row], path: str = "") -> QuerySet[Row]:
    current = PolicyVersion.objects.filter(policy=OuterRef(f"{path}policy")).order_by("-number")[:1]
    columns = {f"current_{name}": Subquery(current.values(name)) for name in ("id", "number", "rules")}
    return rows.select_related(f"{path}policy__provider", f"{path}owner").annotate(**columns)


def session_in(row: Any) -> ChatSession:
    session: ChatSession = row.session if isinstance(row, Turn) else row
    version = row.current_id, session.policy_id, row.current_number, row.current_rules
    session.policy.current = PolicyVersion.from_db(row._state.db, ["id", "policy_id", "number", "rules"], version)
    return unless_erased(session)


def _one(sessions: list[ChatSession]) -> ChatSession:
    if not sessions:
        raise ChatSession.DoesNotExist
    return sessions[0]

"""The earlier turns that a request holds: what the page shows, with the two roles in turn, as some servers insist."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import BinaryField, IntegerField, JSONField, Q, QuerySet, UUIDField, Value
from django.db.models.functions import Cast

from engine import Message, Role
from sessions_app.core.prepared import Prepared, Slot
from sessions_app.files.attachments import shortened
from sessions_app.knowledge.selectors import closed_articles
from sessions_app.models import ChatSession, Rendering, Team, Turn
from sessions_app.models.ledger import message_position, rendering_place, reply_position
from sessions_app.models.sessions import message_place, reply_place
from sessions_app.pipeline import memory

NO_REPLY = Message(Role.ASSISTANT, "(This reply is not available.)")
# For columns of ids and types, which are mostly alike. What it gives is shared, and must not be changed.
_read = lru_cache(maxsize=4096)(json.loads)


class Earlier(NamedTuple):
    """An earlier turn. Columns, not a model: a long session has hundreds of them for each request."""

    index: int  # type: ignore[assignment]
    characters_used: int | None
    sealed_message: bytes
    sealed_reply: bytes | None
    article_ids: list[int]
    team_ids: list[int]


class Held(NamedTuple):
    """What the ledger has in force at a position."""

    message: Message | None
    in_clear: dict[str, str]


def past_of(session: ChatSession, index: int) -> tuple[list[Earlier], dict[int, Held]]:
    """The turns before one, the newest first, and the ledger by position."""
    turns, renderings = [], list[memory.Row]()
    rows = _past.raw(session=session.id, index=index) if session.request_count else ()
    for is_turn, place, number, sealed, sealed_reply, listed, team_ids, kept_reply in rows:
        if not is_turn:
            if number <= session.request_count:
                renderings.append((place, number, sealed, listed and _read(listed)))
        elif kept_reply:
            quoted = _read(kept_reply)
            turns.append(Earlier(place, number, sealed, sealed_reply, quoted["article_ids"], quoted["team_ids"]))
        else:
            turns.append(Earlier(place, number, sealed, sealed_reply, _read(listed), _read(team_ids)))
    kept = memory.of(session)
    kept.renderings = {session.request_count: renderings}
    newest = {row[0]: row for row in reversed(renderings)}
    return turns, {
        position: Held(kept.open(session, sealed, rendering_place(position, since)), in_clear or {})
        for position, since, sealed, in_clear in newest.values()
    }


@Prepared
def _past() -> QuerySet[Turn, Any]:
    """Two tables in one round trip. A rendering fills the first of a turn's columns that are of its types."""
    own = Q(session=Slot("session", UUIDField))
    # A turn that was refused, stopped or too long before its own request must not slip out with a later one.
    earlier = Turn.objects.filter(own, index__lt=Slot("index", IntegerField), request_count__gt=0, removed=False)
    turns = earlier.values_list(Value(1), *Earlier._fields, "kept_reply")
    blanks = [Cast(Value(None), kind()) for kind in (BinaryField, JSONField, JSONField)]
    renderings = Rendering.objects.filter(own).values_list(
        Value(0), "position", "since_request", "sealed_message", blanks[0], "in_clear", *blanks[1:]
    )
    return turns.order_by().union(renderings.order_by(), all=True).order_by("-index", "-characters_used")


def history_before(turn: Turn, rows: list[Earlier]) -> tuple[dict[int, Message], set[int]]:
    """The messages to send again, by position, and the teams whose passages the replies among them may quote."""
    session, kept = turn.session, memory.of(turn.session)
    drawn_on = {article for row in rows for article in row.article_ids}
    closed = closed_articles(session.owner, drawn_on) if drawn_on else set()
    has_teams = any(row.team_ids for row in rows)
    own_teams = set(Team.of(session.owner_id).values_list("pk", flat=True)) if has_teams else set()

    history, quoted, asked_since = {}, set[int](), [turn.message]
    for row in rows:
        index = row.index
        message = kept.open(session, row.sealed_message, message_place(index))
        assert message
        if reply := kept.open(session, row.sealed_reply, reply_place(index)):
            asked_since = []
        elif _wording(message) in map(_wording, asked_since):
            continue
        asked_since.append(message)
        # A reply may quote passages, or an earlier reply that did, so it stays behind when the agent leaves their team.
        if reply and closed.isdisjoint(row.article_ids) and own_teams.issuperset(row.team_ids):
            quoted.update(row.team_ids)
        else:
            reply = NO_REPLY
        history[reply_position(index)] = reply
        history[message_position(index)] = shortened(message, row.characters_used)
    return dict(reversed(history.items())), quoted


def _wording(message: Message) -> list[str]:
    return message.text.casefold().split()

"""The earlier turns that a request holds: what the page shows, with the two roles in turn, as some servers insist."""

from engine import Message, Role
from sessions_app.files.attachments import shortened
from sessions_app.knowledge.selectors import closed_articles
from sessions_app.models import Team, Turn
from sessions_app.models.ledger import message_position, reply_position
from sessions_app.models.sessions import message_place, reply_place

NO_REPLY = Message(Role.ASSISTANT, "(This reply is not available.)")
# Columns, not models: a long session has hundreds of them for each request.
_COLUMNS = "index", "characters_used", "article_ids", "team_ids", "kept_reply", "sealed_message", "sealed_reply"


def history_before(turn: Turn) -> tuple[dict[int, Message], set[int]]:
    """The messages to send again, by position, and the teams whose passages the replies among them may quote."""
    session = turn.session
    # A turn that was refused, stopped or too long before its own request must not slip out with a later one.
    earlier = session.turns.filter(index__lt=turn.index, request_count__gt=0, removed=False)
    rows = [row | (row["kept_reply"] or {}) for row in earlier.order_by("-index").values(*_COLUMNS)]
    drawn_on = {article for row in rows for article in row["article_ids"]}
    closed = closed_articles(session.owner, drawn_on) if drawn_on else set()
    has_teams = any(row["team_ids"] for row in rows)
    own_teams = set(Team.of(session.owner_id).values_list("pk", flat=True)) if has_teams else set()

    history, quoted, asked_since = {}, set[int](), [turn.message]
    for row in rows:
        index = row["index"]
        message = Message.from_dict(session.cipher.open(row["sealed_message"], message_place(index)))
        if reply := session.open_message(row["sealed_reply"], reply_place(index)):
            asked_since = []
        elif _wording(message) in map(_wording, asked_since):
            continue
        asked_since.append(message)
        # A reply may quote passages, or an earlier reply that did, so it stays behind when the agent leaves their team.
        if reply and closed.isdisjoint(row["article_ids"]) and own_teams.issuperset(row["team_ids"]):
            quoted.update(row["team_ids"])
        else:
            reply = NO_REPLY
        history[reply_position(index)] = reply
        history[message_position(index)] = shortened(message, row["characters_used"])
    return dict(reversed(history.items())), quoted


def _wording(message: Message) -> list[str]:
    return message.text.casefold().split()

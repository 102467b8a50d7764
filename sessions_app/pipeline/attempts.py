"""The replies that a turn's tries gave, and the model that the ledger names for each."""

from collections.abc import Mapping
from typing import NamedTuple

from sessions_app.models import Turn
from sessions_app.models.sessions import Reply


class Attempt(NamedTuple):
    reply: Reply
    # None if the record leaves it open.
    model: str | None
    # Whether it is the one that later requests hold.
    is_current: bool


def attempts_of(turn: Turn, models: Mapping[int, str]) -> list[Attempt]:
    """The oldest first. `models` has the turn's sent requests, by number."""
    replies = turn.other_replies
    if message := turn.reply:
        request = turn.kept_reply.get("request") if turn.kept_reply else max(models, default=None)
        replies.append(Reply(message, turn.findings, request, tuple(turn.restored.items())))
    # A reply that was stored without its request's number came from one of those that no other reply claims.
    claimed = {reply.request for reply in replies}
    possible = {model for number, model in models.items() if number not in claimed}
    otherwise = possible.pop() if len(possible) == 1 else None
    attempts = (
        Attempt(reply, models.get(reply.request or 0, otherwise), reply.message is message) for reply in replies
    )
    return sorted(attempts, key=lambda attempt: attempt.reply.request or 0)

"""A session as its owner's page shows it."""

from typing import Any

from engine import Message, Role
from sessions_app.core.parts import Part, part_of
from sessions_app.knowledge.retrieval import may_still_read
from sessions_app.models import ChatSession, ProviderRequest, Turn
from sessions_app.pipeline.fates import fate_of
from sessions_app.pipeline.page_state import state_of

WITHHELD = "(Not shown, because it may have carried passages from articles that are no longer open to you.)"
QUICK_BYTES = 100_000


class TakesLong(Exception):
    """There is too much to open for a thread that others wait for."""


def state_after(session: ChatSession, revision: int, *, only_if_quick: bool = False) -> dict[str, Any]:
    """The session, and the turns that changed after a revision."""
    turns = list(session.turns.filter(revision__gt=revision))
    if only_if_quick and turns:
        sealed = [session.sealed_state or b"", *(turn.sealed_message for turn in turns)]
        if sum(map(len, sealed)) > QUICK_BYTES:
            raise TakesLong
    return state_of(session, turns)


def requests_for_turn(turn: Turn) -> list[dict[str, Any]]:
    conversation = turn.session.load_conversation()

    def parts(message: Message, request: ProviderRequest) -> list[Part]:
        policy, shared = request.policy_version.parsed, request.shared_values
        return [
            part_of(text, span) | ({"fate": fate_of(span, conversation, policy, shared)} if span else {})
            for text, span in message.pieces()
        ]

    def shown(request: ProviderRequest) -> list[Message]:
        # Passages end the request's last message, and are not for somebody who has left the team.
        if request.article_ids and not may_still_read(turn.session.owner, request.article_ids):
            return [*request.messages()[:-1], Message(Role.USER, WITHHELD)]
        return request.messages()

    return [
        {
            "number": request.number,
            "provider": request.provider,
            "model": request.model,
            "sent_at": request.sent_at,
            "omitted_turns": request.omitted_turns,
            "messages": [{"role": each.role, "parts": parts(each, request)} for each in shown(request)],
        }
        for request in turn.session.requests.filter(turn=turn, was_sent=True)
    ]

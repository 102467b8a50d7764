"""How a call ended, as the database has it."""

from typing import Any, NamedTuple
from uuid import UUID

from engine import Message, Role
from sessions_app.gateway.errors import GatewayError
from sessions_app.models import Turn
from sessions_app.pipeline import changes, turns

# By the code of a failure: its status and type, and whether trying again may help. Any other is a 502, and may.
_FAILURES = {
    **dict.fromkeys(
        ["blocked_value", "unread_language", "unsupported", "context_full", "too_large", "content_filter", "rejected"],
        (400, "invalid_request_error", False),
    ),
    **dict.fromkeys(
        ["quota", "bad_key", "forbidden", "unknown_model", "redirect", "bad_response"], (502, "server_error", False)
    ),
    "rate_limited": (429, "rate_limit_error", True),
    "timeout": (504, "server_error", True),
    "interrupted": (503, "server_error", True),
    "internal": (500, "server_error", True),
    "last_check": (500, "server_error", False),
}
# Clients act on OpenAI's own codes, as by trimming their history.
_OPENAI_CODES = {"context_full": "context_length_exceeded", "rate_limited": "rate_limit_exceeded"}


class Completion(NamedTuple):
    message: dict[str, Any]
    finish_reason: str
    usage: dict[str, int] | None
    # How many characters of its content the worker streamed.
    streamed: int


class NoTurn(Exception):
    """The call has not been screened, or not yet."""


def completion_of(session_id: UUID, call_id: UUID) -> Completion | None:
    """None while it is being answered. A call that failed raises its error."""
    turn = _turn_of(session_id, call_id)
    if turn.status in Turn.UNFINISHED:
        return None
    if turn.session.erased_at:
        raise GatewayError(409, "This call's session was erased while it was being answered.", code="session_erased")
    ending = turn.ending or {}
    if "finish_reason" not in ending:
        code = ending.get("code", "interrupted")
        status, kind, should_retry = _FAILURES.get(code, (502, "server_error", True))
        message = turn.error or "The reply was stopped."
        raise GatewayError(status, message, kind, code=_OPENAI_CODES.get(code, code), should_retry=should_retry)
    counts = {name: ending[name] for name in ("prompt_tokens", "completion_tokens")}
    usage = None if None in counts.values() else counts | {"total_tokens": sum(counts.values())}
    reply = turn.reply or Message(Role.ASSISTANT, "")
    return Completion(reply.as_chat(), ending["finish_reason"], usage, ending["streamed"])


def stop_call(session_id: UUID, call_id: UUID) -> None:
    turn = _turn_of(session_id, call_id)
    if turn.status in Turn.UNFINISHED:
        try:
            turns.stop_reply(turn.session, turn.index)
        except changes.SessionErased:
            return


def _turn_of(session_id: UUID, call_id: UUID) -> Turn:
    turns = Turn.objects.select_related("session").defer("session__sealed_state", "sealed_message", "sealed_passages")
    if turn := turns.filter(session_id=session_id, client_id=call_id).first():
        return turn
    raise NoTurn

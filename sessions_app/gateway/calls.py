"""A call's way in: to its session, and sealed to a worker. The text as it was sent is never stored."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any, Self
from uuid import UUID

from sessions_app.core import queues
from sessions_app.gateway.catalogue import policy_named
from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.fields import Call
from sessions_app.gateway.recognition import session_for
from sessions_app.models import ApiKey, Key

CONVERSATION_HEADER = "X-CAMP-Conversation"
LONGEST_NAME = 512
# A call that is not screened this soon is given up, by its caller and by the worker.
SECONDS_TO_SCREEN = 120


@dataclass(frozen=True, repr=False)
class Submitted:
    messages: list[dict[str, Any]]
    settings: dict[str, Any]
    is_streamed: bool
    # Whether the caller named the conversation.
    is_named: bool
    is_opening: bool = False
    expires: float = field(default_factory=lambda: time.time() + SECONDS_TO_SCREEN)

    def sealed(self, session_id: UUID, call_id: UUID) -> bytes:
        return Key.cipher(Key.Purpose.TRANSIT).seal(asdict(self), f"call {session_id} {call_id}")

    @classmethod
    def opened(cls, sealed: bytes, session_id: UUID, call_id: UUID) -> Self:
        return cls(**Key.cipher(Key.Purpose.TRANSIT).open(sealed, f"call {session_id} {call_id}"))


def call_group(call_id: UUID) -> str:
    return f"call.{call_id}"


def submit_call(key: ApiKey, call: Call, name: str, call_id: UUID) -> UUID:
    """Gives the session's id."""
    if len(name) > LONGEST_NAME:
        raise GatewayError(400, f"The header {CONVERSATION_HEADER} may have up to {LONGEST_NAME} characters.")
    session_id, is_opening = session_for(key, policy_named(key, call.model, or_retired=True), call.messages, name)
    submitted = Submitted(call.messages, call.settings, call.stream, bool(name), is_opening)
    queues.queue_call(session_id, call_id, submitted.sealed(session_id, call_id))
    return session_id

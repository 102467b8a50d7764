"""Fitting a history into a model's context. Servers differ on overflow, and some cut the prompt silently."""

import json
import math
import string
from collections.abc import Sequence

from engine import Message, Role
from sessions_app.providers.errors import ProviderError
from sessions_app.providers.pieces import Settings

_PROSE = (string.ascii_letters + " ").encode()
_ASCII = bytes(range(128))
_TOKENS_AROUND_A_MESSAGE = 5
_MAX_REPLY_ROOM = 4096
_TOKENS_AROUND_A_PART = 30
# Servers add instructions of their own to a request with tools or a schema.
_TOKENS_AROUND_SCHEMAS = 350


class ContextFull(ProviderError):
    """Even the newest message alone is too long."""

    def __init__(self, share_that_fits: float) -> None:
        super().__init__("context_full", nothing_sent=True)
        self.share_that_fits = share_that_fits


def estimate_tokens(text: str) -> int:
    """Errs high, since an endpoint's tokenizer is unknown: many spend a whole token on each digit or mark."""
    data = text.encode(errors="replace")
    not_prose = data.translate(None, _PROSE)
    not_ascii = len(not_prose.translate(None, _ASCII))
    return math.ceil((len(data) - len(not_prose)) / 3.5 + (len(not_prose) - not_ascii) + not_ascii / 2)


def reply_room(context_tokens: int) -> int:
    return min(context_tokens // 4, _MAX_REPLY_ROOM)


def schema_tokens(settings: Settings | None) -> int:
    schemas = [value for name, value in (settings or {}).items() if value and name in {"tools", "response_format"}]
    return estimate_tokens(json.dumps(schemas, ensure_ascii=False)) + _TOKENS_AROUND_SCHEMAS if schemas else 0


def longest_reply(prompt: Sequence[str], context_tokens: int, settings: Settings | None = None) -> int:
    """A quarter of the context, or what a long prompt leaves of that."""
    used = sum(estimate_tokens(text) + _TOKENS_AROUND_A_MESSAGE for text in prompt) + schema_tokens(settings)
    left = context_tokens - used
    return max(reply_room(context_tokens), min(context_tokens // 4, left))


def messages_to_drop(messages: Sequence[Message], context_tokens: int, settings: Settings | None = None) -> int:
    """What is kept opens with a user's message, and never with one between a tool call and its result."""
    system, *history = messages
    room = whole_room = context_tokens - reply_room(context_tokens) - _cost(system) - schema_tokens(settings)
    # Most histories fit with room to spare, which one pass over all of the text shows. Each estimate rounds up by 1.
    around = sum(1 + _TOKENS_AROUND_A_MESSAGE + _TOKENS_AROUND_A_PART * len(each.parts) for each in history)
    if estimate_tokens("".join(each.text for each in history)) + around <= room:
        return 0
    first_kept, awaits_call = None, False
    for position in reversed(range(len(history))):
        room -= _cost(history[position])
        if room < 0:
            break
        role = history[position].role
        awaits_call = role is Role.TOOL or (awaits_call and role is not Role.ASSISTANT)
        if role is Role.USER and not awaits_call:
            first_kept = position
    if room >= 0:
        return 0
    if first_kept is None:
        raise ContextFull(max(whole_room, 0) / max(sum(map(_cost, history[-1:])), 1))
    return first_kept


def _cost(message: Message) -> int:
    around = _TOKENS_AROUND_A_MESSAGE + _TOKENS_AROUND_A_PART * len(message.parts)
    return estimate_tokens(message.text) + around

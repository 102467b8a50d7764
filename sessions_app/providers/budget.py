"""Fitting a history into a model's context. Servers differ on overflow, and some cut the prompt silently."""

import math
import string
from collections.abc import Sequence

from engine import Message, Role
from sessions_app.providers.errors import ProviderError

_PROSE = (string.ascii_letters + " ").encode()
_ASCII = bytes(range(128))
_TOKENS_AROUND_A_MESSAGE = 5
_MAX_REPLY_ROOM = 4096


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


def longest_reply(prompt: Sequence[str], context_tokens: int) -> int:
    """A quarter of the context, or what a long prompt leaves of that."""
    left = context_tokens - sum(estimate_tokens(text) + _TOKENS_AROUND_A_MESSAGE for text in prompt)
    return max(reply_room(context_tokens), min(context_tokens // 4, left))


def messages_to_drop(messages: Sequence[Message], context_tokens: int) -> int:
    system, *history = messages
    room = whole_room = context_tokens - reply_room(context_tokens) - _cost(system)
    first_kept = None
    for position in reversed(range(len(history))):
        room -= _cost(history[position])
        if room < 0:
            break
        if history[position].role is Role.USER:
            first_kept = position
    if room >= 0:
        return 0
    if first_kept is None:
        raise ContextFull(whole_room / max(sum(map(_cost, history[-1:])), 1))
    return first_kept


def _cost(message: Message) -> int:
    return estimate_tokens(message.text) + _TOKENS_AROUND_A_MESSAGE

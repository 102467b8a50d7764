"""The only thing that may be sent to a provider."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from engine.masking.last_check import find_leak
from engine.masking.rewriter import Rewriter
from engine.policies.presets import PRESETS
from engine.values.messages import Message, Role

Fits = Callable[[Sequence[Message]], int]

_CHECKED = object()
_BUILT_IN_PROMPTS = {policy.system_prompt for policy in PRESETS.values()}


class LastCheckFailed(Exception):
    """A value that should be hidden was still in the request, so there is no request."""

    def __init__(self, position: int | None, entity_type: str) -> None:
        super().__init__(position, entity_type)
        self.position = position
        self.entity_type = entity_type

    def __str__(self) -> str:
        where = "The system prompt" if self.position is None else f"Message {self.position + 1}"
        return f"{where} still holds a value of type {self.entity_type} that should be hidden."


class ProtectedPrompt:
    """Rendered messages that have passed the last check. Those of `protect` begin with the system prompt."""

    __slots__ = ("_dropped", "_messages", "_settings")

    def __init__(
        self, messages: tuple[Message, ...], dropped: int = 0, proof: object = None, settings: Message | None = None
    ) -> None:
        if proof is not _CHECKED:
            raise TypeError("Only Conversation.protect() makes a ProtectedPrompt.")
        self._messages = messages
        self._dropped = dropped
        self._settings = settings

    @property
    def messages(self) -> tuple[Message, ...]:
        return self._messages

    @property
    def dropped(self) -> int:
        """How many of the oldest history messages were left out to fit the model."""
        return self._dropped

    @property
    def settings_message(self) -> Message | None:
        return self._settings

    @property
    def settings(self) -> dict[str, Any]:
        """The request's other fields, such as `tools`, under OpenAI's names."""
        return dict(json.loads(self._settings.parts[0].content)) if self._settings else {}

    def as_chat(self) -> list[dict[str, Any]]:
        return [message.as_chat() for message in self._messages]

    def __repr__(self) -> str:
        return f"ProtectedPrompt(messages={len(self._messages)}, dropped={self._dropped})"


def protect(rewriter: Rewriter, history: Sequence[Message], fits: Fits | None) -> ProtectedPrompt:
    system = Message(Role.SYSTEM, rewriter.policy.system_prompt)
    # A preset's is the same in every session, so a word that it shares with a value gives nothing away.
    if system.text not in _BUILT_IN_PROMPTS:
        system = rewriter.for_model(system)
        check(rewriter, system, None)
    rendered = [rewriter.for_model(message) for message in history]
    dropped = fits((system, *rendered)) if fits else 0
    if not 0 <= dropped <= len(rendered):
        raise ValueError(f"Cannot drop {dropped} of {len(rendered)} messages.")
    for position in range(dropped, len(rendered)):
        check(rewriter, rendered[position], position)
    return ProtectedPrompt((system, *rendered[dropped:]), dropped, _CHECKED)


def protect_call(rewriter: Rewriter, messages: Sequence[Message], settings: Message | None) -> ProtectedPrompt:
    rendered = tuple(map(rewriter.for_model, messages))
    for position, message in enumerate(rendered):
        check(rewriter, message, position)
    if settings:
        settings = rewriter.for_model(settings)
        check(rewriter, settings, None)
    return ProtectedPrompt(rendered, 0, _CHECKED, settings)


def check(rewriter: Rewriter, rendered: Message, position: int | None) -> None:
    if leaked_type := find_leak(rewriter, rendered):
        raise LastCheckFailed(position, leaked_type)

"""The only thing that may be sent to a provider."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from engine.masking.last_check import find_leak
from engine.masking.memo import Memo
from engine.masking.rewriter import Rewriter
from engine.policies.presets import PRESETS
from engine.values.messages import Message, Role

Fits = Callable[[Sequence[Message]], int]
# A message as the model gets it, and the type of a value that it should not hold, if it does.
Checked = tuple[Message, str | None]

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


def protect(
    rewriter: Rewriter, history: Sequence[Message], fits: Fits | None, memo: Memo[Checked] | None = None
) -> ProtectedPrompt:
    system = Message(Role.SYSTEM, rewriter.policy.system_prompt)
    # A preset's is the same in every session, so a word that it shares with a value gives nothing away.
    if system.text in _BUILT_IN_PROMPTS:
        checked = _all_checked(rewriter, history, memo)
    else:
        own, *checked = _all_checked(rewriter, [system, *history], memo)
        system = _passed(own, None)
    dropped = fits((system, *(rendered for rendered, _ in checked))) if fits else 0
    if not 0 <= dropped <= len(checked):
        raise ValueError(f"Cannot drop {dropped} of {len(checked)} messages.")
    kept = (_passed(checked[position], position) for position in range(dropped, len(checked)))
    return ProtectedPrompt((system, *kept), dropped, _CHECKED)


def protect_call(
    rewriter: Rewriter, messages: Sequence[Message], settings: Message | None, memo: Memo[Checked] | None = None
) -> ProtectedPrompt:
    checked = _all_checked(rewriter, [*messages, settings] if settings else messages, memo)
    rendered = tuple(_passed(checked[position], position) for position in range(len(messages)))
    return ProtectedPrompt(rendered, 0, _CHECKED, _passed(checked[-1], None) if settings else None)


def _all_checked(rewriter: Rewriter, messages: Sequence[Message], memo: Memo[Checked] | None) -> list[Checked]:
    if memo:
        return memo.results(rewriter.policy, rewriter.state, _checked, messages)
    return [_checked(rewriter, message) for message in messages]


def _checked(rewriter: Rewriter, message: Message) -> Checked:
    rendered = rewriter.for_model(message)
    return rendered, find_leak(rewriter, rendered)


def _passed(checked: Checked, position: int | None) -> Message:
    rendered, leaked_type = checked
    if leaked_type:
        raise LastCheckFailed(position, leaked_type)
    return rendered


def check(rewriter: Rewriter, rendered: Message, position: int | None) -> None:
    _passed((rendered, find_leak(rewriter, rendered)), position)

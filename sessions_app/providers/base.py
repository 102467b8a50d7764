"""The one door through which a prompt reaches a model."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import groupby
from queue import Empty, SimpleQueue
from typing import Any, Literal, final, overload

from engine import Message, ProtectedPrompt
from sessions_app.providers.budget import messages_to_drop
from sessions_app.providers.errors import ProviderError
from sessions_app.providers.pieces import Chat, ChatMessage, Emit, Ending, Pause, Piece, Settings, stop_sequences

__all__ = ["POLL_SECONDS", "Chat", "Emit", "Provider"]

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.15
# Values that ask for nothing, and that many clients send by default.
_NEUTRAL: dict[str, list[Any]] = {
    "frequency_penalty": [0],
    "presence_penalty": [0],
    "top_p": [1],
    "n": [1],
    "logit_bias": [{}],
    "stop": [[], ""],
    "tools": [[]],
    "tool_choice": ["none", "auto"],
    "parallel_tool_calls": [True, False],
    "response_format": [{"type": "text"}],
}


class Provider(ABC):
    def __init__(self, name: str, model: str, context_tokens: int) -> None:
        self.name = name
        self.model = model
        self._context_tokens = context_tokens

    def fit(self, messages: Sequence[Message], settings: Settings | None = None) -> int:
        """How many of the oldest messages after the system prompt to drop, in whole turns, to leave room to reply."""
        return messages_to_drop(messages, self._context_tokens, settings)

    def prepare(self) -> None:  # noqa: B027
        """Load what sending needs. Were that left to the request, its ledger row could long precede it."""

    @final
    def why_not(self, request: ProtectedPrompt | Settings, messages: Iterable[ChatMessage] = ()) -> str | None:
        """What this provider cannot do of a prompt, or of settings and messages. It quotes no text of theirs."""
        chat = _chat_of(request) if isinstance(request, ProtectedPrompt) else Chat(messages, request)
        asked = {name: value for name, value in chat.settings.items() if value not in _NEUTRAL.get(name, ())}
        return self._why_not(Chat(chat, asked))

    @overload
    def stream(self, prompt: ProtectedPrompt, cancelled: threading.Event) -> Iterator[str]: ...

    @overload
    def stream(
        self, prompt: ProtectedPrompt, cancelled: threading.Event, *, in_full: Literal[True], pause: Pause = ...
    ) -> Iterator[Piece]: ...

    @final
    def stream(
        self, prompt: ProtectedPrompt, cancelled: threading.Event, *, in_full: bool = False, pause: Pause | None = None
    ) -> Iterator[Piece]:
        """Make one request and yield its reply. A ProviderError may follow some text; cancelling raises nothing.

        While the model is silent it yields empty pieces, so that the caller can renew its lease and notice a Stop.
        `in_full` adds the pieces of tool calls, and an Ending if the model came to one. An Ending for length or
        content_filter is followed by the ProviderError of that name. `pause` gives the seconds for which to gather
        the next text into one piece.
        """
        if type(prompt) is not ProtectedPrompt:
            raise TypeError(f"Only a ProtectedPrompt may be sent, not {type(prompt).__name__}.")
        return self._relay(_chat_of(prompt), cancelled, in_full, pause)

    @abstractmethod
    def _begin(self, chat: Chat, emit: Emit) -> Future[None]:
        """Start the reply on another thread, so that no wait outlasts a Stop. Cancelling the future ends it."""

    def _why_not(self, chat: Chat) -> str | None:
        """Unless it says otherwise, a provider takes plain messages and no settings."""
        return beyond_plain_chat(chat, "This model")

    def _relay(self, chat: Chat, cancelled: threading.Event, in_full: bool, pause: Pause | None) -> Iterator[Piece]:
        if cancelled.is_set():
            return
        if reason := self.why_not(chat.settings, chat):
            raise ProviderError("unsupported", reason, nothing_sent=True)
        pieces: SimpleQueue[Piece | None] = SimpleQueue()
        chat.pause = pause
        reply = self._begin(chat, pieces.put)
        is_over = threading.Event()
        reply.add_done_callback(lambda _: pieces.put(None))
        reply.add_done_callback(lambda _: is_over.set())
        # A stop sequence may rightly end a reply before its first word.
        blank, ending = not stop_sequences(chat.settings), None
        try:
            for piece in _arrivals(pieces, is_over, pause):
                if cancelled.is_set():
                    return
                if piece is None:
                    error = _failure(reply.exception(), blank)
                    if in_full and (ending := _ending(ending, error)):
                        yield ending
                    if error:
                        raise error
                    return
                if isinstance(piece, Ending):
                    ending = piece
                elif in_full or isinstance(piece, str):
                    blank = blank and isinstance(piece, str) and not piece.strip()
                    yield piece
        finally:
            reply.cancel()


def _arrivals(
    pieces: SimpleQueue[Piece | None], is_over: threading.Event, pause: Pause | None
) -> Iterator[Piece | None]:
    while True:
        batch: list[Piece | None] = []
        with suppress(Empty):
            batch.append(pieces.get(timeout=POLL_SECONDS))
        batch += [pieces.get() for _ in range(pieces.qsize() if pause else 0)]
        for is_text, run in groupby(batch or [""], lambda piece: isinstance(piece, str)):
            alike = list(run)
            yield from ["".join(map(str, alike))] if is_text else alike
        # Waiting here, and not on the queue, spares a switch of threads for each piece.
        if batch and pause:
            is_over.wait(pause())


def beyond_plain_chat(chat: Chat, who: str, takes: Iterable[str] = ()) -> str | None:
    if "tools" in chat.settings or any(each["role"] == "tool" or each.get("tool_calls") for each in chat):
        return f"{who} cannot use tools. Leave out `tools`, tool calls and tool results, or use another model."
    return unknown_settings(chat.settings, who, takes)


def unknown_settings(settings: Settings, who: str, takes: Iterable[str]) -> str | None:
    names = ", ".join(f"`{name}`" for name in sorted(settings.keys() - takes))
    return f"{who} does not support {names}. Leave that out, or use another model." if names else None


def _chat_of(prompt: ProtectedPrompt) -> Chat:
    return Chat(prompt.as_chat(), prompt.settings)


def _ending(given: Ending | None, error: ProviderError | None) -> Ending | None:
    if error is None:
        return given or Ending()
    if error.code == "length":
        return given or Ending("length")
    return given if given and given.finish_reason == error.code else None


def _failure(error: BaseException | None, blank: bool) -> ProviderError | None:
    # A new exception, because the old one's text, causes and frames may hold the prompt.
    if isinstance(error, ProviderError):
        return ProviderError(error.code, error.message, nothing_sent=error.nothing_sent)
    if error:
        logger.error("A reply failed with an unexpected %s.", type(error).__name__)
        return ProviderError("internal")
    return ProviderError("empty") if blank else None

"""The one door through which a prompt reaches a model."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import final

from engine import Message, ProtectedPrompt
from sessions_app.providers.budget import messages_to_drop
from sessions_app.providers.errors import ProviderError

logger = logging.getLogger(__name__)

Chat = list[dict[str, str]]
Emit = Callable[[str], None]

POLL_SECONDS = 0.15


class Provider(ABC):
    def __init__(self, name: str, model: str, context_tokens: int) -> None:
        self.name = name
        self.model = model
        self._context_tokens = context_tokens

    def fit(self, messages: Sequence[Message]) -> int:
        """How many of the oldest messages after the system prompt to drop, in whole turns, to leave room to reply."""
        return messages_to_drop(messages, self._context_tokens)

    @final
    def stream(self, prompt: ProtectedPrompt, cancelled: threading.Event) -> Iterator[str]:
        """Make one request and yield its reply. A ProviderError may follow some text; cancelling raises nothing.

        While the model is silent it yields empty pieces, so that the caller can renew its lease and notice a Stop.
        """
        if type(prompt) is not ProtectedPrompt:
            raise TypeError(f"Only a ProtectedPrompt may be sent, not {type(prompt).__name__}.")
        return self._relay(prompt.as_chat(), cancelled)

    @abstractmethod
    def _begin(self, chat: Chat, emit: Emit) -> Future[None]:
        """Start the reply on another thread, so that no wait outlasts a Stop. Cancelling the future ends it."""

    def _relay(self, chat: Chat, cancelled: threading.Event) -> Iterator[str]:
        if cancelled.is_set():
            return
        pieces: SimpleQueue[str | None] = SimpleQueue()
        reply = self._begin(chat, pieces.put)
        reply.add_done_callback(lambda _: pieces.put(None))
        blank = True
        try:
            while not cancelled.is_set():
                try:
                    piece = pieces.get(timeout=POLL_SECONDS)
                except Empty:
                    yield ""
                    continue
                if piece is None:
                    _raise_if_failed(reply.exception(), blank)
                    return
                blank = blank and piece.isspace()
                yield piece
        finally:
            reply.cancel()


def _raise_if_failed(error: BaseException | None, blank: bool) -> None:
    # A new exception, because the old one's text, causes and frames may hold the prompt.
    if isinstance(error, ProviderError):
        raise ProviderError(error.code, error.message, nothing_sent=error.nothing_sent)
    if error:
        logger.error("A reply failed with an unexpected %s.", type(error).__name__)
        raise ProviderError("internal")
    if blank:
        raise ProviderError("empty")

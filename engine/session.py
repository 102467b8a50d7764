"""CAMPSession: the method wrapped around any function that calls a model."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from os import PathLike
from threading import Lock
from typing import Any, Self

from engine import session_file
from engine.masker import CAMPMasker, TurnResult
from engine.values.decision import Decision
from engine.values.messages import Message

FORMAT_VERSION = 1

Model = Callable[[str], str | Awaitable[str]]
ChatModel = Callable[[list[dict[str, str]]], str | Awaitable[str]]


class CAMPSession:
    """One conversation with a function that calls a model. Further options are CAMPMasker's."""

    def __init__(
        self,
        threshold: float = 2.0,
        alpha: float = 0.3,
        *,
        model: Model | ChatModel | None = None,
        takes_messages: bool = False,
        redact_blocked: bool = False,
        **options: Any,
    ) -> None:
        if model is not None and not callable(model):
            raise TypeError(f"A session wraps a function that returns the reply, not a {type(model).__name__}.")
        self._masker = CAMPMasker(threshold, alpha, **options)
        self._model: Callable[[Any], object] | None = model
        self._takes_messages = takes_messages
        self._redact_blocked = redact_blocked
        self._history: list[Message] = []
        self._lock = Lock()

    @classmethod
    def wrap(cls, fn: Model, threshold: float = 2.0, alpha: float = 0.3, **options: Any) -> Self:
        """`fn` takes one message, and returns the reply."""
        return cls(threshold, alpha, model=fn, **options)

    @classmethod
    def wrap_messages(cls, fn: ChatModel, threshold: float = 2.0, alpha: float = 0.3, **options: Any) -> Self:
        """`fn` takes the rewritten history as a list of {"role", "content"}, and returns the reply."""
        return cls(threshold, alpha, model=fn, takes_messages=True, **options)

    @property
    def cpe_score(self) -> float:
        return self._masker.conversation.state.score

    @property
    def triggered(self) -> bool:
        return self._masker.conversation.state.triggered

    @property
    def pseudonym_map(self) -> dict[str, str]:
        return self._masker.pseudonym_map

    def chat(self, text: str) -> str:
        """Screen the message, call the model with it, and restore the reply."""
        model = self._needed_model()
        result = self.process(text)
        if refusal := self._refusal(result):
            return refusal
        reply = model(self._request(result))
        if inspect.iscoroutine(reply):
            reply.close()
            raise TypeError("The wrapped function is async. Use `await session.achat(text)`.")
        return self._answered(result, reply)

    async def achat(self, text: str) -> str:
        """chat() for an event loop, which it never blocks. The function may be async or not."""
        model = self._needed_model()
        result = await asyncio.to_thread(self.process, text)
        if refusal := self._refusal(result):
            return refusal
        reply = await asyncio.to_thread(lambda: model(self._request(result)))
        if inspect.isawaitable(reply):
            reply = await reply
        return await asyncio.to_thread(self._answered, result, reply)

    def process(self, text: str) -> TurnResult:
        """Screen the next message without calling the model."""
        with self._lock:
            result = self._masker.process_turn(text, self._masker.turns)
            if result.decision is Decision.BLOCK:
                self._history = list(map(self._masker.conversation.redact, self._history))
            return result

    def demask(self, text: str) -> str:
        with self._lock:
            return self._masker.demask_response(text)

    def mask_messages(self, messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """process() for a whole history that the caller keeps, tool calls and results included."""
        with self._lock:
            try:
                return self._masker.mask_messages(messages)
            finally:
                self._history = list(map(self._masker.conversation.redact, self._history))

    def demask_message(self, message: Mapping[str, Any]) -> dict[str, Any]:
        with self._lock:
            return self._masker.demask_message(message)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON. It holds real values, though no blocked ones."""
        with self._lock:
            return {
                "version": FORMAT_VERSION,
                "masker": self._masker.to_dict(),
                "takes_messages": self._takes_messages,
                "redact_blocked": self._redact_blocked,
                "turns": self._masker.turns,
                "history": [message.to_dict() for message in self._history],
            }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], fn: Model | ChatModel | None = None) -> Self:
        """`fn` takes what the saved session's function took."""
        if not isinstance(data, Mapping) or "masker" not in data or data.get("version") != FORMAT_VERSION:
            raise ValueError(f"This is not a saved CAMP session of format version {FORMAT_VERSION}.")
        session = cls(model=fn)
        try:
            session._masker = CAMPMasker.from_dict(data["masker"])
            session._history = list(map(Message.from_dict, data["history"]))
            session._takes_messages, session._redact_blocked = data["takes_messages"], data["redact_blocked"]
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError("This saved session is damaged: a part is missing or of the wrong kind.") from error
        return session

    def save(self, path: str | PathLike[str], *, key: str | bytes | None = None) -> None:
        """Write a file that only its owner can read. With a Fernet `key`, it is encrypted."""
        session_file.write(path, self.to_dict(), key)

    @classmethod
    def load(
        cls, path: str | PathLike[str], fn: Model | ChatModel | None = None, *, key: str | bytes | None = None
    ) -> Self:
        return cls.from_dict(session_file.read(path, key), fn)

    def _needed_model(self) -> Callable[[Any], object]:
        if self._model is None:
            raise RuntimeError("This session has no model. Give a function to wrap() or load(), or use process().")
        return self._model

    def _refusal(self, result: TurnResult) -> str | None:
        goes_on = self._redact_blocked and not self._masker.conversation.policy.refuse_blocked
        return (self._masker.language_refusal if goes_on else self._masker.refusal)([result.message])

    def _request(self, result: TurnResult) -> str | list[dict[str, str]]:
        if not self._takes_messages:
            return result.sent_to_llm
        with self._lock:
            return self._masker.conversation.protect_call([*self._history, result.message]).as_chat()

    def _answered(self, result: TurnResult, reply: object) -> str:
        if not isinstance(reply, str):
            raise TypeError(f"The wrapped function must return a str, not {type(reply).__name__}.")
        with self._lock:
            restored = self._masker.read_reply(reply)
            # Only now, so that a message whose call failed is not sent twice by a retry.
            if self._takes_messages:
                self._history += [result.message, restored]
            return restored.text

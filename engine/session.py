"""CAMPSession: the method wrapped around any function that calls a model."""

from collections.abc import Callable
from typing import Any, Self

from engine.decision import Decision
from engine.entities import entity_type
from engine.masker import CAMPMasker, TurnResult

Model = Callable[[str], str]


class CAMPSession:
    """One conversation with a function from prompt to reply. Further options are CAMPMasker's."""

    def __init__(
        self,
        threshold: float = 2.0,
        alpha: float = 0.3,
        *,
        model: Model | None = None,
        redact_blocked: bool = False,
        **options: Any,
    ) -> None:
        self._masker = CAMPMasker(threshold, alpha, **options)
        self._model = model
        self._redact_blocked = redact_blocked
        self._turns = 0

    @classmethod
    def wrap(cls, fn: Model, threshold: float = 2.0, alpha: float = 0.3, **options: Any) -> Self:
        if not callable(fn):
            raise TypeError("wrap() needs a function that takes the prompt and returns the reply.")
        return cls(threshold, alpha, model=fn, **options)

    @property
    def cpe_score(self) -> float:
        return self._masker.conversation.state.score

    @property
    def triggered(self) -> bool:
        return self._masker.conversation.state.triggered

    def chat(self, text: str) -> str:
        """Screen the message, call the model with it, and restore the reply."""
        if self._model is None:
            raise RuntimeError("This session has no model. Make it with CAMPSession.wrap(fn), or use process().")
        result = self.process(text)
        policy = self._masker.conversation.policy
        if result.decision is Decision.BLOCK and (policy.refuse_blocked or not self._redact_blocked):
            blocked = {entity.entity_type for entity in result.entities} & policy.blocked_types
            labels = ", ".join(sorted(entity_type(name).label for name in blocked))
            return f"This message was not sent, because it holds blocked data ({labels}). Remove that and try again."
        reply = self._model(result.sent_to_llm)
        if not isinstance(reply, str):
            raise TypeError(f"The wrapped function must return a str, not {type(reply).__name__}.")
        return self.demask(reply)

    def process(self, text: str) -> TurnResult:
        """Screen the next message without calling the model."""
        result = self._masker.process_turn(text, self._turns)
        self._turns += 1
        return result

    def demask(self, text: str) -> str:
        return self._masker.demask_response(text)

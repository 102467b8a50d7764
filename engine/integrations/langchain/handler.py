"""CAMPCallbackHandler: scores a conversation, and stops a call that needs masking."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult

from engine.integrations.change import Change
from engine.integrations.guard import Changes, Guard
from engine.integrations.langchain.messages import masked
from engine.integrations.langchain.models import is_guarded
from engine.masker import CAMPMasker, TurnResult
from engine.values.errors import CallStopped
from engine.values.messages import Role

_CANNOT_MASK = (
    "This call holds personal data that must be hidden, and a LangChain callback cannot change what is sent, "
    "so it was stopped. Wrap the chain with CAMPChain.from_runnable(), which masks it."
)
_UNCHANGED = Change(lambda part: part, lambda _: True)


class CAMPCallbackHandler(BaseCallbackHandler):
    """Watches one conversation. Further options are CAMPMasker's."""

    # Otherwise LangChain logs the error and sends the request.
    raise_error = True

    def __init__(self, threshold: float = 2.0, alpha: float = 0.3, **options: Any) -> None:
        self._guard = Guard(CAMPMasker(threshold, alpha, **options))

    @classmethod
    def of(cls, guard: Guard) -> Self:
        handler = cls()
        handler._guard = guard
        return handler

    @property
    def cpe_score(self) -> float:
        return self._guard.masker.conversation.state.score

    @property
    def triggered(self) -> bool:
        return self._guard.masker.conversation.state.triggered

    @property
    def pseudonym_map(self) -> dict[str, str]:
        return self._guard.masker.pseudonym_map

    @property
    def last_result(self) -> TurnResult | None:
        """The result for the latest user message."""
        return self._guard.masker.last_result

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, metadata: Any = None, **kwargs: Any
    ) -> None:
        for request in messages:
            self._check(partial(masked, request), metadata)

    def on_llm_start(self, serialized: Any, prompts: list[str], *, metadata: Any = None, **kwargs: Any) -> None:
        self._check(lambda changes: changes(Role.USER).data(prompts), metadata)

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        """The reply stays as it is. Reading it lets the next message be understood as its answer."""
        for replies in response.generations:
            for reply in replies:
                self._guard.restoring.text(reply.text)

    def _check(self, rebuild: Callable[[Changes], object], metadata: Any) -> None:
        if self._guard.mask(rebuild) != rebuild(lambda _: _UNCHANGED) and not is_guarded(metadata):
            raise CallStopped(_CANNOT_MASK)

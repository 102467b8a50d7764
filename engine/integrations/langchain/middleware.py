"""CAMPMiddleware: CAMP as middleware of create_agent()."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.runnables import ensure_config
from langchain_core.runnables.config import var_child_runnable_config

from engine.integrations.conversations import Conversations
from engine.integrations.langchain.models import guarded
from engine.integrations.langchain.runs import Runs, tools_caller

Value = TypeVar("Value")

_ADVICE = "Put CAMPMiddleware last, after any middleware that changes or calls a model."


class CAMPMiddleware(Runs, AgentMiddleware):  # type: ignore[misc]
    """The agent's state and tools keep real values. Further options are CAMPMasker's, and `max_conversations`."""

    def __init__(self, threshold: float = 2.0, alpha: float = 0.3, **options: Any) -> None:
        super().__init__(Conversations(threshold, alpha, **options))

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        with self._guarding(request) as guarded_request:
            return handler(guarded_request)

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        with self._guarding(request) as guarded_request:
            return await handler(guarded_request)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Value]) -> Value:
        """Lets a guarded agent or chain that the tool runs join the conversation."""
        with _setting(tools_caller, self._run(ensure_config(), _ADVICE)):
            return handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Value]]
    ) -> Value:
        with _setting(tools_caller, self._run(ensure_config(), _ADVICE)):
            return await handler(request)

    @contextmanager
    def _guarding(self, request: ModelRequest) -> Iterator[ModelRequest]:
        """The model is swapped, not the messages, since streamed tokens go from it straight to the caller."""
        config = ensure_config()
        run = self._run(config, _ADVICE)
        with _setting(var_child_runnable_config, run.added_to(config)):
            yield request.override(model=guarded(request.model, run.guard))


@contextmanager
def _setting(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)

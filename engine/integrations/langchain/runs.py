"""Which conversation a run belongs to, and how that reaches what the run calls."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.runnables import RunnableConfig, ensure_config

from engine.integrations.conversations import Conversations
from engine.integrations.guard import Guard
from engine.integrations.langchain.handler import CAMPCallbackHandler
from engine.integrations.langchain.models import is_guarded
from engine.values.errors import CallStopped

_CONVERSATION_KEYS = {"thread_id", "session_id", "conversation_id", "user_id"}


class Run(BaseCallbackHandler):
    """Travels with a run's callbacks to each model in it, and stops one that starts unguarded."""

    raise_error = True
    run_inline = True

    def __init__(self, guard: Guard, names: frozenset[tuple[str, str]], *, is_patched: bool, advice: str) -> None:
        self.guard = guard
        self.names = names
        self.is_patched = is_patched
        self._advice = advice

    def added_to(self, config: RunnableConfig) -> RunnableConfig:
        callbacks = config.get("callbacks")
        if not isinstance(callbacks, BaseCallbackManager):
            return {**config, "callbacks": [*(callbacks or ()), self]}
        callbacks = callbacks.copy()
        callbacks.add_handler(self, inherit=True)
        return {**config, "callbacks": callbacks}

    def on_llm_start(self, *args: Any, metadata: dict[str, Any] | None = None, **kwargs: Any) -> None:
        if not is_guarded(metadata):
            raise CallStopped(f"CAMP stopped a model that it could not guard. {self._advice}")

    on_chat_model_start = on_llm_start


# The run whose tool is running. An agent's middleware cannot add to a tool's callbacks.
tools_caller: ContextVar[Run | None] = ContextVar("camp_tools_caller", default=None)


class Runs:
    """What CAMPChain and CAMPMiddleware share: conversations that a config names."""

    def __init__(self, conversations: Conversations, more_keys: Iterable[str] = ()) -> None:
        self._conversations = conversations
        self._keys = _CONVERSATION_KEYS.union(more_keys)

    @property
    def handler(self) -> CAMPCallbackHandler:
        """The state of the conversation that ran last."""
        return CAMPCallbackHandler.of(self._conversations.latest)

    def handler_for(self, config: RunnableConfig | None) -> CAMPCallbackHandler:
        return CAMPCallbackHandler.of(self._conversations.guard(self._key(config)))

    def forget(self, config: RunnableConfig | None = None) -> None:
        """Drop the vault and score of the conversation that this config names."""
        self._conversations.forget(self._key(config))

    def _key(self, config: RunnableConfig | None) -> frozenset[tuple[str, str]] | None:
        given = ensure_config(config).get("configurable", {})
        return frozenset((name, str(given[name])) for name in self._keys if given.get(name) is not None) or None

    def _run(self, config: RunnableConfig, advice: str, *, is_patched: bool = False) -> Run:
        key, around = self._key(config), runs_around(config.get("callbacks"))
        names, outer = key or frozenset(), around[-1] if around else tools_caller.get()
        guard = self._conversations.guard(key, outer.guard if outer and names <= outer.names else None)
        return Run(guard, names, is_patched=is_patched or any(run.is_patched for run in around), advice=advice)


def runs_around(callbacks: object) -> list[Run]:
    """The innermost comes last."""
    return [*_runs(ensure_config().get("callbacks")), *_runs(callbacks)]


def _runs(callbacks: object) -> Iterator[Run]:
    if isinstance(callbacks, Run):
        yield callbacks
    elif isinstance(callbacks, BaseCallbackManager):
        yield from _runs(callbacks.handlers)
    elif isinstance(callbacks, list):
        for item in callbacks:
            yield from _runs(item)

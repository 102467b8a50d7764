"""CAMPChain: any runnable, with CAMP between it and its models."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.messages import BaseMessage
from langchain_core.runnables import ConfigurableFieldSpec, Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.base import RunnableLike, coerce_to_runnable
from langchain_core.runnables.config import run_in_executor

from engine.integrations.conversations import Conversations
from engine.integrations.guard import Changes, Guard, Source
from engine.integrations.langchain.handler import CAMPCallbackHandler
from engine.integrations.langchain.messages import masked, masked_content, restored
from engine.integrations.langchain.models import GuardCarrier, innermost_carrier, wrap_entry_points
from engine.integrations.langchain.search import holds_model
from engine.integrations.langchain.streams import Outputs, restore_async_stream, restore_stream

_CONVERSATION_KEYS = {"thread_id", "session_id", "conversation_id", "user_id"}
_ROLES = {
    **dict.fromkeys(("user", "human"), Source.USER),
    **dict.fromkeys(("assistant", "ai"), Source.MODEL),
    **dict.fromkeys(("system", "developer", "tool"), Source.OTHER),
}


class CAMPChain(Runnable[Any, Any]):
    """Prompts, memory, retrievers and tools work with real values. Only the models get stand-ins.

    A runnable with no LangChain model in it is taken for the model: its input is masked and its output restored.
    `is_model` settles that, where looking into the runnable cannot.
    """

    def __init__(
        self,
        runnable: RunnableLike[Any, Any],
        threshold: float = 2.0,
        alpha: float = 0.3,
        *,
        is_model: bool | None = None,
        **options: Any,
    ) -> None:
        wrap_entry_points()
        self.runnable: Runnable[Any, Any] = coerce_to_runnable(runnable)
        self._conversations = Conversations(threshold, alpha, **options)
        self._is_the_model = not holds_model(self.runnable) if is_model is None else is_model
        self._keys = sorted(_CONVERSATION_KEYS | {spec.id for spec in self.config_specs if spec.is_shared})

    @classmethod
    def from_runnable(
        cls, runnable: RunnableLike[Any, Any], threshold: float = 2.0, alpha: float = 0.3, **options: Any
    ) -> Self:
        """Further options are CAMPMasker's, `is_model` and `max_conversations`."""
        return cls(runnable, threshold, alpha, **options)

    @property
    def handler(self) -> CAMPCallbackHandler:
        """The state of the conversation that ran last."""
        return CAMPCallbackHandler.of(self._conversations.latest)

    def handler_for(self, config: RunnableConfig | None) -> CAMPCallbackHandler:
        return CAMPCallbackHandler.of(self._conversations.guard(self._key(config)))

    def forget(self, config: RunnableConfig | None = None) -> None:
        """Drop the vault and score of the conversation that this config names."""
        self._conversations.forget(self._key(config))

    @property
    def config_specs(self) -> list[ConfigurableFieldSpec]:
        return self.runnable.config_specs

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.runnable.get_input_schema(config)

    def get_output_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.runnable.get_output_schema(config)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        guard, config = self._start(config)
        output = self.runnable.invoke(self._input(guard, input), config, **kwargs)
        return _restored_output(guard, output) if self._is_the_model else output

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        guard, config = self._start(config)
        output = await self.runnable.ainvoke(await run_in_executor(None, self._input, guard, input), config, **kwargs)
        return await run_in_executor(None, _restored_output, guard, output) if self._is_the_model else output

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        guard, config = self._start(config)
        chunks = self.runnable.stream(self._input(guard, input), config, **kwargs)
        yield from restore_stream(chunks, _outputs(guard)) if self._is_the_model else chunks

    async def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        guard, config = self._start(config)
        chunks = self.runnable.astream(await run_in_executor(None, self._input, guard, input), config, **kwargs)
        async for chunk in restore_async_stream(chunks, _outputs(guard)) if self._is_the_model else chunks:
            yield chunk

    def _key(self, config: RunnableConfig | None) -> frozenset[tuple[str, str]] | None:
        given = ensure_config(config).get("configurable", {})
        return frozenset((name, str(given[name])) for name in self._keys if given.get(name) is not None) or None

    def _start(self, config: RunnableConfig | None) -> tuple[Guard, RunnableConfig]:
        config = ensure_config(config)
        key, callbacks = self._key(config), config.get("callbacks")
        names, outer = key or frozenset(), innermost_carrier(callbacks)
        guard = self._conversations.guard(key, outer.guard if outer and names <= outer.names else None)
        carrier = GuardCarrier(guard, names)
        if isinstance(callbacks, BaseCallbackManager):
            callbacks = callbacks.copy()
            callbacks.add_handler(carrier, inherit=True)
        else:
            callbacks = [*(callbacks or ()), carrier]
        return guard, {**config, "callbacks": callbacks}

    def _input(self, guard: Guard, input: Any) -> Any:
        return guard.mask(partial(_masked_input, input)) if self._is_the_model else input


def _masked_input(input: Any, changes: Changes) -> Any:
    def message(value: object) -> Any:
        match value:
            case BaseMessage():
                return masked([value], changes)[0]
            case (str(role), content) if role in _ROLES:
                pair = role, masked_content(content, changes, _ROLES[role])
                return list(pair) if isinstance(value, list) else pair
            case {"role": str(role), **rest} if role in _ROLES:
                source = _ROLES[role]
                content = {"content": masked_content(rest.pop("content"), changes, source)} if "content" in rest else {}
                return {"role": role, **content, **changes(source).data(rest)}
        return None

    return replace(changes(Source.USER), special=message).data(input)


def _restored_output(guard: Guard, output: Any) -> Any:
    if isinstance(output, str):
        return guard.restore(output)

    def message(value: object) -> BaseMessage | None:
        return restored(value, guard) if isinstance(value, BaseMessage) else None

    return replace(guard.restoring, special=message).data(output)


def _outputs(guard: Guard) -> Outputs:
    return Outputs(guard, partial(_restored_output, guard))

"""CAMPChain: any runnable, with CAMP between it and its models."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

from langchain_core.messages import BaseMessage
from langchain_core.runnables import ConfigurableFieldSpec, Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.base import RunnableLike, coerce_to_runnable
from langchain_core.runnables.config import run_in_executor

from engine.integrations.conversations import Conversations
from engine.integrations.guard import Changes, Guard
from engine.integrations.langchain.messages import masked, masked_content, restored
from engine.integrations.langchain.models import guarded, with_models
from engine.integrations.langchain.patch import wrap_entry_points
from engine.integrations.langchain.runs import Runs
from engine.integrations.langchain.search import holds_model, may_call_model, reach_of
from engine.integrations.langchain.streams import Outputs, restore_async_stream, restore_stream
from engine.values.messages import Role

_ADVICE = "Pass is_model=False if the model is out of sight. It must use BaseChatModel's or BaseLLM's calls."
_ROLES = {
    **dict.fromkeys(("user", "human"), Role.USER),
    **dict.fromkeys(("assistant", "ai"), Role.ASSISTANT),
    **dict.fromkeys(("system", "developer"), Role.SYSTEM),
    "tool": Role.TOOL,
}


class CAMPChain(Runs, Runnable[Any, Any]):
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
        self.runnable: Runnable[Any, Any] = coerce_to_runnable(runnable)
        keys = (spec.id for spec in self.config_specs if spec.is_shared)
        super().__init__(Conversations(threshold, alpha, **options), keys)
        self._is_the_model = not holds_model(self.runnable) if is_model is None else is_model
        # What is left once the models that can be swapped are taken out.
        self._is_patched = is_model is False or may_call_model(with_models(self.runnable, reach_of))
        if self._is_patched:
            wrap_entry_points()

    @classmethod
    def from_runnable(
        cls, runnable: RunnableLike[Any, Any], threshold: float = 2.0, alpha: float = 0.3, **options: Any
    ) -> Self:
        """Further options are CAMPMasker's, `is_model` and `max_conversations`."""
        return cls(runnable, threshold, alpha, **options)

    @property
    def config_specs(self) -> list[ConfigurableFieldSpec]:
        return self.runnable.config_specs

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.runnable.get_input_schema(config)

    def get_output_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.runnable.get_output_schema(config)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        runnable, guard, config = self._start(config)
        output = runnable.invoke(self._input(guard, input), config, **kwargs)
        return _restored_output(guard, output) if self._is_the_model else output

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        runnable, guard, config = self._start(config)
        output = await runnable.ainvoke(await run_in_executor(None, self._input, guard, input), config, **kwargs)
        return await run_in_executor(None, _restored_output, guard, output) if self._is_the_model else output

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        runnable, guard, config = self._start(config)
        chunks = runnable.stream(self._input(guard, input), config, **kwargs)
        yield from restore_stream(chunks, _outputs(guard)) if self._is_the_model else chunks

    async def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        runnable, guard, config = self._start(config)
        chunks = runnable.astream(await run_in_executor(None, self._input, guard, input), config, **kwargs)
        async for chunk in restore_async_stream(chunks, _outputs(guard)) if self._is_the_model else chunks:
            yield chunk

    def _start(self, config: RunnableConfig | None) -> tuple[Runnable[Any, Any], Guard, RunnableConfig]:
        config = ensure_config(config)
        run = self._run(config, _ADVICE, is_patched=self._is_patched)
        return guarded(self.runnable, run.guard), run.guard, run.added_to(config)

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
                writer = _ROLES[role]
                content = {"content": masked_content(rest.pop("content"), changes, writer)} if "content" in rest else {}
                return {"role": role, **content, **changes(writer).data(rest)}
        return None

    return replace(changes(Role.USER), special=message).data(input)


def _restored_output(guard: Guard, output: Any) -> Any:
    def message(value: object) -> BaseMessage | None:
        return restored(value, guard) if isinstance(value, BaseMessage) else None

    return replace(guard.restoring, special=message).data(output)


def _outputs(guard: Guard) -> Outputs:
    return Outputs(guard, partial(_restored_output, guard))

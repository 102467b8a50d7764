"""A guarded copy of a model, and of a chain of them. The caller's own objects stay as they are."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.outputs import ChatGeneration, ChatResult, LLMResult
from langchain_core.runnables import (
    RunnableAssign,
    RunnableBinding,
    RunnableBranch,
    RunnableParallel,
    RunnableSequence,
    RunnableWithFallbacks,
)
from langchain_core.runnables.base import RunnableEach
from langchain_core.runnables.config import run_in_executor
from langchain_core.runnables.retry import RunnableRetry

from engine.integrations.errors import refuse_provider_history
from engine.integrations.guard import Changes, Guard
from engine.integrations.langchain import streams
from engine.integrations.langchain.messages import masked, restored
from engine.values.messages import Role

_MARK = "camp_guarded"
_PROVIDER_HISTORY = ("previous_response_id", "conversation")
# These run nothing but what their public fields hold.
_COMPOSITIONS = (
    RunnableAssign,
    RunnableBinding,
    RunnableBranch,
    RunnableEach,
    RunnableParallel,
    RunnableRetry,
    RunnableSequence,
    RunnableWithFallbacks,
)


def is_guarded(metadata: Mapping[str, Any] | None) -> bool:
    return bool(metadata and metadata.get(_MARK))


def guarded(runnable: Any, guard: Guard) -> Any:
    return with_models(
        runnable, lambda model: model if is_guarded(model.metadata) else _GuardedCalls(model, guard).copy()
    )


def with_models(item: Any, change: Callable[[BaseChatModel | BaseLLM], object]) -> Any:
    """A copy with each model changed, as far as LangChain's own ways of composing them reach."""
    if isinstance(item, BaseChatModel | BaseLLM):
        return change(item)
    if isinstance(item, _COMPOSITIONS) and type(item).__module__.startswith("langchain_core."):
        return item.model_copy(update={name: with_models(value, change) for name, value in item})
    if type(item) is dict:
        return {name: with_models(value, change) for name, value in item.items()}
    if type(item) in (list, tuple):
        return type(item)(with_models(value, change) for value in item)
    return item


class _GuardedCalls:
    """The four methods through which a model reaches its provider.

    The real model gets no run manager, through which it would hand stand-ins to callbacks. The tokens that they
    are owed come from LangChain's own loop for a chat model, and from here for a text model.
    """

    def __init__(self, model: BaseChatModel | BaseLLM, guard: Guard) -> None:
        self._model: Any = model
        self._guard = guard
        self._is_chat = isinstance(model, BaseChatModel)

    def copy(self) -> Any:
        copy = self._model.model_copy(update={"metadata": {**(self._model.metadata or {}), _MARK: True}})
        vars(copy).update(_generate=self.generate, _agenerate=self.agenerate)
        vars(copy).update(_stream=self.stream, _astream=self.astream)
        # A model's native event stream would go round the four. Without it, LangChain makes events from chunks.
        vars(copy).update(_stream_chat_model_events=None, _astream_chat_model_events=None)
        return copy

    def generate(self, request: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any) -> Any:
        request, kwargs = self._mask(request, kwargs)
        return self._restore(self._model._generate(request, stop=stop, **kwargs))

    async def agenerate(self, request: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any) -> Any:
        request, kwargs = await run_in_executor(None, self._mask, request, kwargs)
        result = await self._model._agenerate(request, stop=stop, **kwargs)
        return await run_in_executor(None, self._restore, result)

    def stream(self, request: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any) -> Iterator[Any]:
        request, kwargs = self._mask(request, kwargs)
        for chunk in streams.restore_stream(self._model._stream(request, stop=stop, **kwargs), self._restorer()):
            if run_manager and not self._is_chat:
                run_manager.on_llm_new_token(chunk.text, chunk=chunk)
            yield chunk

    async def astream(
        self, request: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        request, kwargs = await run_in_executor(None, self._mask, request, kwargs)
        chunks = self._model._astream(request, stop=stop, **kwargs)
        async for chunk in streams.restore_async_stream(chunks, self._restorer()):
            if run_manager and not self._is_chat:
                await run_manager.on_llm_new_token(chunk.text, chunk=chunk)
            yield chunk

    def _mask(self, request: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        settings = {**(getattr(self._model, "model_kwargs", None) or {}), **kwargs}
        refuse_provider_history(settings, _PROVIDER_HISTORY)
        if settings.get("instructions"):
            kwargs = kwargs | {"instructions": settings["instructions"]}
        return self._guard.mask(partial(self._rebuild, request, kwargs))

    def _rebuild(self, request: Any, kwargs: dict[str, Any], changes: Changes) -> tuple[Any, dict[str, Any]]:
        if instructions := kwargs.get("instructions"):
            kwargs = kwargs | {"instructions": changes(Role.SYSTEM).data(instructions)}
        return masked(request, changes) if self._is_chat else changes(Role.USER).data(request), kwargs

    def _restore(self, result: ChatResult | LLMResult) -> ChatResult | LLMResult:
        guard, generations = self._guard, list[Any]()
        if isinstance(result, ChatResult):
            generations += (
                ChatGeneration(message=restored(reply.message, guard), generation_info=reply.generation_info)
                for reply in result.generations
            )
        else:
            for replies in result.generations:
                generations.append(
                    [reply.model_copy(update={"text": guard.restoring.text(reply.text)}) for reply in replies]
                )
        return result.model_copy(update={"generations": generations})

    def _restorer(self) -> streams.Restorer:
        return streams.ChatGenerations(self._guard) if self._is_chat else streams.Completions(self._guard)

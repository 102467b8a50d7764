"""Reaching the models inside a chain or agent.

LangChain has no hook that may change a request: callbacks get copies, and their results are ignored. Nor can a
model be swapped once a graph has closed over it. So the entry points of the two base classes are wrapped. A call
that carries a GuardCarrier runs on a guarded copy of its model, and any other call runs as before.
"""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import cache, partial, wraps
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.outputs import ChatGeneration, ChatResult, LLMResult
from langchain_core.runnables import ensure_config
from langchain_core.runnables.config import run_in_executor

from engine.integrations.errors import CallStopped, refuse_provider_history
from engine.integrations.guard import Changes, Guard, Source
from engine.integrations.langchain import streams
from engine.integrations.langchain.messages import masked, restored

_MARK = "camp_guarded"
_ENTRY_POINTS = ("generate", "agenerate", "stream", "astream", "stream_events", "astream_events")
_PROVIDER_HISTORY = ("previous_response_id", "conversation")


def is_guarded(metadata: Mapping[str, Any] | None) -> bool:
    return bool(metadata and metadata.get(_MARK))


class GuardCarrier(BaseCallbackHandler):
    """Travels with a run's callbacks to each model in it, and stops one that starts unguarded."""

    raise_error = True
    run_inline = True

    def __init__(self, guard: Guard, names: frozenset[tuple[str, str]]) -> None:
        self.guard = guard
        self.names = names

    def on_llm_start(self, *args: Any, metadata: dict[str, Any] | None = None, **kwargs: Any) -> None:
        if not is_guarded(metadata):
            raise CallStopped("CAMPChain cannot guard this model: it does not use BaseChatModel's or BaseLLM's calls.")

    on_chat_model_start = on_llm_start


@cache
def wrap_entry_points() -> None:
    for base in (BaseChatModel, BaseLLM):
        for name in vars(base).keys() & _ENTRY_POINTS:
            setattr(base, name, _on_guarded_copy(vars(base)[name]))


def _on_guarded_copy(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @wraps(method)
    def entry_point(model: BaseChatModel | BaseLLM, /, *args: Any, **kwargs: Any) -> Any:
        if not is_guarded(model.metadata):
            given = signature.bind(model, *args, **kwargs).arguments
            callbacks = given.get("callbacks") or (given.get("config") or {}).get("callbacks")
            if carrier := innermost_carrier(callbacks):
                model = _GuardedCalls(model, carrier.guard).copy()
        return method(model, *args, **kwargs)

    return entry_point


def innermost_carrier(callbacks: object) -> GuardCarrier | None:
    carriers = [*_carriers(ensure_config().get("callbacks")), *_carriers(callbacks)]
    return carriers[-1] if carriers else None


def _carriers(callbacks: object) -> Iterator[GuardCarrier]:
    if isinstance(callbacks, GuardCarrier):
        yield callbacks
    elif isinstance(callbacks, BaseCallbackManager):
        yield from _carriers(callbacks.handlers)
    elif isinstance(callbacks, list):
        for item in callbacks:
            yield from _carriers(item)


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
            kwargs = kwargs | {"instructions": changes(Source.OTHER).data(instructions)}
        return masked(request, changes) if self._is_chat else changes(Source.USER).data(request), kwargs

    def _restore(self, result: ChatResult | LLMResult) -> ChatResult | LLMResult:
        guard, generations = self._guard, list[Any]()
        if isinstance(result, ChatResult):
            generations += (
                ChatGeneration(message=restored(reply.message, guard), generation_info=reply.generation_info)
                for reply in result.generations
            )
        else:
            for replies in result.generations:
                generations.append([reply.model_copy(update={"text": guard.restore(reply.text)}) for reply in replies])
        return result.model_copy(update={"generations": generations})

    def _restorer(self) -> streams.Restorer:
        return streams.ChatGenerations(self._guard) if self._is_chat else streams.Completions(self._guard)

"""The last resort, for a CAMPChain around a compiled graph or a function.

A model that such code has closed over, or makes as it runs, cannot be swapped, and LangChain has no hook for its
request: callbacks get copies, and their results are ignored. So the entry points of the two base classes are wrapped.
A call within such a CAMPChain runs on a guarded copy of its model, and any other call runs as before.
"""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from langchain_core.language_models import BaseChatModel, BaseLLM

from engine.integrations.langchain.models import guarded
from engine.integrations.langchain.runs import runs_around

_ENTRY_POINTS = ("generate", "agenerate", "stream", "astream", "stream_events", "astream_events")


@cache
def wrap_entry_points() -> None:
    for base in (BaseChatModel, BaseLLM):
        for name in vars(base).keys() & _ENTRY_POINTS:
            setattr(base, name, _on_guarded_copy(vars(base)[name]))


def _on_guarded_copy(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @wraps(method)
    def entry_point(model: BaseChatModel | BaseLLM, /, *args: Any, **kwargs: Any) -> Any:
        given = signature.bind(model, *args, **kwargs).arguments
        runs = runs_around(given.get("callbacks") or (given.get("config") or {}).get("callbacks"))
        if runs and runs[-1].is_patched:
            model = guarded(model, runs[-1].guard)
        return method(model, *args, **kwargs)

    return entry_point

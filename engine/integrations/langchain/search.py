"""Looking into a runnable for LangChain models, and for code that may call one."""

import inspect
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from types import CellType, CodeType, FunctionType

from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.runnables import Runnable

_MOST_OBJECTS = 20_000
_EMPTY_CELL = CellType()
_FRAMEWORK = ("langchain", "langgraph")
_PLUMBING = {"builtins", "functools", "operator", "typing"}


def holds_model(runnable: object) -> bool:
    """A wrong no sends nothing real, but the runnable and its tools then work with stand-ins."""
    return any(map(_is_or_makes_model, islice(_within(runnable), _MOST_OBJECTS)))


def may_call_model(runnable: object) -> bool:
    """A wrong no sends nothing: the run stops the model that it did not expect."""
    return any(
        count == _MOST_OBJECTS or _is_or_makes_model(item) or _is_unknown_code(item)
        for count, item in enumerate(_within(runnable))
    )


def reach_of(model: BaseChatModel | BaseLLM) -> object:
    """Where a model may keep another, to which it hands its calls."""
    methods = [method for method in vars(type(model)).values() if _is_unknown_code(method) and holds_model(method)]
    return vars(model), model.__pydantic_private__, methods


def _within(start: object) -> Iterator[object]:
    waiting = [start]
    seen: dict[int, object] = {}
    while waiting:
        item = waiting.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            yield item
            waiting += _parts(item)


def _is_unknown_code(item: object) -> bool:
    if inspect.isclass(item) or not (callable(item) or isinstance(item, Runnable)):
        return False
    module = (item if inspect.isfunction(item) else type(item)).__module__ or ""
    return inspect.ismethod(item) or not (module.startswith(_FRAMEWORK) or module in _PLUMBING)


def _is_or_makes_model(item: object) -> bool:
    if inspect.isfunction(item):
        return item.__name__ == "init_chat_model"
    kind = item if inspect.isclass(item) else type(item)
    # The model that init_chat_model() makes on each call has no public class.
    is_model = BaseChatModel in kind.__mro__ or BaseLLM in kind.__mro__ or kind.__name__ == "_ConfigurableModel"
    return is_model and not inspect.isabstract(kind)


def _parts(item: object) -> Iterable[object]:
    if isinstance(item, dict):
        return item.values()
    if isinstance(item, list | tuple):
        return item
    if isinstance(item, partial):
        return item.func, item.args, item.keywords
    if inspect.ismethod(item):
        return item.__func__, getattr(item.__self__, "__dict__", None)
    if inspect.isfunction(item):
        return _used_by(item)
    if not isinstance(item, type) and (isinstance(item, Runnable) or type(item).__module__.startswith(_FRAMEWORK)):
        return getattr(item, "__dict__", {}).values()
    return ()


def _used_by(function: FunctionType) -> list[object]:
    used = [cell.cell_contents for cell in function.__closure__ or () if cell != _EMPTY_CELL]
    if (function.__module__ or "").startswith(_FRAMEWORK):
        return used
    names = set(_names(function.__code__))
    used += map(function.__globals__.get, names & function.__globals__.keys())
    # As in `bot.model` or `settings.model`.
    return used + [inspect.getattr_static(owner, name, None) for owner in used for name in names]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)

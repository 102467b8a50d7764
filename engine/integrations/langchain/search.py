"""Whether a runnable holds a LangChain model, or must itself be taken for the model."""

import inspect
from collections.abc import Iterable
from functools import partial
from types import CellType

from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.runnables import Runnable

_MOST_OBJECTS = 20_000
_EMPTY_CELL = CellType()
_FRAMEWORK = ("langchain", "langgraph")


def holds_model(runnable: Runnable[object, object]) -> bool:
    """A wrong no is safe: the input is then masked as well as each request."""
    waiting: list[object] = [runnable]
    seen: dict[int, object] = {}
    while waiting and len(seen) < _MOST_OBJECTS:
        item = waiting.pop()
        # The model that init_chat_model() makes on each call has no public class.
        if isinstance(item, BaseChatModel | BaseLLM) or type(item).__name__ == "_ConfigurableModel":
            return True
        if id(item) not in seen:
            seen[id(item)] = item
            waiting += _parts(item)
    return False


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
        cells = (cell.cell_contents for cell in item.__closure__ or () if cell != _EMPTY_CELL)
        is_own_code = not (item.__module__ or "").startswith(_FRAMEWORK)
        return [*cells, *(item.__globals__.get(name) for name in item.__code__.co_names if is_own_code)]
    if not isinstance(item, type) and (isinstance(item, Runnable) or type(item).__module__.startswith(_FRAMEWORK)):
        return getattr(item, "__dict__", {}).values()
    return ()

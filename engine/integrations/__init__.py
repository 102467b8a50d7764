"""CAMP inside agent frameworks. Each is an optional extra, imported only with its own module."""

from importlib.util import find_spec

from engine.values.errors import CallStopped
from engine.values.extras import how_to_install

__all__ = ["CallStopped"]


def require(package: str, extra: str) -> None:
    if find_spec(package) is None:
        hint = f"This needs CAMP's extra [{extra}]. {how_to_install(extra)}"
        raise ModuleNotFoundError(hint, name=package)

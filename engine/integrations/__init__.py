"""CAMP inside agent frameworks. Each is an optional extra, imported only with its own module."""

from importlib.util import find_spec

from engine.values.errors import CallStopped

__all__ = ["CallStopped"]


def require(package: str, extra: str) -> None:
    if find_spec(package) is None:
        hint = f'This needs CAMP\'s "{extra}" extra. In CAMP\'s folder, run: pip install ".[{extra}]"'
        raise ModuleNotFoundError(hint, name=package)

"""A fact is a name and a line of text. The release's facts must still hold, and new ones may join them."""

import ast
import inspect
from collections.abc import Callable
from pathlib import Path

Facts = dict[str, str]
FOLDER = Path(__file__).parent


def released(part: str) -> Facts:
    lines = (FOLDER / f"{part}.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" :: ", 1) for line in lines)


def write(part: str, facts: Facts) -> None:
    lines = (f"{name} :: {fact}\n" for name, fact in facts.items())
    (FOLDER / f"{part}.txt").write_text("".join(lines), encoding="utf-8")


def broken(old: Facts, new: Facts) -> list[str]:
    return [
        f"{name} was {fact}, is {new.get(name, 'gone')}"
        for name, fact in old.items()
        if not _holds(fact, new.get(name))
    ]


def signature(function: Callable) -> str:
    """Names, order and defaults, without types. A default that is no literal is shown as `...`."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else _Shown(each.default))
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return f"{'async ' * inspect.iscoroutinefunction(function)}def{inspect.Signature(parameters)}"


class _Shown:
    def __init__(self, value: object) -> None:
        self.value = value

    def __repr__(self) -> str:
        try:
            ast.parse(repr(self.value))
        except SyntaxError:
            return "..."
        return repr(self.value)


def _holds(old: str, new: str | None) -> bool:
    if new is None or "def(" not in old or "def(" not in new:
        return old == new
    (old_kind, old_rest), (new_kind, new_rest) = old.split("def(", 1), new.split("def(", 1)
    return old_kind == new_kind and _takes_every_old_call(_arguments(old_rest), _arguments(new_rest))


def _arguments(text: str) -> ast.arguments:
    return ast.parse(f"def _({text}: ...").body[0].args


def _takes_every_old_call(old: ast.arguments, new: ast.arguments) -> bool:
    old_order, new_order = ([each.arg for each in side.posonlyargs + side.args] for side in (old, new))
    old_defaults, new_defaults = _defaults(old), _defaults(new)
    return (
        new_order[: len(old_order)] == old_order
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and old_defaults.keys() <= new_defaults.keys()
        and all(new_defaults[name] == default for name, default in old_defaults.items() if default)
        and all(default for name, default in new_defaults.items() if name not in old_defaults)
        and (not old.vararg or (bool(new.vararg) and new_order == old_order))
        and (not old.kwarg or bool(new.kwarg))
    )


def _defaults(arguments: ast.arguments) -> dict[str, str | None]:
    positional = arguments.posonlyargs + arguments.args
    values = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    return {
        each.arg: value and ast.unparse(value)
        for each, value in zip(positional + arguments.kwonlyargs, values, strict=True)
    }

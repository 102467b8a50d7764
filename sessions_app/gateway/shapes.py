"""Checks for a caller's JSON. Each takes a value and its place, and returns what is kept. No error quotes a value."""

import json
import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NoReturn

from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.limits import DEEPEST

Check = Callable[[Any, str], Any]

_UNFIT = re.compile("[\0\ud800-\udfff]")
_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def refuse(place: str, problem: str, code: str = "invalid_value") -> NoReturn:
    subject = f"'{place}'" if place else "The request body"
    raise GatewayError(400, f"{subject} {problem}.", param=place or None, code=code)


def decode(body: bytes) -> Any:
    try:
        return json.loads(body.decode("utf-8-sig"), parse_constant=_finite, parse_float=_finite)
    except UnicodeDecodeError:
        refuse("", "is not UTF-8", "invalid_json")
    except json.JSONDecodeError as error:
        refuse("", f"is not valid JSON, at line {error.lineno}, column {error.colno}", "invalid_json")
    except ValueError:
        refuse("", "holds NaN, Infinity or a number that is too large", "invalid_json")
    except RecursionError:
        too_deep("")


def _finite(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise ValueError
    return number


def too_deep(place: str) -> NoReturn:
    refuse(place, f"is nested more than {DEEPEST} levels deep")


def any_json(value: Any, place: str, depth: int = 0) -> Any:
    """Its keys are the caller's own text, so the place stops short of them."""
    if isinstance(value, str):
        text(value, place)
    elif isinstance(value, dict | list):
        if depth >= DEEPEST:
            too_deep(place)
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            any_json(inner, place, depth + 1)
    return value


def any_object(value: Any, place: str) -> Any:
    return any_json(_object(value, place), place)


def text(value: Any, place: str) -> str:
    if not isinstance(value, str):
        refuse(place, "must be a string", "invalid_type")
    if _UNFIT.search(value):
        refuse(place, "holds a NUL character or half of a surrogate pair")
    return value


def matching(pattern: str, in_words: str) -> Check:
    form = re.compile(pattern)
    return lambda value, place: value if form.fullmatch(text(value, place)) else refuse(place, f"must be {in_words}")


def flag(value: Any, place: str) -> bool:
    return value if isinstance(value, bool) else refuse(place, "must be true or false", "invalid_type")


def number(least: float, most: float) -> Check:
    def check(value: Any, place: str) -> Any:
        if type(value) not in (int, float) or not least <= value <= most:
            refuse(place, f"must be a number from {least} to {most}")
        return value

    return check


def whole(least: int, most: int) -> Check:
    def check(value: Any, place: str) -> int:
        if type(value) not in (int, float) or not least <= value <= most or value != int(value):
            refuse(place, f"must be a whole number from {least:,} to {most:,}")
        return int(value)

    return check


def one_of(*choices: str) -> Check:
    return lambda value, place: value if value in choices else refuse(place, f"must be one of: {', '.join(choices)}")


def dropped(value: Any, place: str) -> None:
    """Accepted, and neither sent nor stored."""


def unsupported(why: str, *, unless: Collection[Any] = ()) -> Check:
    """`unless` lists the values that ask for nothing."""
    return lambda value, place: (
        None if value in unless else refuse(place, f"is not supported: {why}", "unsupported_parameter")
    )


def list_of(check: Check, most: int) -> Check:
    def checked(value: Any, place: str) -> list[Any] | None:
        if not isinstance(value, list):
            refuse(place, "must be a list", "invalid_type")
        if len(value) > most:
            refuse(place, f"has {len(value):,} items, and the limit is {most:,}", "array_above_max_length")
        return [check(item, f"{place}[{index}]") for index, item in enumerate(value)] or None

    return checked


def fields(*required: str, **allowed: Check) -> Check:
    """An object with no other fields than these. A null is the same as no field."""

    def check(value: Any, place: str) -> dict[str, Any]:
        kept = {}
        for name, inner in _object(value, place).items():
            if inner is None:
                continue
            if name not in allowed:
                if not _FIELD_NAME.fullmatch(name):
                    refuse(place, "has a field that CAMP does not allow", "unknown_parameter")
                refuse(_within(place, name), "is not a field that CAMP allows. Leave it out", "unknown_parameter")
            if (checked := allowed[name](inner, _within(place, name))) is not None:
                kept[name] = checked
        for name in required:
            if name not in kept:
                refuse(_within(place, name), "is required, and may not be empty", "missing_required_parameter")
        return kept

    return check


def by(tag: str, kinds: Mapping[str, Check], refused: Mapping[str, str] | None = None) -> Check:
    """An object whose `tag` field says which kind it is. `refused` says why some known kinds are not taken."""

    def check(value: Any, place: str) -> Any:
        kind = _object(value, place).get(tag)
        if isinstance(kind, str) and refused and kind in refused:
            refuse(_within(place, tag), f"is '{kind}', which is not supported: {refused[kind]}", "unsupported_value")
        return kinds[one_of(*kinds)(kind, _within(place, tag))](value, place)

    return check


def _object(value: Any, place: str) -> dict[str, Any]:
    return value if isinstance(value, dict) else refuse(place, "must be a JSON object", "invalid_type")


def _within(place: str, name: str) -> str:
    return f"{place}.{name}" if place else name

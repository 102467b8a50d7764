"""A policy's own pattern. It runs on RE2, so no expression can stall screening."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import re2  # type: ignore[import-untyped]

from engine.values.entities import Entity
from engine.values.normalise import normalise

_MAX_LENGTH = 1000
CONTEXT_REACH = 60
CONTEXT_BOOST = 0.35
TYPE_NAME = re.compile(r"[A-Z][A-Z0-9_]{0,63}")
# Between them these hold every kind of position that an assertion such as \b or $ can tell apart.
_EMPTY_PROBES = ("", "a", " ", "aa  a \n\na\n \n")


class PatternError(ValueError):
    """A pattern that cannot be used, and why."""


@dataclass(frozen=True)
class Pattern:
    """A regular expression for one type. A `context` word near a match raises its score by 0.35."""

    recognizer: ClassVar[str] = "policy pattern"

    entity: str
    pattern: str
    score: float = 0.8
    context: tuple[str, ...] = ()
    must_match: tuple[str, ...] = ()
    must_not_match: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._check_fields()
        if _can_match_nothing(self.pattern):
            raise PatternError(f"The pattern for {self.entity} can match the empty string.")
        for name, wanted, fault in (("must_match", True, "misses"), ("must_not_match", False, "matches")):
            for number, example in enumerate(getattr(self, name), 1):
                if any(self.find(example)) != wanted:
                    which = f"example {number} of those that it {name.replace('_', ' ')}"
                    raise PatternError(f"The pattern for {self.entity} {fault} {which}.")

    @property
    def highest_score(self) -> float:
        return min(1.0, self.score + CONTEXT_BOOST * bool(self.context))

    def find(self, text: str) -> Iterator[Entity]:
        """Matches in the text as typed and as a reader sees it, with offsets as typed."""
        typed = text.encode(errors="replace").decode()  # RE2 takes no lone surrogates
        spans = {match.span() for match in _compile(self.pattern).finditer(typed)}
        if (plain := normalise(text)).text != typed:
            spans |= {plain.as_typed(*match.span()) for match in _compile(self.pattern).finditer(plain.text)}
        for start, end in sorted(spans):
            nearby = text[max(0, start - CONTEXT_REACH) : end + CONTEXT_REACH].lower()
            boost = CONTEXT_BOOST * any(word.lower() in nearby for word in self.context)
            yield Entity(self.entity, start, end, min(1.0, self.score + boost), recognizer=self.recognizer)

    def _check_fields(self) -> None:
        if not isinstance(self.entity, str) or not TYPE_NAME.fullmatch(self.entity):
            raise PatternError("A pattern's type must be capital letters, digits and underscores, such as EMPLOYEE_ID.")
        if not isinstance(self.pattern, str) or len(self.pattern) > _MAX_LENGTH:
            raise PatternError(f"The pattern for {self.entity} must be text of at most {_MAX_LENGTH} characters.")
        if isinstance(self.score, bool) or not isinstance(self.score, int | float) or not 0 < self.score <= 1:
            raise PatternError(f"The score for {self.entity} must be above 0 and at most 1.")
        for name in ("context", "must_match", "must_not_match"):
            items = getattr(self, name)
            if not isinstance(items, list | tuple) or not all(isinstance(item, str) and item for item in items):
                raise PatternError(f"The {name} of {self.entity} must be a list of texts, none of them empty.")
            object.__setattr__(self, name, tuple(items))


def _can_match_nothing(pattern: str) -> bool:
    expression = _compile(pattern)
    return any(expression.fullmatch(probe, at, at) for probe in _EMPTY_PROBES for at in range(len(probe) + 1))


def forget_expressions() -> None:
    _compile.cache_clear()
    re2.purge()


@lru_cache(maxsize=512)
def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except (re2.error, UnicodeError) as error:
        # RE2 quotes the expression after the colon, and an expression may spell out a value.
        cause = error.args[0].decode().partition(":")[0] if isinstance(error, re2.error) else "invalid character"
        raise PatternError(f"The pattern is not valid RE2, which has no look-around or \\1: {cause}.") from None

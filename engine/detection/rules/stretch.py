"""A rule for a stretch of text that holds any number of values: a list, a header, a link or a command."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from engine.detection.rules.rule import Rule
from engine.values.entities import Entity

Parts = Callable[[str], Iterable[tuple[int, int]]]


@dataclass(frozen=True)
class Stretch(Rule):
    """`value` matches the stretch, and `parts` says where in it the values are."""

    parts: Parts = field(kw_only=True)
    # Whether the next stretch may begin inside this one. Only for short ones, which are cheap to read again.
    overlaps: bool = field(default=False, kw_only=True)

    def _search(self, expression: re.Pattern[str], text: str) -> Iterator[Entity]:
        position = 0
        while match := expression.search(text, position):
            start = match.start("value")
            yield from (self.finding(start + left, start + right) for left, right in self.parts(match["value"]))
            position = match.start() + 1 if self.overlaps else match.end()


def each(expression: str, check: Callable[[re.Match[str]], object] = bool) -> Parts:
    """The parts that an expression finds: in each match, its last group that took part."""

    def parts(stretch: str) -> Iterator[tuple[int, int]]:
        return (match.span(match.lastindex or 0) for match in re.finditer(expression, stretch) if check(match))

    return parts

"""Working with stretches of a text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from engine.values.entities import Entity
from engine.values.messages import Message, Span


class Cover:
    """Stretches that are in order and do not overlap, to test others against."""

    def __init__(self, stretches: Iterable[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in stretches:
            self._starts.append(start)
            self._ends.append(end)

    def holds(self, start: int, end: int) -> bool:
        position = bisect_right(self._starts, start)
        return position > 0 and end <= self._ends[position - 1]

    def touches(self, start: int, end: int) -> bool:
        position = bisect_left(self._starts, end)
        return position > 0 and start < self._ends[position - 1]


def merged(entities: Iterable[Entity], rank: Callable[[Entity], int] = lambda entity: 0) -> list[Entity]:
    """Join overlapping entities. The type is that of the highest in rank, then the longest, then the first."""
    groups: list[list[Entity]] = []
    ends: list[int] = []
    for entity in sorted(entities, key=lambda entity: entity.start):
        if ends and entity.start < ends[-1]:
            groups[-1].append(entity)
            ends[-1] = max(ends[-1], entity.end)
        else:
            groups.append([entity])
            ends.append(entity.end)
    winners = (max(group, key=lambda entity: (rank(entity), entity.end - entity.start)) for group in groups)
    return [
        replace(winner, start=group[0].start, end=end) for winner, group, end in zip(winners, groups, ends, strict=True)
    ]


def gaps(start: int, end: int, spans: Iterable[Span]) -> Iterator[tuple[int, int]]:
    """The stretches between start and end that no span covers."""
    for span in spans:
        if span.start > start:
            yield start, span.start
        start = span.end
    if start < end:
        yield start, end


def rewrite(message: Message, change: Callable[[str, Span], tuple[str, Span]]) -> Message:
    """Replace the text under each span, and move the spans to match."""
    if not message.spans:
        return message
    pieces, spans, position = [], [], 0
    for piece, span in message.pieces():
        if span:
            piece, span = change(piece, span)
            spans.append(Span(position, position + len(piece), span.entity_type, span.form, span.value_id))
        pieces.append(piece)
        position += len(piece)
    return Message(message.role, "".join(pieces), tuple(spans))


def splice(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Replace stretches that are in order and do not overlap."""
    pieces, position = [], 0
    for start, end, replacement in edits:
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])

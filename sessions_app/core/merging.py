"""Two people's changes to one list of lines."""

from collections.abc import Iterator
from difflib import SequenceMatcher


def merge_lines(base: list[str], theirs: list[str], mine: list[str]) -> list[str]:
    """A line goes if either removed it. Where both wrote in one place, both are kept, theirs first."""
    removed: set[int] = set()
    written: dict[int, list[str]] = {}
    for side in (theirs, mine):
        for place, lines in _changes(base, side):
            removed.update(place)
            earlier = written.get(place.start, [])
            written[place.start] = earlier + [line for line in lines if line not in earlier]
    merged = []
    for index, line in enumerate(base):
        merged += written.get(index, []) + ([] if index in removed else [line])
    return merged + written.get(len(base), [])


def removed_and_added(before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
    changes = list(_changes(before, after))
    return [before[index] for place, _ in changes for index in place], [line for _, lines in changes for line in lines]


def _changes(before: list[str], after: list[str]) -> Iterator[tuple[range, list[str]]]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield range(start, end), after[new_start:new_end]

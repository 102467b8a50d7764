"""Run many rules over one text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import re2  # type: ignore[import-untyped]

from engine.detection.rules.rule import Rule
from engine.detection.tables import Cell, cells
from engine.entities import Entity

_HEADING_TAIL = re.compile(r"(?:[\W_]{0,3}(?:number|num|no|id|code|last|four|4|\d)){0,3}\W{0,2}", re.IGNORECASE)


class RuleSet:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self._labelled = [rule for rule in rules if rule.label]
        self._unlabelled = [rule for rule in rules if not rule.label]
        self._labels = re2.Set.SearchSet()
        for rule in self._labelled:
            self._labels.Add(f"(?i){rule.label_pattern}")
        # RE2 reports a failed search as no match. This entry always matches, which tells the two apart.
        self._labels.Add("^")
        self._labels.Compile()

    def find(self, text: str) -> Iterator[Entity]:
        for rule in (*self._unlabelled, *self.named_in(text)):
            yield from rule.find(text)
        for rule, cell in self.columns(text):
            for found in rule.find_unlabelled(text[cell.start : cell.end]):
                if found.start < 2:
                    yield replace(found, start=cell.start + found.start, end=cell.start + found.end)

    def named_in(self, text: str) -> list[Rule]:
        """The rules whose label may be in the text. One pass finds them, and the rest need not run."""
        matched = sorted(self._labels.Match(text) or ())
        return [self._labelled[index] for index in matched[:-1]] if matched else self._labelled

    def is_label(self, word: str) -> bool:
        return any(label[0] == word for rule in self.named_in(word) for label in rule.labels_in(word))

    def columns(self, text: str) -> Iterator[tuple[Rule, Cell]]:
        """Each table cell, with each rule that its heading names."""
        by_heading: dict[str, list[Rule]] = {}
        for cell in cells(text):
            if cell.heading not in by_heading:
                by_heading[cell.heading] = [rule for rule in self.named_in(cell.heading) if _heads(rule, cell.heading)]
            for rule in by_heading[cell.heading]:
                yield rule, cell


def _heads(rule: Rule, heading: str) -> bool:
    return any(_HEADING_TAIL.fullmatch(heading, label.end()) for label in rule.labels_in(heading))

"""Run many recognizers over one text."""

import re
from collections.abc import Iterator
from dataclasses import replace

import re2  # type: ignore[import-untyped]

from engine.detection.headings import labels_of
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import Rule
from engine.detection.rules.words import COMPOUND, NUMBER
from engine.detection.tables import Cell, cells, number_in
from engine.values.entities import Entity
from engine.values.progress import Stage, pausable, steps

# With less, RE2 keeps discarding and rebuilding its states on long prose.
_SEARCH_MEMORY = 24 << 20
_HEADING_TAIL = re.compile(rf"(?:[\W_]{{0,3}}(?:{NUMBER}|id|code|last|four|4|\d)){{0,3}}\W{{0,2}}", re.IGNORECASE)
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


class RuleSet:
    def __init__(self, *recognizers: Recognizer) -> None:
        self.recognizers = recognizers
        self.rules = rules = [rule for recognizer in recognizers for rule in recognizer.rules]
        cues = [(_label_cue(rule), rule.needs) for rule in rules]
        options = re2.Options()
        options.max_mem = _SEARCH_MEMORY
        self._cues = re2.Set.SearchSet(options)
        # The empty cue always matches. RE2 reports a failed search as no match, and this tells the two apart.
        distinct = sorted({"", *(cue for pair in cues for cue in pair)})
        index = {cue: self._cues.Add(f"(?i){cue}") for cue in distinct}
        self._cues.Compile()
        self._all_cues = frozenset(index.values())
        self._rule_cues = [(rule, index[label], index[needs]) for rule, (label, needs) in zip(rules, cues, strict=True)]

    def find(self, text: str) -> Iterator[Entity]:
        for rule in steps(self.candidates(text), Stage.RULES):
            yield from rule.find(text)
        for rule, cell in pausable(self.columns(text)):
            for found in rule.find_unlabelled(text[cell.start : cell.end]):
                if found.start < 2:
                    yield replace(found, start=cell.start + found.start, end=cell.start + found.end)
            start, end, readings = number_in(text, cell)
            if any(found.start == 0 for reading in readings for found in rule.find_unlabelled(reading)):
                yield rule.finding(start, end)

    def candidates(self, text: str) -> list[Rule]:
        """The rules that could match. One pass over the text finds them, and the rest need not run."""
        present = self._cues_in(text)
        return [rule for rule, label, needs in self._rule_cues if label in present and needs in present]

    def named_in(self, text: str) -> list[Rule]:
        """The rules whose label may be in the text."""
        present = self._cues_in(text)
        return [rule for rule, label, _ in self._rule_cues if label in present and rule.label]

    def _cues_in(self, text: str) -> frozenset[int]:
        # A label also starts at a hump, as in customerSsn.
        if (spaced := _HUMP.sub(" ", text)) != text:
            text += f"\n{spaced}"
        return frozenset(self._cues.Match(text) or self._all_cues)

    def is_label(self, word: str) -> bool:
        return any(label[0] == word for rule in self.named_in(word) for label in rule.labels_in(word))

    def columns(self, text: str) -> Iterator[tuple[Rule, Cell]]:
        """Each table cell, with each rule that its heading names."""
        by_heading: dict[str, list[Rule]] = {}
        for cell in cells(text):
            if cell.heading not in by_heading:
                by_heading[cell.heading] = [
                    rule for label in labels_of(cell.heading) for rule in self.named_in(label) if _heads(rule, label)
                ]
            for rule in by_heading[cell.heading]:
                yield rule, cell


def _label_cue(rule: Rule) -> str:
    return f"(?:^|[^a-z]){rule.label_pattern.replace(COMPOUND, '[a-z]*')}(?:[^a-z]|$)" if rule.label else ""


def _heads(rule: Rule, heading: str) -> bool:
    return any(_HEADING_TAIL.fullmatch(heading, label.end()) for label in rule.labels_in(heading))

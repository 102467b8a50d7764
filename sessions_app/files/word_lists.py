"""Counts a Word document's numbered paragraphs, as Word does when it shows them."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from sessions_app.core.errors import Refused
from sessions_app.files.limits import MOST_CHARACTERS, TOO_MUCH_TEXT
from sessions_app.files.list_numbers import spelled
from sessions_app.files.office import WORD as _W
from sessions_app.files.office import Element, Package

_LEVELS = 9
_LONGEST_PATTERN = 100
_MOST_ANCESTORS = 20
_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


class _Level(NamedTuple):
    start: int
    kind: str
    # Such as "%1.%2)".
    pattern: str
    is_in_digits: bool
    paragraph_style: str
    # An item above this depth starts the level again.
    restarts_above: int


class Lists:
    def __init__(self, package: Package) -> None:
        numbering = [package.xml(name) for name in package.targets(package.main, "numbering")]
        styles = [package.xml(name) for name in package.targets(package.main, "styles") if numbering]
        self._lists = _by_id(numbering, "num", "numId")
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        self._styles = _by_id(styles, "style", "styleId")
        # Each element is searched once, since any number of paragraphs may point at a huge one.
        self._value, self._place, self._levels = cache(_value), cache(_place), cache(_levels)
        self._list, self._inherited = cache(self._look_up), cache(self._inherit)
        # By definition and level, since lists that share a definition count on from each other.
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        # A table's row is joined before its length is checked.
        self._room = 2 * MOST_CHARACTERS

    def label(self, paragraph: Element) -> str:
        """Such as "2.1. ", or nothing. Ask once for each paragraph, in order."""
        if not self._lists or not len(paragraph):
            return ""
        style = _value(paragraph, "pPr/pStyle")
        place = self._inherited(style) | _place(paragraph)
        name = place.get("numId", "")
        if name not in self._lists or any(_has(paragraph, f"pPr/rPr/{gone}") for gone in ("del", "moveFrom")):
            return ""
        definition, levels, restarts = self._list(name)
        of_style = next((depth for depth, level in levels.items() if style and level.paragraph_style == style), 0)
        depth = _number(place.get("ilvl", ""), of_style)
        if depth not in levels:
            return ""
        counts = self._counts[definition]
        for at, level in levels.items():
            if at <= depth:
                is_counted = at in counts
                counts[at] = counts[at] + (at == depth) if is_counted else level.start
                if at in restarts and (at == depth or not is_counted):
                    counts[at] = restarts.pop(at)
            elif depth < level.restarts_above:
                counts.pop(at, None)
        label = _written(levels, counts, depth)
        self._room -= max(len(label), len(levels[depth].pattern))
        if self._room < 0:
            raise Refused(TOO_MUCH_TEXT)
        return label

    def _inherit(self, style: str) -> dict[str, str]:
        place: dict[str, str] = {}
        for _ in range(_MOST_ANCESTORS):
            if (element := self._styles.get(style)) is None:
                break
            place, style = self._place(element) | place, self._value(element, "basedOn")
        return place

    def _look_up(self, name: str) -> tuple[str, dict[int, _Level], dict[int, int]]:
        """A list's definition, its levels, and the numbers at which it starts some of them afresh."""
        definition = self._value(self._lists[name], "abstractNumId")
        if linked := self._value(self._definitions.get(definition), "numStyleLink"):
            definition = self._value(self._lists.get(self._inherited(linked).get("numId", "")), "abstractNumId")
        changes = self._lists[name].findall(f"{_W}lvlOverride")
        levels = self._levels(self._definitions.get(definition)) | _levels(*changes)
        restarts = {_depth(one): _number(start, 1) for one in changes if (start := _value(one, "startOverride"))}
        return definition, levels, restarts


def _place(holder: Element) -> dict[str, str]:
    """The list and the depth, as far as a paragraph or style itself sets them."""
    settings = _find(holder, "pPr/numPr")
    return {name: _value(settings, name) for name in ("numId", "ilvl") if _has(settings, name)}


def _levels(*holders: Element | None) -> dict[int, _Level]:
    found = {_depth(one): one for holder in holders if holder is not None for one in holder.iterfind(f"{_W}lvl")}
    return {
        depth: _Level(
            _number(_value(level, "start"), 0),
            _value(level, "numFmt"),
            _value(level, "lvlText")[:_LONGEST_PATTERN],
            _has(level, "isLgl"),
            _value(level, "pStyle"),
            _number(_value(level, "lvlRestart"), depth),
        )
        for depth, level in found.items()
        if depth < _LEVELS
    }


def _written(levels: dict[int, _Level], counts: dict[int, int], depth: int) -> str:
    own = levels[depth]

    def number(place: re.Match[str]) -> str:
        at = int(place[1]) - 1
        style = _STYLES.get(levels[at].kind, "") if at in levels and not own.is_in_digits else ""
        return spelled(counts[at], style, repeats_letters=True) if at in counts and own.kind != "none" else ""

    label = "" if own.kind == "bullet" else re.sub(r"%([1-9])", number, own.pattern).strip()
    return label and f"{'  ' * depth}{label} "


def _by_id(parts: list[Element], tag: str, key: str) -> dict[str, Element]:
    return {name: one for part in parts for one in part.iterfind(_W + tag) if (name := one.get(_W + key))}


def _find(parent: Element | None, path: str) -> Element | None:
    for step in path.split("/"):
        parent = None if parent is None else next(parent.iterchildren(_W + step), None)
    return parent


def _has(parent: Element | None, path: str) -> bool:
    return _find(parent, path) is not None


def _value(parent: Element | None, path: str) -> str:
    found = _find(parent, path)
    return "" if found is None else found.get(f"{_W}val", "")


def _depth(level: Element) -> int:
    return _number(level.get(f"{_W}ilvl", ""), 0)


def _number(written: str, default: int) -> int:
    return int(written) if re.fullmatch(r"\d{1,9}", written) else default

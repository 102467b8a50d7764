"""Counts a Word document's numbered paragraphs, as Word does when it shows them."""

import re
from collections import defaultdict

from sessions_app.files.list_numbers import spelled
from sessions_app.files.office import WORD as _W
from sessions_app.files.office import Element, Package

_LEVELS = 9
_LONGEST_LABEL = 100
_MOST_ANCESTORS = 20
_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


class Lists:
    def __init__(self, package: Package) -> None:
        numbering = [package.xml(name) for name in package.targets(package.main, "numbering")]
        styles = [package.xml(name) for name in package.targets(package.main, "styles") if numbering]
        self._lists = _by_id(numbering, "num", "numId")
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        self._styles = _by_id(styles, "style", "styleId")
        self._known: dict[str, tuple[str, dict[int, Element], dict[int, int]]] = {}
        # By definition and level, since lists that share a definition count on from each other.
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def label(self, paragraph: Element) -> str:
        """Such as "2.1. ", or nothing. Ask once for each paragraph, in order."""
        name = self._setting(paragraph, "numId")
        if name not in self._lists or any(_has(paragraph, f"pPr/rPr/{gone}") for gone in ("del", "moveFrom")):
            return ""
        definition, levels, restarts = self._known.get(name) or self._known.setdefault(name, self._look_up(name))
        style = _value(paragraph, "pPr/pStyle")
        of_style = next((depth for depth, level in levels.items() if style and _value(level, "pStyle") == style), 0)
        depth = _number(self._setting(paragraph, "ilvl"), of_style)
        if depth not in levels:
            return ""
        counts = self._counts[definition]
        for at, level in levels.items():
            start = _number(_value(level, "start"), 0)
            if at <= depth:
                is_counted = at in counts
                counts[at] = counts[at] + (at == depth) if is_counted else start
                if at in restarts and (at == depth or not is_counted):
                    counts[at] = restarts.pop(at)
            elif depth < _number(_value(level, "lvlRestart"), at):
                counts.pop(at, None)
        return _written(levels, counts, depth)

    def _setting(self, holder: Element | None, name: str) -> str:
        """A paragraph's own, or that of its style or the style's ancestors."""
        for _ in range(_MOST_ANCESTORS):
            if holder is None or _has(holder, f"pPr/numPr/{name}"):
                break
            holder = self._styles.get(_value(holder, "pPr/pStyle") or _value(holder, "basedOn"))
        return _value(holder, f"pPr/numPr/{name}")

    def _look_up(self, name: str) -> tuple[str, dict[int, Element], dict[int, int]]:
        """A list's definition, its levels, and the numbers at which it starts some of them afresh."""
        definition = _value(self._lists[name], "abstractNumId")
        if linked := _value(self._definitions.get(definition), "numStyleLink"):
            definition = _value(self._lists.get(self._setting(self._styles.get(linked), "numId")), "abstractNumId")
        changes = self._lists[name].findall(f"{_W}lvlOverride")
        holders = (holder for holder in (self._definitions.get(definition), *changes) if holder is not None)
        levels = {_depth(level): level for holder in holders for level in holder.iterfind(f"{_W}lvl")}
        restarts = {_depth(one): _number(start, 1) for one in changes if (start := _value(one, "startOverride"))}
        return definition, {depth: level for depth, level in levels.items() if depth < _LEVELS}, restarts


def _written(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    def number(place: re.Match[str]) -> str:
        at = int(place[1]) - 1
        style = "" if _has(levels[depth], "isLgl") else _STYLES.get(_value(levels.get(at), "numFmt"), "")
        return spelled(counts[at], style, repeats_letters=True) if at in counts else ""

    if _value(levels[depth], "numFmt") == "bullet":
        return ""
    pattern = _value(levels[depth], "lvlText")[:_LONGEST_LABEL]
    label = re.sub(r"%([1-9])", "" if _value(levels[depth], "numFmt") == "none" else number, pattern).strip()
    return label and f"{'  ' * depth}{label} "


def _by_id(parts: list[Element], tag: str, key: str) -> dict[str, Element]:
    return {name: one for part in parts for one in part.iterfind(_W + tag) if (name := one.get(_W + key))}


def _find(parent: Element | None, path: str) -> Element | None:
    return None if parent is None else parent.find("/".join(_W + step for step in path.split("/")))


def _has(parent: Element, path: str) -> bool:
    return _find(parent, path) is not None


def _value(parent: Element | None, path: str) -> str:
    found = _find(parent, path)
    return "" if found is None else found.get(f"{_W}val", "")


def _depth(level: Element) -> int:
    return _number(level.get(f"{_W}ilvl", ""), 0)


def _number(written: str, default: int) -> int:
    return int(written) if re.fullmatch(r"\d{1,9}", written) else default

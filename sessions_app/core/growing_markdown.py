"""Markdown that is still being written, rendered at a cost that does not grow with what came before.

Only a window of the source is rendered again. Finished blocks leave it. So does the middle of a long block, once a
trial shows that the shorter window ends in the same HTML.
"""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

from markdown_it.token import Token

from sessions_app.core.markdown import Mark, MarkedSource

_LONGEST_WINDOW = 600
_KEPT = 200
# A window that cannot be shortened is rendered again only once it has grown by this share.
_GROWTH = 1 / 8
# By this length a line can no longer turn out to be a list's next item.
_DECIDED = 12
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKERS = re.compile(r"(?:[ \t>]|(?:[-+*]|\d{1,9}[.)]|#{1,6})[ \t])*")
# How many of a block's first lines must stay as they are, for the rest to be read in the same way.
_HEAD_LINES = {"fence": 1, "table_open": 2}


class Edit(NamedTuple):
    """Take `drop` off the end of the HTML, and put `add` there."""

    drop: str
    add: str

    def applied_to(self, html: str) -> str:
        return html.removesuffix(self.drop) + self.add


class GrowingMarkdown:
    def __init__(self) -> None:
        self._marked = MarkedSource()
        self._finished: list[str] = []
        # The unfinished blocks: their source and HTML.
        self._source = self._html = ""
        # Their HTML is `_before`, and then the window's without its `_opening`.
        self._window = self._before = self._opening = ""
        self._unrendered = 0

    @property
    def html(self) -> str:
        """As the edits so far have left it."""
        return "".join(self._finished) + self._html

    def add(self, text: str, marks: Sequence[Mark] = ()) -> None:
        source = self._marked.add(text, marks)
        self._source += source
        self._window += source
        self._unrendered += len(source)

    def edit(self, *, at_once: bool = False) -> Edit | None:
        """What has changed since the last edit, unless that is nothing, or not yet worth its cost."""
        if not self._unrendered:
            return None
        if not at_once and self._unrendered < (len(self._window) - 2 * _LONGEST_WINDOW) * _GROWTH:
            return None
        old, self._unrendered = self._html, 0
        tokens, html = self._marked.render(self._window)
        lines = _LINE.findall(self._window)
        # New text may reach back, as when a list turns loose. And a block that has ended gets one exact rendering.
        if self._window != self._source and (not html.startswith(self._opening) or _open_block(tokens, lines)):
            self._window, self._before, self._opening = self._source, "", ""
            tokens, html = self._marked.render(self._window)
            lines = _LINE.findall(self._window)
            may_shorten = False
        else:
            may_shorten = len(self._window) > _LONGEST_WINDOW
        new = self._html = self._before + html[len(self._opening) :]
        if first_open := _open_block(tokens, lines):
            self._finish_before(first_open, tokens, lines)
        elif may_shorten:
            self._shorten(tokens, lines, html)
        same = _common_start(old, new)
        return Edit(old[same:], new[same:]) if old != new else None

    def _finish_before(self, first_open: int, tokens: list[Token], lines: list[str]) -> None:
        self._finished.append(self._marked.html_of(tokens[:first_open]))
        self._html = self._html[len(self._finished[-1]) :]
        self._source = self._window = "".join(lines[_first_line(tokens[first_open]) :])

    def _shorten(self, tokens: list[Token], lines: list[str], html: str) -> None:
        window = _without_middle(tokens, lines)
        _, shorter = self._marked.render(window)
        shared = _common_start(html[len(self._opening) :][::-1], shorter[::-1])
        if shared >= _KEPT * 0.8 and len(window) < len(self._window):
            self._window, self._before, self._opening = window, self._html[:-shared], shorter[:-shared]


def _first_line(token: Token) -> int:
    return token.map[0] if token.map else 0


def _open_block(tokens: list[Token], lines: list[str]) -> int:
    """The first token of the last block that no further text can join to the one before it."""
    for position in range(len(tokens) - 1, 0, -1):
        if (token := tokens[position]).level == 0 and token.map:
            line = token.map[0]
            follows_blank = not lines[line - 1].strip(" \t\r\n")
            # A table is known only by its second line.
            if line + 2 < len(lines) or (follows_blank and (line + 1 < len(lines) or _is_decided(lines[line]))):
                return position
    return 0


def _is_decided(line: str) -> bool:
    # "* * *" is a rule, and with one more letter a list item.
    return len(line.strip(" \t-*_")) >= _DECIDED


def _without_middle(tokens: list[Token], lines: list[str]) -> str:
    """The last lines, after the least that opens the blocks which they are in."""
    cut, length = len(lines), 0
    while cut and length < _KEPT:
        cut -= 1
        length += len(lines[cut])
    head: dict[int, str] = {}
    for position, token in enumerate(tokens):
        if token.map and token.map[0] < cut < token.map[1]:
            first = token.map[0]
            if count := _HEAD_LINES.get(token.type):
                head |= {line: lines[line] for line in range(first, min(first + count, cut))}
            elif token.type.endswith("list_open") and not tokens[position + 2].hidden:
                # A loose list, which only a blank line keeps so.
                markers = _markers(lines[first])
                head.setdefault(first, f"{markers}x\n{'>' * markers.count('>')}\n")
            elif token.type in {"list_item_open", "paragraph_open"}:
                head.setdefault(first, f"{_markers(lines[first])}x\n")
    kept = "".join(lines[cut:])
    if length > 2 * _KEPT:
        kept = f"{_markers(kept)}x {kept[-_KEPT:]}"
    return "".join(head.values()) + kept


def _markers(line: str) -> str:
    return found[0] if (found := _MARKERS.match(line)) else ""


def _common_start(one: str, other: str) -> int:
    # The two differ near their ends as a rule, and one comparison of all before that is far quicker than a loop.
    back = 64
    while (start := max(min(len(one), len(other)) - back, 0)) and not one.startswith(other[:start]):
        back *= 4
    return start + len(commonprefix([one[start:], other[start:]]))  # noqa: RUF071 (they are no paths)

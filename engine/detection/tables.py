"""Pasted CSV, spreadsheet and Markdown rows, whose labels stand in a header line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from engine.values.entities import Entity

_LINE = re.compile(r"[^\r\n]+")
_BLANK_LINE = re.compile(r"\n[ \t]*\r?\n\Z|\r[ \t]*\r\Z")
_QUOTED = r' {0,3}"(?:[^"]|""){0,5000}"'
_CELLS = {mark: re.compile(rf"(?:^|{re.escape(mark)})({_QUOTED}|[^{mark}]*)") for mark in "\t|;,"}
_HEADING = re.compile(r"(?:[A-Za-z][\w#.'/()-]{0,30}(?: [\w#.'/()-]{1,20}){0,3})?")
_PADDING = ' "*`'
_NUMBER = re.compile(
    r"(?:[A-Za-z.]{1,8} |[~'$€£])?"
    r"(?P<number>(?P<exponent>\d[.,]\d{1,16}[Ee]\+?\d\d?)"
    r"|(?P<whole>\d{1,3}(?:[,.' ]\d{3}){1,6}|\d{1,20})(?:[.,]\d\d?)?)"
)
# Not a comma and a space, which may be prose that looks like a table.
_WALL = re.compile(r'"?(?:[,;\t]|\r?\n)"?')
_NAMED_TYPES = {"PERSON", "LOCATION", "ORGANIZATION"}
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class Cell(NamedTuple):
    heading: str
    start: int
    end: int


def cells(text: str) -> Iterator[Cell]:
    """Every cell that stands under a heading."""
    mark, headings, rival = "", list[str](), list[str]()
    may_head = False
    for line in _LINE.finditer(text) if "\n" in text or "\r" in text else ():
        if line[0].isspace() and "\t" not in line[0]:
            continue
        # The last line may be a row that has yet to reach its first separator.
        if headings and (mark in line[0] or line.end() == len(text)):
            for labels in (headings, rival):
                for heading, (start, end) in zip(labels, _split(line[0], mark), strict=False):
                    yield Cell(heading, line.start() + start, line.start() + end)
            own = [] if any(map(str.isdigit, line[0])) else _header(line[0])[1]
            # What passed for a header may have been a title or a sentence, so the next line gets its chance too.
            if own and (may_head or _BLANK_LINE.search(text, max(0, line.start() - 80), line.start())):
                rival = own
            may_head = False
            if len(own) <= len(headings):
                continue
        mark, headings = _header(line[0])
        rival, may_head = [], True


def within_cells(text: str, findings: list[Entity]) -> list[Entity]:
    """Cuts a name or place that runs on into the next cell or row, since one stand-in for both would merge them."""
    walls = {
        offset
        for left, right in pairwise(sorted({(cell.start, cell.end) for cell in cells(text)}))
        if _WALL.fullmatch(text, left[1], right[0])
        for offset in range(left[1], right[0])
    }
    cut = []
    for found in findings:
        if not walls or found.entity_type not in _NAMED_TYPES:
            cut.append(found)
            continue
        runs = groupby(range(found.start, found.end), walls.__contains__)
        pieces = (list(offsets) for is_wall, offsets in runs if not is_wall)
        cut += [replace(found, start=piece[0], end=piece[-1] + 1) for piece in pieces]
    return cut


def number_in(text: str, cell: Cell) -> tuple[int, int, list[str]]:
    """Where a cell's number stands, and what it may have been before a spreadsheet formatted it."""
    found = _NUMBER.fullmatch(text, cell.start, cell.end)
    if not found:
        return cell.start, cell.end, []
    if found["exponent"]:
        readings = [f"{float(found['exponent'].replace(',', '.')):.0f}"]
    else:
        readings = [re.sub(r"\D", "", found["whole"])]
    if len(found["number"]) == 5 and found["number"].isdigit():
        readings.append(str(_SPREADSHEET_EPOCH + timedelta(int(found["number"]))))
    return *found.span("number"), [reading for reading in readings if reading != text[cell.start : cell.end]]


def _header(line: str) -> tuple[str, list[str]]:
    mark = next((mark for mark in _CELLS if mark in line), "")
    if not mark:
        return "", []
    # A lead-in may share the header's line: "Here is the export: name,ssn".
    headings = [line[start:end].rpartition(": ")[2] for start, end in _split(line, mark)]
    is_header = sum(map(bool, headings)) > 1 and all(map(_HEADING.fullmatch, headings))
    return (mark, headings) if is_header else ("", [])


def _split(line: str, mark: str) -> Iterator[tuple[int, int]]:
    for cell in _CELLS[mark].finditer(line):
        start = cell.end() - len(cell[1].lstrip(_PADDING))
        yield start, start + len(cell[1].strip(_PADDING))

"""Pasted CSV, spreadsheet and Markdown rows, whose labels stand in a header line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from engine.detection.headings import is_quantity, names_no_one
from engine.detection.overlaps import SURE
from engine.values.entities import NAMED_TYPES, Entity

_QUOTED = r' {0,3}"(?:[^"]|""){0,5000}"'
# A quoted cell may run over lines.
_ROW = re.compile(r'(?>(?:[^\r\n"]++|(?<![^,;\t\r\n])"(?>(?:[^"]|""){0,1000})"(?![^,;\t\r\n])|")+)')
_BLANK_LINE = re.compile(r"\n[ \t]*\r?\n\Z|\r[ \t]*\r\Z")
_ALIGNED = "  "
_CELLS = {mark: re.compile(rf"(?:^|{re.escape(mark)})(=?{_QUOTED}|[^{mark}]*)") for mark in "\t|;,"}
_CELLS[_ALIGNED] = re.compile(r"(\S++(?>(?: \S++)*))")
_PADDING = ' "*`'
# A spreadsheet keeps a number's leading zeros by writing ="007".
_OPENING = re.compile(rf'(?>(?:[{_PADDING}]|=(?="))*)')
_BULLET = re.compile(r"\s*+(?:(?:[-*•]|\d\d?[.)]) )?")
_LONGEST_HEADING, _LONGEST_LONE_CELL, _LONGEST_ROW = 100, 48, 2000
# Besides the first line that passed for a header, so many later ones.
_RIVALS = 2
_FIGURE = re.compile(r"(?!(?:19|20)\d\d\Z|\d\d?\Z|\d{1,4}([-./])\d\d?\1\d{1,4}\Z)[\W_]*+\d[\W\d_]*|\S+@\S+\.\w+")
_NO_VALUE = re.compile(r"\W*|n/?a|nan|inf(?:inity)?|none|null|unknown|pending|tbd|k\.a\.|#\S+|\[\w+\]", re.IGNORECASE)
_SENTENCE = re.compile(r" (?!(?:van|von|der|den|del|das|dos|bin)\b)[a-z]{3}[a-z]*\b|[a-z][.?]\Z")
_NUMBER = re.compile(
    r"(?:[A-Za-z.]{1,8} |[~'$€£])?"
    r"(?P<number>(?P<exponent>\d[.,]\d{1,16}[Ee]\+?\d\d?)"
    r"|(?P<whole>\d{1,3}(?:[,.' ]\d{3}){1,6}|\d{1,20})(?:[.,]\d\d?)?)"
)
_SUM = re.compile(r"[-$€£]{0,2}\d[\d.,]*")
# Not a comma and a space, which may be prose that looks like a table.
_WALL = re.compile(r'"?(?:[,;\t]|\r?\n|  +)"?')
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class Cell(NamedTuple):
    heading: str
    start: int
    end: int
    # Where the heading's line stands.
    header: tuple[int, int] = (0, 0)
    # Whether its row has as many cells as the header, and more than one.
    is_aligned: bool = False


class _Header(NamedTuple):
    mark: str
    headings: list[str]
    line: tuple[int, int]

    @property
    def width(self) -> int:
        return sum(map(bool, self.headings))


def cells(text: str) -> Iterator[Cell]:
    """Every cell that stands under a heading, once for each line that may be its header."""
    if "\n" in text or "\r" in text:
        rows = [row for row in _ROW.finditer(text) if not row[0].isspace() or "\t" in row[0]]
        yield from _in_rows(text, rows)
        yield from _in_one_column(text, rows)


def _in_rows(text: str, rows: list[re.Match[str]]) -> Iterator[Cell]:
    headers: list[_Header] = []
    is_second = False
    for row in rows:
        # The last line may be a row that has yet to reach its first separator.
        above = [header for header in headers if header.mark in row[0] or row.end() == len(text)]
        # A short line, such as a section's title, does not end a table.
        if not above and len(row[0]) <= _LONGEST_LONE_CELL and not _follows_blank_line(text, row) and not _header(row):
            is_second = True
            continue
        headers = above
        for mark, headings, line in headers:
            spans = list(_split(row[0], mark))
            for heading, (start, end) in zip(headings, spans, strict=False):
                yield Cell(heading, row.start() + start, row.start() + end, line, len(spans) == len(headings) > 1)
        own = _header(row)
        # What passed for a header may have been a title or a sentence, so a later line gets its chance too.
        is_second, may_head = not headers, not headers or is_second or _follows_blank_line(text, row)
        if own and (may_head or all(own.width > other.width or own.mark != other.mark for other in headers)):
            headers = [*headers[:1], *[*headers[1:], own][-_RIVALS:]]


def _in_one_column(text: str, rows: list[re.Match[str]]) -> Iterator[Cell]:
    """Short lines under a short line. A figure may also be the value of the word just above it, as in a form."""
    first = word = None
    last = ""
    for row in rows:
        start, end = _trimmed(text, _end_of(_BULLET, text, row.start(), row.end()), row.end())
        value = text[start:end]
        is_lone = len(value) <= _LONGEST_LONE_CELL and not re.search(r"[\t|;]|: |,\D|  ", value)
        is_word = not any(map(str.isdigit, value)) and is_value(value)
        is_apart = word and word.line[1] < row.start() - 4 and _follows_blank_line(text, row)
        ends_figures = any(map(str.isdigit, last)) and value[:1].isupper()
        if not is_lone or is_sentence(value) or (is_word and (is_apart or ends_figures)):
            first = word = None
        for header in [first] if is_word or word is first else [first, word]:
            if header and value:
                yield Cell(header.headings[0], start, end, header.line)
        heading = value.rstrip(":").rpartition(": ")[2]
        if (is_word or not first) and _is_heading(heading) and len(heading.split()) <= 6:
            word = _Header("", [heading], row.span())
            first = first or word
        last = value if is_value(value) else last


def read_on_from(text: str, offset: int) -> tuple[str, int]:
    """To read on from `offset` without all the text before it: the header lines to keep, and where to start."""
    start = text.rfind("\n", 0, offset) + 1
    line = text[start:].partition("\n")[0]
    above = sorted({cell.header for cell in cells(f"{text[:start]}0") if cell.start >= start})
    headers = [text[left:right] for left, right in above if _is_tabular(text[left:right])]
    is_row = _is_tabular(line) or any(mark in line and mark in header for header in headers for mark in _CELLS)
    if not is_row or offset - start > _LONGEST_ROW:
        return "", offset
    return "".join(f"{header}\n" for header in headers), start


def _is_tabular(line: str) -> bool:
    return len(line) <= _LONGEST_LONE_CELL * (1 + max(map(line.count, _CELLS)))


def _follows_blank_line(text: str, row: re.Match[str]) -> bool:
    return bool(_BLANK_LINE.search(text, max(0, row.start() - 80), row.start()))


def is_value(cell: str) -> bool:
    return not _NO_VALUE.fullmatch(cell)


def is_sentence(cell: str) -> bool:
    return bool(_SENTENCE.search(cell))


def within_cells(text: str, table: list[Cell], findings: list[Entity]) -> list[Entity]:
    """Cuts a name or place at its cell's end, and drops a guess at one where the column is of something else."""
    # A short row such as "Ana Ruiz,4" also passes for one cell, which must not hide the wall within it.
    readings = (table, [cell for cell in table if cell.is_aligned])
    walls = {
        offset
        for reading in readings
        for left, right in pairwise(sorted({(cell.start, cell.end) for cell in reading}))
        if _WALL.fullmatch(text, left[1], right[0])
        for offset in range(left[1], right[0])
    }
    plain = _plain_cells(text, table) | _quantities(text, table)
    return [
        piece
        for found in findings
        for piece in (_cut(found, walls) if walls and found.entity_type in NAMED_TYPES else [found])
        if piece.score >= SURE or piece.entity_type not in NAMED_TYPES or (piece.start, piece.end) not in plain
    ]


def _cut(found: Entity, walls: set[int]) -> list[Entity]:
    """One stand-in for two cells would merge them."""
    runs = groupby(range(found.start, found.end), walls.__contains__)
    pieces = (list(offsets) for is_wall, offsets in runs if not is_wall)
    return [replace(found, start=piece[0], end=piece[-1] + 1) for piece in pieces]


def _plain_cells(text: str, table: list[Cell]) -> set[tuple[int, int]]:
    """The cells under a heading such as "Colour", and the words of those that are one capitalised phrase."""
    headings = set(filter(names_no_one, {cell.heading for cell in table}))
    plain = set()
    for cell in table:
        if cell.is_aligned and cell.heading in headings:
            words = [word.span() for word in re.finditer(r"[^\W_]+", text[cell.start : cell.end])]
            # "Waiting for Ana Ruiz" is a note, whatever its heading.
            if len(words) <= 3 and all(not text[cell.start + start].islower() for start, _ in words[1:]):
                plain |= {(cell.start + start, cell.start + end) for start, _ in words for _, end in words}
                plain.add((cell.start, cell.end))
    for start, end in {cell.header for cell in table if cell.is_aligned and cell.heading in headings}:
        words = [word.span() for word in re.finditer(r"[^\W_]+", text[start:end]) if names_no_one(word[0])]
        plain |= {(start + left, start + right) for left, right in words}
    return plain


def _quantities(text: str, table: list[Cell]) -> set[tuple[int, int]]:
    """The figures under a heading such as "Price", and that word. Over anything else it may be a surname."""
    headings = set(filter(is_quantity, {cell.heading for cell in table}))
    under = (cell for cell in table if cell.is_aligned and cell.heading in headings)
    figures = [cell for cell in under if _SUM.fullmatch(text, cell.start, cell.end)]
    return {(cell.start, cell.end) for cell in figures} | {
        word.span()
        for heading, line in {(cell.heading, cell.header) for cell in figures}
        for word in re.compile(re.escape(heading)).finditer(text, *line)
        if " " not in heading
    }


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


def _header(row: re.Match[str]) -> _Header | None:
    line = row[0]
    marks = [mark for mark in _CELLS if mark in line.strip(" ")]
    if not marks or line.lstrip().startswith(("{", '["', "[{")):
        return None
    # A heading may hold another separator, as "Amount (net, EUR)" does.
    splits = {mark: list(_split(line, mark)) for mark in (marks[:1] if marks[0] == "\t" else marks)}
    mark = max(splits, key=lambda mark: len(splits[mark]) + (mark in "|;"))
    # A lead-in may share the header's line: "Here is the export: name,ssn".
    texts = [" ".join(line[start:end].split()) for start, end in splits[mark]]
    texts[0] = texts[0].rpartition(": ")[2]
    headings = [text if _is_heading(text) else "" for text in texts]
    figures = sum(bool(_FIGURE.fullmatch(text)) for text in texts)
    header = _Header(mark, headings, row.span())
    # Clauses have a space after each comma, and most are longer than a heading.
    is_spaced = mark == _ALIGNED or (mark in ",;" and 2 * line.count(f"{mark} ") > line.count(mark))
    is_prose = is_spaced and 4 * sum(text.count(" ") > 3 for text in texts) > len(texts) * (line[-1] not in ".?!")
    return header if header.width > 3 * figures and not is_prose else None


def _is_heading(text: str) -> bool:
    return len(text) <= _LONGEST_HEADING and any(map(str.isalpha, text))


def _split(line: str, mark: str) -> Iterator[tuple[int, int]]:
    return (_trimmed(line, *cell.span(1)) for cell in _CELLS[mark].finditer(line))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    start = _end_of(_OPENING, text, start, end)
    return start, start + len(text[start:end].rstrip(_PADDING))


def _end_of(optional: re.Pattern[str], text: str, start: int, end: int) -> int:
    return match.end() if (match := optional.match(text, start, end)) else start

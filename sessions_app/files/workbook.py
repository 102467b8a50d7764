"""Every sheet of an Excel workbook as displayed, in rows whose cells stand under their headings."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from openpyxl import load_workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from xlfmt import format_value  # type: ignore[import-untyped]

from sessions_app.core.errors import Refused
from sessions_app.files.limits import MOST_CHARACTERS, TOO_MUCH_TEXT
from sessions_app.files.office import LINKS, Element, Package, drawn_text
from sessions_app.files.pieces import Piece, Unread

_S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_MOST_CELLS = 5_000_000  # with the empty ones between
# Excel shows these two in the reader's own order of day and month.
_LOCAL_DATES = {BUILTIN_FORMATS[14]: "yyyy-mm-dd", BUILTIN_FORMATS[22]: "yyyy-mm-dd hh:mm"}
_BARE_DOT = re.compile(r'("[^"]*"|\\.)|\.(?!0)')
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\dA-F+-]{6}|\d+|[A-Z])')

# Its warnings quote the file.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(data: bytes) -> Iterator[Piece]:
    package = Package(data, "Excel", ".xlsx")
    # openpyxl would take many seconds to load them all first.
    if any(len(package.xml(name)) > MOST_CHARACTERS // 2 for name in package.targets(package.main, "sharedStrings")):
        raise Refused(TOO_MUCH_TEXT)
    book = load_workbook(package.markup_only(), read_only=True, data_only=True, keep_links=False)
    links = package.links(package.main)
    for sheet in package.xml(package.main).iter(f"{_S}sheet"):
        title, link = sheet.attrib["name"], links.get(sheet.get(f"{LINKS}id", ""))
        pieces: list[Piece] = [Unread(f"the sheet {title}", "It holds a chart or macros, or is damaged.")]
        if link and link.kind == "worksheet" and title in book:
            pieces = list(_sheet(package, link.target, book[title]))
        if pieces:
            kind = "Sheet" if sheet.get("state", "visible") == "visible" else "Hidden sheet"
            yield f'\n{kind} "{title}"\n\n'
            yield from pieces
    for link in links.values():
        if link.kind == "rdRichValue":
            yield Unread("pictures or linked data inside cells", "CAMP cannot read this kind of content.")


def _sheet(package: Package, name: str, sheet: Any) -> Iterator[Piece]:
    """The markup gives what openpyxl's read-only mode leaves out. Its other mode builds every cell of a range."""
    markup = package.xml(name)
    yield from _lines(_rows(sheet), markup)
    formulas = (cell for cell in markup.iterfind(f"{_S}sheetData/*/*[{_S}f]") if cell.get("t") != "str")
    if missing := [cell.get("r", "?") for cell in formulas if not cell.findtext(f"{_S}v")]:
        cells = ", ".join(missing[:5]) + (f" and {len(missing) - 5:,} more" if missing[5:] else "")
        yield Unread(
            f"the formulas in {cells} of the sheet {sheet.title}",
            "Their results were not saved. Open the file in Excel and save it.",
        )
    margins = (
        " ".join(_MARGIN_CODE.sub(" ", line.text or "").split()) for line in markup.iterfind(f"{_S}headerFooter/*")
    )
    yield from (f"\n{text}" for text in dict.fromkeys(margins) if text)
    yield from _comments(package, name)
    for link in package.links(name).values():
        yield from package.embedded(link)
    for drawing in package.targets(name, "drawing"):
        yield from (f"\n{text}" for text in dict.fromkeys(drawn_text(package.xml(drawing))))
        for link in package.links(drawing).values():
            yield from package.embedded(link)


def _rows(sheet: Any) -> dict[int, dict[int, str]]:
    """The filled cells, by row and column."""
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    cells = characters = 0
    # Some programs declare a wrong size.
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        cells += 1 + len(row)
        for cell in row:
            if cell.value is not None and (text := " ".join(_displayed(cell.value, cell.number_format).split())):
                rows[cell.row][cell.column] = text
                characters += len(text) + 1
        if characters > MOST_CHARACTERS or cells > _MOST_CELLS:
            raise Refused(TOO_MUCH_TEXT)
    return rows


def _displayed(value: Any, code: str) -> str:
    """But in full where Excel would shorten a long number to 4.01289E+15, or its format would hide the value."""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, timedelta):
        value /= timedelta(days=1)
    elif isinstance(value, date | time):
        # xlfmt takes the dots of dd.mm.yyyy for a decimal point.
        code = _LOCAL_DATES.get(code) or _BARE_DOT.sub(lambda found: found[1] or r"\.", code)
    shown = ""
    with suppress(ArithmeticError, ValueError):
        shown = str(format_value(value, code))
    if "E+" in shown and isinstance(value, int | float):
        return f"{Decimal(str(value)).normalize():f}"
    return shown or str(value)


def _lines(rows: dict[int, dict[int, str]], markup: Element) -> Iterator[str]:
    columns = sorted({column for row in rows.values() for column in row})
    if len(rows) * len(columns) > MOST_CHARACTERS:
        raise Refused(TOO_MUCH_TEXT)
    header = next((number for number, row in rows.items() if len(row) > 1), 0)
    for merged in markup.iter(f"{_S}mergeCell"):
        left, top, right, _ = (edge or 0 for edge in range_boundaries(merged.attrib["ref"]))
        if top == header and left in rows.get(header, ()):
            rows[header] |= {column: rows[header][left] for column in columns if left < column <= right}
    for number, row in rows.items():
        gap = "\n" if number - 1 not in rows and number != next(iter(rows)) else ""
        # A title has no columns.
        yield gap + "\t".join(row.values() if number < header else (row.get(column, "") for column in columns))


def _comments(package: Package, name: str) -> Iterator[str]:
    """A thread of comments is also saved as a note, for older programs."""
    threads = [
        (comment.get("ref"), comment.findtext("{*}text", ""))
        for part in package.targets(name, "threadedComment")
        for comment in package.xml(part)
    ]
    threaded = {cell for cell, _ in threads}
    notes = [
        (note.get("ref"), "".join(text.text or "" for text in note.iter(f"{_S}t")))
        for part in package.targets(name, "comments")
        for note in package.xml(part).iter(f"{_S}comment")
        if note.get("ref") not in threaded
    ]
    yield from (f"\nComment on {cell}: {unescape(text)}" for cell, text in threads + notes)

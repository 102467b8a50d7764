import re
from collections.abc import Iterable, Iterator
from email import message_from_bytes, policy
from itertools import chain
from typing import Any

from bs4 import BeautifulSoup, Tag

from sessions_app.core.errors import Refused
from sessions_app.files.limits import TOO_MUCH_TEXT, join_within_limit
from sessions_app.files.plain import decode

_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_LONGEST_HEADER = 20_000
_MOST_HTML = 2_000_000
_MOST_COLUMNS = 1000
_CELLS = {"td", "th"}
_BLOCKS = {*_CELLS, "p", "div", "br", "li", "dd", "table", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}


def read_mail(data: bytes) -> Iterator[str]:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if not any(name in message for name in _HEADERS):
        raise ValueError("No e-mail headers")
    if any(len(value) > _LONGEST_HEADER for name, value in message.raw_items() if name.title() in _HEADERS):
        raise Refused("This e-mail's headers hold too much text. Paste its message instead.")
    for name in _HEADERS:
        yield from (f"{name}: {value}" for value in message.get_all(name, []))
    yield from (f"\n{text}" for text in _texts(message))
    left_out = sum(
        part.is_attachment() or part.get_content_maintype() not in ("text", "multipart") for part in message.walk()
    )
    if left_out:
        yield f"\n(This e-mail's own attachments were left out: {left_out}.)"


def _texts(part: Any) -> list[str]:
    """Not get_body(), which stops at a picture between two paragraphs, and prefers an empty plain version."""
    if part.is_attachment():
        return []
    if part.get_content_maintype() == "multipart":
        inner = filter(None, map(_texts, part.iter_parts()))
        return next(inner, []) if part.get_content_subtype() == "alternative" else list(chain.from_iterable(inner))
    if part.get_content_type() not in ("text/plain", "text/html"):
        return []
    text = decode(part.get_payload(decode=True), part.get_content_charset("utf-8"))
    text = _html_as_text(text) if part.get_content_subtype() == "html" else text
    return [text] if text.strip() else []


def _html_as_text(html: str) -> str:
    if len(html) > _MOST_HTML:
        raise Refused(TOO_MUCH_TEXT)
    # Inline tags add nothing, so that a value which is partly bold stays whole.
    page = BeautifulSoup(f"<div>{html}</div>", "lxml")
    for string in list(page.strings):
        if "\n" in string and not string.find_parent("pre"):
            string.replace_with(re.sub(r"\s+", " ", string))
    for tag in page.find_all(_BLOCKS):
        tag.insert(0, "" if tag.name == "br" else "\n")
        tag.append("\n")
    for rows in [_rows_of_data(table) for table in page.find_all("table")]:
        for row, line in zip(rows, join_within_limit(_as_lines(rows)).split("\n"), strict=False):
            row.string = f"{line}\n"
    lines = (line.rstrip().lstrip(" ") for line in page.get_text().split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def _rows_of_data(table: Tag) -> list[Tag]:
    """Not those that only lay the page out: around a table, around paragraphs, or with the message beside a logo."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table and not row.table]
    wide = [cells for row in rows if len(cells := row.find_all(_CELLS)) > 1]
    is_list = len(rows) > 1 and not any("\n" in row.get_text().strip() for row in rows)
    is_layout = len(wide) < 2 and (any("\n" in cell.get_text().strip() for cell in wide[0]) if wide else not is_list)
    return [] if is_layout else rows


def _as_lines(rows: Iterable[Tag]) -> Iterator[str]:
    """A row stays on one line, and a cell in its column, so that the detector finds each cell's heading."""
    taken_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        texts: list[str] = []
        for cell in row.find_all(_CELLS):
            while taken_until.get(len(texts), 0) > number:
                texts.append("")
            for text in [" ".join(cell.get_text().split()), *[""] * (_span(cell, "colspan") - 1)]:
                taken_until[len(texts)] = number + _span(cell, "rowspan")
                texts.append(text)
            if len(texts) > _MOST_COLUMNS:
                raise Refused(TOO_MUCH_TEXT)
        yield "\t".join(texts)


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name))
    return int(value) if re.fullmatch(r"[1-9]\d?", value) else 1

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement

from sessions_app.core.errors import Refused
from sessions_app.files.limits import TOO_MUCH_TEXT

_MOST_MARKUP = 20 * 1024 * 1024  # Word writes up to about 100 bytes of markup for each character
_MOST_COLUMNS = 63  # Word's own limit
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARAGRAPH, _ROW, _CELL, _RUN = map(qn, ("w:p", "w:tr", "w:tc", "w:r"))
_OLDER_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def read_word(data: bytes) -> Iterator[str]:
    if data.startswith(_OLE_SIGNATURE):
        raise Refused("This document is encrypted, or in Word's old format. Save it as .docx without a password.")
    document = Document(_markup_only(data))
    links = document.part.rels.values()
    yield from _lines(link.target_part.element for link in links if link.reltype == RELATIONSHIP_TYPE.HEADER)
    yield from _lines(document.element.body)
    yield from _lines(link.target_part.element for link in links if link.reltype == RELATIONSHIP_TYPE.FOOTER)


def _markup_only(data: bytes) -> BytesIO:
    """A copy with its pictures emptied, in which no member can grow past its declared size."""
    copy = BytesIO()
    with ZipFile(BytesIO(data)) as archive, ZipFile(copy, "w") as target:
        members = {member.filename: member for member in archive.infolist()}
        sizes = {name: member.file_size for name, member in members.items() if name.endswith((".xml", ".rels"))}
        if sum(sizes.values()) > _MOST_MARKUP:
            raise Refused(TOO_MUCH_TEXT)
        for name, member in members.items():
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError("Not a compression that Word uses")
            with archive.open(member) as content:
                target.writestr(name, content.read(sizes.get(name, 0)))
    return copy


def _lines(elements: Iterable[BaseOxmlElement]) -> Iterator[str]:
    """Walks the markup, because python-docx's own lists skip form fields, text boxes and tracked insertions."""
    for element in elements:
        if element.tag == _PARAGRAPH:
            yield "".join(_runs(element))
        elif element.tag == _ROW:
            yield _row(element)
        elif element.tag != _OLDER_COPY:
            yield from _lines(element)


def _row(row: Any) -> str:
    """A row stays on one line, and a cell in its column, so that the detector finds each cell's heading."""
    texts = [""] * min(row.grid_before, _MOST_COLUMNS)
    for cell in row.iter(_CELL):
        if next(cell.iterancestors(_ROW)) is row:
            texts += [" ".join(" ".join(_lines(cell)).split()), *[""] * (min(cell.grid_span, _MOST_COLUMNS) - 1)]
    return "\t".join(texts)


def _runs(parent: BaseOxmlElement) -> Iterator[str]:
    for element in parent:
        if element.tag == _RUN:
            yield element.text or ""
            yield from (f"\n{line}\n" for line in _lines(element))
        else:
            yield from _runs(element)

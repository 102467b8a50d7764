import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import pairwise
from typing import Any

from pypdf import PageObject, PdfReader, mult

from sessions_app.core.errors import Refused
from sessions_app.files.pdf_form import Form, Printed, label_beside, resolved, rich_text_of, text_of
from sessions_app.files.pieces import Enclosed, Picture, Piece, Unread

_MOST_PAGES = 1000
_LARGEST_LOGO, _SCAN = 0.04, 0.5  # shares of a page
_LONGEST_STAMP = 200
_INVISIBLE = 3  # a mode of drawing text
_NO_LETTER = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_BETWEEN_COLUMNS = re.compile(r"(?<=\S) {3,}+(?=\S)")

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)


def read_pdf(data: bytes) -> Iterator[Piece]:
    reader = PdfReader(BytesIO(data))
    # A file that only forbids editing or copying opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refused("This PDF is encrypted. Save a copy without a password and retry.")
    if len(reader.pages) > _MOST_PAGES:
        raise Refused(f"This PDF has too many pages. The limit is {_MOST_PAGES:,}.")
    form = Form(reader)
    for number, page in enumerate(reader.pages):
        picture = Picture(f"page {number + 1}", data, number)
        yield from _unless_damaged(picture.part, _page(page, picture, form))
    yield from _unless_damaged("the form", form.other_answers())
    files = (Enclosed(file.alternative_name or file.name, file.content) for file in reader.attachment_list)
    yield from _unless_damaged("an attached file", files)


def _unless_damaged(part: str, pieces: Iterator[Piece]) -> Iterator[Piece]:
    try:
        yield from pieces
    except Exception:
        # pypdf raises errors of every kind on bad input.
        yield Unread(part, "It is damaged.")


def _page(page: PageObject, as_picture: Picture, form: Form) -> Iterator[Piece]:
    printed: list[Printed] = []
    picture_areas = [0.0]
    text_modes = []

    def note_text(text: str, outer: list[float], inner: list[float], _font: Any, _size: float) -> None:
        printed.append(Printed(text, *mult(inner, outer)[4:]))

    def note_picture(operator: bytes, operands: Any, matrix: list[float], _inner: list[float]) -> None:
        # A picture is drawn by stretching a square of one point. Other objects are rarely stretched.
        if operator in (b"Do", b"INLINE IMAGE"):
            picture_areas.append(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))
        elif operator == b"Tr":
            text_modes.extend(operands)

    text = page.extract_text(visitor_text=note_text, visitor_operand_before=note_picture).strip()
    covered = sum(picture_areas) / (abs(page.mediabox.width * page.mediabox.height) or 1)
    # A scanner or fax may stamp a line of text on its picture, and a font may not say which letters it draws.
    if not text or (covered > _SCAN and len(text) < _LONGEST_STAMP) or 3 * len(_NO_LETTER.findall(text)) > len(text):
        yield from [text] if text and not _NO_LETTER.search(text) else []
        yield as_picture
    elif covered > _SCAN and _INVISIBLE in text_modes:
        yield replace(as_picture, text=_with_columns(text, page))
    else:
        yield _with_columns(text, page)
        if covered > _LARGEST_LOGO:
            yield Unread(f"the pictures on {as_picture.part}", "Only the page's text was read.")
    for annotation in filter(None, (resolved(entry) for entry in page.annotations or ())):
        is_field = annotation.get("/Subtype") == "/Widget"
        yield from form.answer(annotation, printed) if is_field else _remark(annotation, printed)


def _remark(annotation: Any, printed: list[Printed]) -> Iterator[Piece]:
    kind = annotation.get("/Subtype")
    if kind not in ("/Link", "/Popup"):
        if text := text_of(annotation.get("/Contents")) or rich_text_of(annotation.get("/RC")):
            # Free text is typed on the page, as on a form that has no fields.
            label = label_beside(annotation, printed) if kind == "/FreeText" else ""
            yield f"{label.rstrip(':') or 'Comment'}: {text}"
        elif kind in ("/Ink", "/Stamp"):
            yield Unread("a stamp or handwriting", "It is a drawing.")
    if kind == "/FileAttachment":
        file = annotation["/FS"]
        yield Enclosed(text_of(file.get("/UF") or file.get("/F")), file["/EF"]["/F"].get_data())


def _with_columns(text: str, page: PageObject) -> str:
    """Puts tabs between a table's cells, so that the detector finds each cell's heading.

    Only the layout shows the gaps. It cannot replace the text: it mixes columns of prose, and skips embedded forms.
    """
    laid_out = page.extract_text(extraction_mode="layout", layout_mode_space_vertically=False).splitlines()
    rows = {
        tuple(line.split()): "\t".join(" ".join(cell.split()) for cell in _BETWEEN_COLUMNS.split(line))
        for pair in pairwise(laid_out)
        if _are_aligned(*pair)
        for line in pair
    }
    return "\n".join(rows.get(tuple(line.split()), line) for line in text.splitlines())


def _are_aligned(upper: str, lower: str) -> bool:
    """Justified prose has wide gaps too, and a tab there would split a value. But its gaps do not line up."""
    above, below = (list(_BETWEEN_COLUMNS.finditer(line)) for line in (upper, lower))
    return len(above) == len(below) > 0 and all(
        one.start() < other.end() and other.start() < one.end() for one, other in zip(above, below, strict=True)
    )

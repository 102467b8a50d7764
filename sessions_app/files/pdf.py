import logging
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise

from pypdf import PageObject, PdfReader

from sessions_app.core.errors import Refused
from sessions_app.files.pieces import Picture, Piece

_MOST_PAGES = 1000
_BETWEEN_COLUMNS = re.compile(r"(?<=\S) {3,}+(?=\S)")

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)


def read_pdf(data: bytes) -> Iterator[Piece]:
    reader = PdfReader(BytesIO(data))
    if reader.is_encrypted:
        raise Refused("This PDF is encrypted. Save a copy without a password and retry.")
    if len(reader.pages) > _MOST_PAGES:
        raise Refused(f"This PDF has too many pages. The limit is {_MOST_PAGES:,}.")
    for number, page in enumerate(reader.pages):
        text = page.extract_text().strip()
        yield _with_columns(text, page) if text else Picture(f"page {number + 1}", data, number)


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

import logging
from collections.abc import Iterator
from io import BytesIO

from pypdf import PdfReader

from sessions_app.errors import Refused

_MOST_PAGES = 1000

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)


def read_pdf(data: bytes) -> Iterator[str]:
    reader = PdfReader(BytesIO(data))
    if reader.is_encrypted:
        raise Refused("This PDF is encrypted. Save a copy without a password and retry.")
    if len(reader.pages) > _MOST_PAGES:
        raise Refused(f"This PDF has too many pages. The limit is {_MOST_PAGES:,}.")
    without_text = 0
    for page in reader.pages:
        if text := page.extract_text().strip():
            yield text
        else:
            without_text += 1
    if without_text == len(reader.pages):
        raise Refused("This PDF holds no text: it is scanned or blank. CAMP cannot read pictures of text.")
    if without_text:
        yield f"\n(Scanned or blank pages were left out: {without_text}.)"

"""Outlook's .msg, read as the same e-mail would be from an .eml."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from io import BytesIO
from struct import iter_unpack

from compressed_rtf import decompress  # type: ignore[import-untyped]
from olefile import OleFileIO
from oxmsg.domain import constants as ids
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError
from oxmsg.storage import Storage
from striprtf.striprtf import rtf_to_text

from sessions_app.files.decoding import decode
from sessions_app.files.mail import ATTACHED_MAIL, attached, fullest, paragraphs, read_content
from sessions_app.files.pieces import Piece, Unread
from sessions_app.files.web_page import read_html, read_markup

# From Microsoft's specifications MS-OXMSG and MS-OXPROPS.
_OWN_HEADER, _ENCLOSED_HEADER, _PART_HEADER = 32, 24, 8
_ENCLOSED_MESSAGE = "__substg1.0_3701000D"
_RECIPIENT_TYPE, _RTF, _SHORT_FILE_NAME = 0x0C15, 0x1009, 0x3704
_RECIPIENTS = {1: ("To", 0x0E04), 2: ("Cc", 0x0E03), 3: ("Bcc", 0x0E02)}
_AS_MESSAGE = 5
_WINDOWS_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_MOST_PACKED_RTF = 500_000
# MS-OXRTFEX: RTF that was made from HTML holds its tags, and marks what it added.
_ADDED_TO_HTML = re.compile(r"\\htmlrtf1?(?!\d).*?(?:\\htmlrtf0 ?|\Z)", re.DOTALL)
_HTML_TAG = re.compile(r"\\\*\\htmltag\d* ?")


def read_outlook(data: bytes) -> Iterator[Piece]:
    with OleFileIO(BytesIO(data)) as file:
        if sum(map(file.get_size, file.listdir())) > len(data):
            raise ValueError("Streams overlap")
        return _message(Storage.from_ole(file), _OWN_HEADER)


class _Fields:
    """Not oxmsg's own, which fail on a whole message over one code page, and take unlabelled text for Latin-9."""

    def __init__(self, storage: Storage, header: int, charset: str | None = None) -> None:
        self._streams = {stream.name: stream.bytes_ for stream in storage.streams}
        table = storage.properties_stream_bytes[header:]
        self.numbers: dict[int, int] = dict(iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16]))
        self.charset = self.code_page(ids.PID_MESSAGE_CODEPAGE) or charset

    def number(self, field: int) -> int:
        return self.numbers.get(field, 0) & 0xFFFFFFFF

    def code_page(self, field: int) -> str | None:
        with suppress(UnrecognizedCodePageError, UnsupportedEncodingError):
            return encoding_from_codepage(self.number(field)) if self.number(field) else None
        return None

    def data(self, field: int, kind: int = ids.PTYP_BINARY) -> bytes:
        return self._streams.get(f"__substg1.0_{field:04X}{kind:04X}", b"")

    def text(self, *fields: int) -> str:
        """The first of these that is filled."""
        texts = (
            self.data(field, ids.PTYP_STRING).decode("utf-16-le", "replace")
            or decode(self.data(field, ids.PTYP_STRING8).rstrip(b"\0"), self.charset).text
            for field in fields
        )
        return next(filter(None, (text.rstrip("\0") for text in texts)), "")

    def person(self, name: int, *addresses: int) -> str:
        """Exchange's own kind of address is a path, which says nothing to a reader."""
        address = next((text for text in map(self.text, addresses) if "@" in text), "")
        return f"{self.text(name)} <{address}>".strip() if address else self.text(name)


def _message(storage: Storage, header: int) -> Iterator[Piece]:
    fields = _Fields(storage, header)
    yield from (f"{name}: {value}" for name, value in _headers(storage, fields) if value)
    plain = paragraphs([fields.text(ids.PID_BODY)])
    yield from fullest([plain, paragraphs(_rich_body(fields, has_plain=bool(plain)))])
    for part in storage.iter_attachment_storages():
        yield from _attachment(part, _Fields(part, _PART_HEADER, fields.charset))


def _headers(storage: Storage, fields: _Fields) -> Iterator[tuple[str, str]]:
    yield "From", fields.person(ids.PID_SENDER_NAME, ids.PID_SENDER_SMTP_ADDRESS, ids.PID_SENDER_EMAIL_ADDRESS)
    recipients = [_Fields(part, _PART_HEADER, fields.charset) for part in storage.iter_recipient_storages()]
    for kind, (name, summary) in _RECIPIENTS.items():
        chosen = (one for one in recipients if (one.number(_RECIPIENT_TYPE) & 3 or 1) == kind)
        people = (one.person(ids.PID_DISPLAY_NAME, ids.PID_SMTP_ADDRESS, ids.PID_EMAIL_ADDRESS) for one in chosen)
        yield name, ", ".join(people) or fields.text(summary)
    with suppress(OverflowError):
        if ticks := fields.numbers.get(ids.PID_CLIENT_SUBMIT_TIME):
            yield "Date", format_datetime(_WINDOWS_EPOCH + timedelta(microseconds=ticks // 10))
    yield "Subject", fields.text(ids.PID_SUBJECT)


def _rich_body(fields: _Fields, has_plain: bool) -> Iterator[Piece]:
    """HTML keeps a table's columns, which the plain version loses."""
    if html := fields.data(ids.PID_HTML):
        yield from read_html(html, fields.code_page(ids.PID_INTERNET_CODEPAGE))
    elif markup := fields.text(ids.PID_BODY_HTML):
        yield from read_markup(markup)
    elif len(packed := fields.data(_RTF)) > _MOST_PACKED_RTF:
        if not has_plain:
            yield Unread("the message", "Its formatting is too large. Paste its text instead.")
    elif packed:
        rtf = decompress(packed).decode("latin-1")
        if "\\fromhtml" in rtf:
            yield from read_markup(_rtf_text(_HTML_TAG.sub("", _ADDED_TO_HTML.sub("", rtf))))
        else:
            yield _rtf_text(rtf)


def _rtf_text(rtf: str) -> str:
    """RTF writes an emoji as two halves."""
    text: str = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _attachment(storage: Storage, fields: _Fields) -> Iterator[Piece]:
    inner = next((inner for inner in storage.storages if inner.name == _ENCLOSED_MESSAGE), None)
    kind, data = fields.text(ids.PID_ATTACH_MIME_TAG), fields.data(ids.PID_ATTACH_DATA_BINARY)
    if inner and fields.number(ids.PID_ATTACH_METHOD) == _AS_MESSAGE:
        yield ATTACHED_MAIL
        yield from _message(inner, _ENCLOSED_HEADER)
    elif inner:
        yield Unread("an embedded object", "CAMP cannot read this kind of content.")
    elif kind == "multipart/signed":
        yield from read_content(data)
    else:
        yield attached(fields.text(ids.PID_ATTACH_LONG_FILENAME, _SHORT_FILE_NAME, ids.PID_DISPLAY_NAME), kind, data)

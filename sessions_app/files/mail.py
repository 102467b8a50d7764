"""An e-mail: its headers, its message and its attachments."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from email import errors, message_from_bytes
from email.header import decode_header
from email.message import Message
from itertools import count
from mimetypes import guess_extension
from pathlib import PurePath
from typing import Any

from sessions_app.core.errors import Refused
from sessions_app.files.decoding import decode
from sessions_app.files.pieces import Enclosed, Piece, Unread
from sessions_app.files.web_page import read_html

_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
ATTACHED_MAIL = "\nAttached e-mail:"
_ENCRYPTED = Unread("the message", "It is encrypted, or sealed in its signature. Paste its text instead.")
_LONGEST_HEADER = 20_000
_MOST_PARTS = 1000
_SIGNATURES = ("pkcs7-signature", "pgp-signature")
_OTHER_VERSIONS = ("x-amp-html", "watch-html", "enriched")
_LINK = re.compile(r"https?://\S+")


def read_mail(data: bytes) -> Iterator[Piece]:
    message = _parsed(data)
    if not any(name in message for name in _HEADERS):
        raise ValueError("No e-mail headers")
    return _message(message)


def read_content(data: bytes) -> Iterator[Piece]:
    """A message's body alone, in MIME."""
    return _part(_parsed(data))


def fullest(versions: Sequence[list[Piece]]) -> Iterator[Piece]:
    """Of a message's versions the last, which is the richest. Another too if it says far more: one may be a stub."""
    sizes = [
        sum(len(_LINK.sub("", piece).split()) for piece in pieces if isinstance(piece, str)) for pieces in versions
    ]
    for pieces, size in zip(versions[:-1], sizes, strict=False):
        if size > 1.5 * sizes[-1]:
            yield from pieces
    for pieces in versions[-1:]:
        yield from pieces


def attached(name: str, content_type: str, data: bytes) -> Enclosed:
    name = name or "unnamed"
    return Enclosed(name if PurePath(name).suffix else name + (guess_extension(content_type) or ""), data)


def paragraphs(pieces: Iterable[Piece]) -> list[Piece]:
    return [f"\n{piece}" if isinstance(piece, str) else piece for piece in pieces if str(piece).strip()]


def _parsed(data: bytes) -> Message:
    made = count()

    def new_part() -> Message:
        if next(made) > _MOST_PARTS:
            raise Refused(f"This e-mail has too many parts. The limit is {_MOST_PARTS:,}.")
        return Message()

    return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), new_part)


def _message(message: Message) -> Iterator[Piece]:
    for name in _HEADERS:
        yield from (f"{name}: {_header(value)}" for key, value in message.raw_items() if key.lower() == name.lower())
    yield from _part(message)


def _header(value: str) -> str:
    """Not the parser's own decoding, which believes a label, and loses unlabelled letters outside UTF-8."""
    if len(value) > _LONGEST_HEADER:
        raise Refused("This e-mail's headers hold too much text. Paste its message instead.")
    text = " ".join(decode(value.encode(errors="surrogateescape")).text.split())
    try:
        words = decode_header(text)
    except errors.HeaderParseError:
        return text
    return "".join(
        word if isinstance(word, str) else decode(word, charset).text if charset else word.decode("raw-unicode-escape")
        for word, charset in words
    )


def _part(part: Any) -> Iterator[Piece]:
    kind, subtype, name = part.get_content_maintype(), part.get_content_subtype(), part.get_filename("")
    if subtype == "encrypted" or subtype.endswith("pkcs7-mime"):
        yield _ENCRYPTED
    elif subtype == "delivery-status":
        yield from (f"{key}: {_header(value)}" for block in part.get_payload() for key, value in block.raw_items())
    elif kind == "message":
        for inner in part.get_payload():
            # The standard forbids this encoding here, so the parser leaves it. Some programs use it all the same.
            is_encoded = str(part["Content-Transfer-Encoding"]).strip().lower() == "base64" and not inner.keys()
            yield ATTACHED_MAIL
            yield from _message(_parsed(b64decode(inner.get_payload() + "==")) if is_encoded else inner)
    elif part.is_multipart():
        yield from _parts(part)
    elif subtype.endswith(_SIGNATURES):
        return
    elif kind == "multipart":
        yield Unread("the message", "Its parts are damaged.")
    elif (
        name or part.get_content_disposition() == "attachment" or not (kind == "text" and subtype in ("plain", "html"))
    ):
        yield attached(_header(name), part.get_content_type(), _content(part))
    elif subtype == "html":
        yield from paragraphs(read_html(part.get_payload(decode=True), part.get_content_charset()))
    else:
        text, doubts = decode(part.get_payload(decode=True), part.get_content_charset())
        if str(part.get_param("format")).lower() == "flowed":
            text = _unwrapped(text, str(part.get_param("delsp")).lower() == "yes")
        yield from paragraphs([text, *doubts])


def _parts(multipart: Any) -> Iterator[Piece]:
    parts = multipart.get_payload()
    if multipart.get_content_subtype() == "alternative":
        versions = [part for part in parts if part.is_multipart() or part.get_content_subtype() in ("plain", "html")]
        versions.sort(key=lambda part: part.get_content_subtype() != "plain")
        yield from fullest([list(_part(part)) for part in versions])
        parts = [part for part in parts if part not in versions and part.get_content_subtype() not in _OTHER_VERSIONS]
    for part in parts:
        yield from _part(part)
    if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in multipart.defects):
        yield Unread("the end of the e-mail", "The file is cut short.")


def _content(part: Any) -> bytes:
    """A text file's label is lost once it leaves the e-mail, so it leaves as UTF-8."""
    data: bytes = part.get_payload(decode=True)
    if part.get_content_maintype() == "text" and (charset := part.get_content_charset()):
        with suppress(Refused):
            text, doubts = decode(data, charset)
            return data if doubts else text.encode(errors="replace")
    return data


def _unwrapped(text: str, drops_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces, open_quotes = [], None
    for line in text.splitlines():
        words = line.lstrip(">")
        quotes, words = line.removesuffix(words), words.removeprefix(" ")
        if quotes != open_quotes or words == "-- ":
            pieces.append(f"\n{quotes} " if quotes else "\n")
        open_quotes = quotes if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if drops_space and open_quotes is not None else words)
    return "".join(pieces)[1:]

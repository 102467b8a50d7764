"""What a reader yields: lines of text, parts that it could not read, pictures, and files inside the file."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Unread:
    part: str = field(repr=False)  # "page 2". It may hold an attachment's name.
    cause: str  # "It is scanned or blank."

    def __str__(self) -> str:
        return f"Not read: {self.part}. {self.cause}"


@dataclass(frozen=True)
class Picture:
    part: str = field(repr=False)
    data: bytes = field(repr=False)  # an image file, or the whole PDF
    page: int | None = None  # of the PDF, from 0
    text: str = field(default="", repr=False)  # what a scanner's own OCR made of it
    within: tuple[str, ...] = field(default=(), repr=False, compare=False)  # the attachments around it


@dataclass(frozen=True)
class Enclosed:
    name: str = field(repr=False)
    data: bytes = field(repr=False)


Piece = str | Unread | Picture | Enclosed
PictureReader = Callable[[Picture], str | Unread]


def leave_unread(picture: Picture) -> str | Unread:
    cause = "It is a picture." if picture.page is None else "It is scanned or blank."
    return picture.text or Unread(picture.part, cause)

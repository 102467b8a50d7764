from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from sessions_app.core.errors import Refused
from sessions_app.files.limits import LARGEST_FILE, MOST_CHARACTERS, MOST_ENCLOSED, MOST_UNPACKED, join_within_limit
from sessions_app.files.mail import read_mail
from sessions_app.files.names import LONGEST_NAME, in_words
from sessions_app.files.office import unpacked_size
from sessions_app.files.outlook import read_outlook
from sessions_app.files.pdf import read_pdf
from sessions_app.files.pictures import PICTURE_EXTENSIONS, read_picture_file
from sessions_app.files.pieces import Enclosed, Picture, PictureReader, Piece, Unread, leave_unread
from sessions_app.files.plain import read_csv, read_json, read_plain
from sessions_app.files.web_page import read_html
from sessions_app.files.word import read_word
from sessions_app.files.workbook import read_workbook

_READERS: dict[str, Callable[[bytes], Iterable[Piece]]] = {
    ".txt": read_plain,
    ".md": read_plain,
    ".log": read_plain,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".json": read_json,
    ".html": read_html,
    ".htm": read_html,
    ".eml": read_mail,
    ".msg": read_outlook,
    ".xlsx": read_workbook,
    ".docx": read_word,
    ".pdf": read_pdf,
    **dict.fromkeys(PICTURE_EXTENSIONS, read_picture_file),
}
EXTENSIONS = tuple(_READERS)
_ROOM_FOR_NOTES = 5000
_WHOLE = "this attachment"
_UNKNOWN = "CAMP cannot read this format."
_EMPTY = "This file is empty: it holds no text."


@dataclass(frozen=True)
class Reading:
    text: str = field(repr=False)
    unread: tuple[Unread, ...]  # each is noted in the text too, so that the model knows what it lacks


def read_file(name: str, data: bytes) -> str:
    return read_parts(name, data).text


def read_parts(name: str, data: bytes, read_picture: PictureReader = leave_unread) -> Reading:
    """The file's text, or `Refused` with the cause. The name only chooses the format."""
    reader = _Reader(read_picture)
    text = join_within_limit(reader.lines(name, data, ()))
    if not reader.has_text:
        raise Refused(f"This file holds no text that CAMP can read. {reader.unread[0]}" if reader.unread else _EMPTY)
    return Reading(text.strip("\n"), tuple(dict.fromkeys(reader.unread)))


@dataclass(repr=False)
class _Reader:
    """A file and the files inside it share one set of limits."""

    read_picture: PictureReader
    unread: list[Unread] = field(default_factory=list)
    has_text: bool = False
    length: int = 0
    enclosed: int = 0
    unpacked: int = 0

    def lines(self, name: str, data: bytes, within: tuple[str, ...]) -> Iterator[str]:
        for piece in _pieces(name, data):
            read = self.read_picture(replace(piece, within=within)) if isinstance(piece, Picture) else piece
            if isinstance(read, Enclosed):
                yield from self._enclosed(read, within)
            elif isinstance(read, Unread):
                yield self._note(read, within)
            else:
                self.has_text = self.has_text or bool(read.strip())
                yield self._counted(read)

    def _enclosed(self, file: Enclosed, within: tuple[str, ...]) -> Iterator[str]:
        """One that cannot be read whole is left out and named, and the rest is still read."""
        yield self._counted(f"\nAttachment: {in_words(file.name)}\n\n")
        length, notes = self.length, len(self.unread)
        within = (_storable(" ".join(file.name[-LONGEST_NAME:].split())), *within)
        try:
            self.enclosed += 1
            if self.enclosed > MOST_ENCLOSED or self.unpacked + (size := unpacked_size(file.data)) > MOST_UNPACKED:
                raise Refused("The attachments are too many or too large to read together. Attach it by itself.")
            self.unpacked += size
            room = MOST_CHARACTERS - _ROOM_FOR_NOTES - length
            text = join_within_limit(self.lines(file.name, file.data, within), room).strip("\n")
        except Refused as refusal:
            self.length, self.unread[notes:] = length, []
            text = self._note(Unread(_WHOLE, _UNKNOWN if str(refusal).startswith(_UNKNOWN) else str(refusal)), within)
        yield text

    def _note(self, note: Unread, within: tuple[str, ...]) -> str:
        """Only the agent's copy has the files' names as they are spelt, which detection reads less well."""
        self.unread.append(replace(note, part=" in ".join(within if note.part == _WHOLE else (note.part, *within))))
        return self._counted(f"({note})")

    def _counted(self, text: str) -> str:
        text = _storable(text)
        self.length += len(text) + 1
        return text


def _pieces(name: str, data: bytes) -> Iterator[Piece]:
    extension = PurePath(name.strip()).suffix.lower()
    if extension not in _READERS:
        raise Refused(f"{_UNKNOWN} Use one of these: {', '.join(EXTENSIONS)}.")
    if len(data) > LARGEST_FILE:
        raise Refused(f"This file is too large. The limit is {LARGEST_FILE // 2**20} MB.")
    if not data:
        raise Refused(_EMPTY)
    try:
        yield from _READERS[extension](data)
    except Refused:
        raise
    except Exception:
        # Parsers raise errors of every kind on bad input, and their messages may quote it.
        raise Refused(f"This file is damaged, or is not a {extension} file. Save it again and retry.") from None


def _storable(text: str) -> str:
    """With one kind of line end, and without the NULs and half characters that databases reject."""
    return "\n".join(text.replace("\0", "").splitlines()).encode(errors="replace").decode()

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from sessions_app.core.errors import Refused
from sessions_app.files.limits import LARGEST_FILE, join_within_limit
from sessions_app.files.mail import read_mail
from sessions_app.files.pdf import read_pdf
from sessions_app.files.pieces import Picture, PictureReader, Piece, Unread, leave_unread
from sessions_app.files.plain import read_csv, read_json, read_plain
from sessions_app.files.word import read_word

_READERS: dict[str, Callable[[bytes], Iterable[Piece]]] = {
    ".txt": read_plain,
    ".md": read_plain,
    ".log": read_plain,
    ".csv": read_csv,
    ".json": read_json,
    ".eml": read_mail,
    ".docx": read_word,
    ".pdf": read_pdf,
}
EXTENSIONS = tuple(_READERS)
_EMPTY = "This file is empty: it holds no text."


@dataclass(frozen=True)
class Reading:
    text: str = field(repr=False)
    unread: tuple[Unread, ...]  # each is noted in the text too, so that the model knows what it lacks


def read_file(name: str, data: bytes) -> str:
    return read_parts(name, data).text


def read_parts(name: str, data: bytes, read_picture: PictureReader = leave_unread) -> Reading:
    """The file's text, or `Refused` with the cause. The name only chooses the format."""
    unread: list[Unread] = []
    has_text = False

    def lines() -> Iterator[str]:
        nonlocal has_text
        for piece in _pieces(name, data):
            read = read_picture(piece) if isinstance(piece, Picture) else piece
            if isinstance(read, Unread):
                unread.append(read)
                yield f"({read})"
            else:
                has_text = has_text or bool(read.strip())
                yield read

    text = join_within_limit(map(_storable, lines()))
    if not has_text:
        raise Refused(f"This file holds no text that CAMP can read. {unread[0]}" if unread else _EMPTY)
    return Reading(text.strip("\n"), tuple(unread))


def _pieces(name: str, data: bytes) -> Iterator[Piece]:
    extension = PurePath(name.strip()).suffix.lower()
    if extension not in _READERS:
        raise Refused(f"CAMP cannot read this format. Use one of these: {', '.join(EXTENSIONS)}.")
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

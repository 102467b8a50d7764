from collections.abc import Callable, Iterable
from pathlib import PurePath

from sessions_app.core.errors import Refused
from sessions_app.files.limits import LARGEST_FILE, join_within_limit
from sessions_app.files.mail import read_mail
from sessions_app.files.pdf import read_pdf
from sessions_app.files.plain import read_csv, read_json, read_plain
from sessions_app.files.word import read_word

_READERS: dict[str, Callable[[bytes], Iterable[str]]] = {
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


def read_file(name: str, data: bytes) -> str:
    """The file's text, or `Refused` with the cause. The name only chooses the format."""
    extension = PurePath(name.strip()).suffix.lower()
    if extension not in _READERS:
        raise Refused(f"CAMP cannot read this format. Use one of these: {', '.join(EXTENSIONS)}.")
    if len(data) > LARGEST_FILE:
        raise Refused(f"This file is too large. The limit is {LARGEST_FILE // 2**20} MB.")
    if not data:
        raise Refused(_EMPTY)
    try:
        text = join_within_limit(map(_storable, _READERS[extension](data)))
    except Refused:
        raise
    except Exception:
        # Parsers raise errors of every kind on bad input, and their messages may quote it.
        raise Refused(f"This file is damaged, or is not a {extension} file. Save it again and retry.") from None
    if not text.strip():
        raise Refused(_EMPTY)
    return text.strip("\n")


def _storable(text: str) -> str:
    """With one kind of line end, and without the NULs and half characters that databases reject."""
    return "\n".join(text.replace("\0", "").splitlines()).encode(errors="replace").decode()

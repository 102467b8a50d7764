"""A file's text joins its message, and from there takes the same way. The file itself is kept nowhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine import Message
from engine.text import as_picture
from sessions_app.core.errors import Refused
from sessions_app.core.text import storable
from sessions_app.files import MOST_CHARACTERS
from sessions_app.files.names import in_words
from sessions_app.files.pictures import is_picture

MOST_FILES = 5
FILE_LABEL = "Attached file:"


@dataclass(frozen=True)
class Attachment:
    name: str = field(repr=False)
    text: str = field(repr=False)


def attachments_in(sent: object) -> list[Attachment]:
    """From the JSON of a message or of its preview."""
    match sent or []:
        case list(files) if all(
            isinstance(f, dict) and type(f.get("name")) is type(f.get("text")) is str for f in files
        ):
            return [Attachment(file["name"], file["text"]) for file in files]
    raise Refused('This needs "files" as a list, each with a "name" and a "text".')


def with_attachments(text: str, files: Sequence[Attachment]) -> str:
    if len(files) > MOST_FILES or sum(len(file.text) for file in files) > MOST_CHARACTERS:
        raise Refused(f"A message takes up to {MOST_FILES} files, with {MOST_CHARACTERS:,} characters between them.")
    sections = (f"{FILE_LABEL} {in_words(file.name)}\n\n{_marked(file)}" for file in files)
    return "\n\n".join([text, *sections] if text.strip() else sections)


def shortened(message: Message, length: int | None) -> Message:
    """It ends between words and outside every value, because half a value would not be recognised as one."""
    if length is None or length >= len(message.text):
        return message
    space = max(message.text.rfind(mark, length // 2, length + 1) for mark in " \n")
    end = space if space > 0 else length
    end = next((span.start for span in message.spans if span.start < end < span.end), end)
    return replace(message, text=message.text[:end], spans=tuple(span for span in message.spans if span.end <= end))


def _marked(file: Attachment) -> str:
    """A picture's text is screened as one, whatever became of its marks in the page."""
    return as_picture(storable(file.text)) if is_picture(file.name) else file.text

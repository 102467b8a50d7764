"""A file's text with that of its pictures, and the same in pieces for the agent to review."""

from dataclasses import replace

from engine.text import as_picture, split_at_pictures
from sessions_app.core.text import storable
from sessions_app.files.ocr.running import Recognised, recognise
from sessions_app.files.pieces import Picture, Unread, leave_unread
from sessions_app.files.reading import Reading, read_parts

# The pieces' texts make up the file's. One that has a "part" is that picture's.
Review = list[dict[str, str]]


def read_with_pictures(user_id: int, name: str, data: bytes) -> tuple[Reading, Review]:
    # A first reading finds the pictures, so that a file over any limit is refused before one is looked at.
    found: dict[Picture, Recognised] = {}

    def note(picture: Picture) -> str:
        found[picture] = Recognised(picture.text, "")
        return "?"

    reading = read_parts(name, data, note)
    if not found:
        return reading, []
    if unknown := [picture for picture in found if not picture.text]:
        found.update(zip(unknown, recognise(user_id, unknown), strict=True))
    gaps: list[Unread] = []
    parts: dict[str, list[str]] = {}

    def fill_in(picture: Picture) -> str | Unread:
        text, gap = found.get(picture, (picture.text, ""))
        if not text:
            return Unread(picture.part, gap) if gap else leave_unread(picture)
        # A NUL that is dropped later could hide a mark until then.
        marked, part = as_picture(storable(text)), " in ".join((picture.part, *picture.within))
        parts.setdefault(split_at_pictures(marked)[1], []).append(part)
        if not gap:
            return marked
        gaps.append(Unread(f"some of {part}", gap))
        return f"{marked}\n({Unread(f'some of {picture.part}', gap)})"

    reading = read_parts(name, data, fill_in)
    return replace(reading, unread=(*reading.unread, *gaps)), _review(reading.text, parts) if parts else []


def _review(text: str, parts: dict[str, list[str]]) -> Review:
    """`parts` names the pictures by their text. A document may quote the marks, so their order does not tell."""
    return [
        {"text": piece, "part": (parts.get(piece) or ["a picture"]).pop(0)} if place % 2 else {"text": piece}
        for place, piece in enumerate(split_at_pictures(text))
    ]

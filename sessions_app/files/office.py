"""The zip archive of XML parts that Word and Excel save."""

import posixpath
import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from sessions_app.core.errors import Refused
from sessions_app.files.limits import MOST_UNPACKED, TOO_MUCH_TEXT
from sessions_app.files.pieces import Enclosed, Picture, Piece, Unread

Element = etree._Element
LINKS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_MOST_MARKUP = 20 * 1024 * 1024  # Word writes up to about 100 bytes of markup for each character
_MOST_TAGS = 1_000_000
_MOST_MEMBERS = 5000
_MARKUP = (".xml", ".rels")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Strict OOXML is the same markup in other namespaces.
_STRICT = re.compile(rb'(?<==["\'])http://purl\.oclc\.org/ooxml/(\w+)/')
_UNREADABLE = {
    "chart": "a chart",
    "chartEx": "a chart",
    "oleObject": "an embedded object",
    "control": "a form's control",
}


class Link(NamedTuple):
    kind: str  # "header", "image"
    target: str


def unpacked_size(data: bytes) -> int:
    try:
        with ZipFile(BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, ValueError, NotImplementedError):
        return len(data)


class Package:
    def __init__(self, data: bytes, program: str, extension: str) -> None:
        if data.startswith(_OLE_SIGNATURE):
            raise Refused(
                f"This file is encrypted, or in {program}'s old format. Save it as {extension} without a password."
            )
        self._archive = ZipFile(BytesIO(data))
        self._members = {member.filename.lower(): member for member in self._archive.infolist()}
        self._pictures = self._tags = 0
        self._shown: set[str] = set()
        sizes = {name: member.file_size for name, member in self._members.items()}
        if sum(size for name, size in sizes.items() if name.endswith(_MARKUP)) > _MOST_MARKUP:
            raise Refused(TOO_MUCH_TEXT)
        if sum(sizes.values()) > MOST_UNPACKED or len(sizes) > _MOST_MEMBERS:
            raise Refused("This file is too large once it is unpacked. Split it, or save it without its pictures.")
        self.main = self.targets("", "officeDocument")[0]

    def xml(self, name: str) -> Element:
        markup = self._markup(name)
        self._tags += markup.count(b"<")
        if self._tags > _MOST_TAGS:
            raise Refused(TOO_MUCH_TEXT)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(markup, parser)
        if root.getroottree().docinfo.doctype:
            raise ValueError("Office writes no document type")
        return root

    def links(self, name: str) -> dict[str, Link]:
        """By their ids. Those that lead out of the file are not followed."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            link.attrib["Id"]: Link(
                link.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(link.attrib["Target"]))).lstrip("/"),
            )
            for link in (self.xml(listing) if listing.lower() in self._members else ())
            if link.get("TargetMode") != "External"
        }

    def targets(self, name: str, kind: str) -> list[str]:
        return list(dict.fromkeys(link.target for link in self.links(name).values() if link.kind == kind))

    def embedded(self, link: Link) -> Iterator[Piece]:
        """A picture, diagram, chart or file that a part shows, the first time that it does."""
        if link.target in self._shown:
            return
        self._shown.add(link.target)
        if link.kind in _UNREADABLE:
            yield Unread(_UNREADABLE[link.kind], "CAMP cannot read this kind of content.")
        elif link.kind in ("image", "package", "aFChunk", "diagramData") and link.target.lower() not in self._members:
            yield Unread("a picture or object", "It is missing from the file.")
        elif link.kind == "image":
            self._pictures += 1
            yield Picture(f"picture {self._pictures}", self._read(link.target))
        elif link.kind in ("package", "aFChunk"):
            yield Enclosed(posixpath.basename(link.target), self._read(link.target))
        elif link.kind == "diagramData":
            yield from drawn_text(self.xml(link.target))

    def markup_only(self) -> BytesIO:
        """A copy for a library to read, in which no member can grow past its declared size."""
        copy = BytesIO()
        with ZipFile(copy, "w") as target:
            for name, member in self._members.items():
                target.writestr(member.filename, self._markup(name) if name.endswith(_MARKUP) else b"")
        return copy

    def _markup(self, name: str) -> bytes:
        return _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self._read(name))

    def _read(self, name: str) -> bytes:
        member = self._members[name.lower()]
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("Not a compression that Office uses")
        with self._archive.open(member) as content:
            return content.read(member.file_size)


def drawn_text(drawing: Element) -> Iterator[str]:
    for paragraph in drawing.iter(f"{_DRAWING}p"):
        runs = paragraph.iter(f"{_DRAWING}t", f"{_DRAWING}br")
        if text := "".join("\n" if run.tag == f"{_DRAWING}br" else run.text or "" for run in runs).strip():
            yield text

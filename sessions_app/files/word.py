"""A Word document in reading order, with its tracked changes accepted."""

from collections.abc import Iterable, Iterator

from sessions_app.files.office import LINKS, Element, Package, drawn_text
from sessions_app.files.office import WORD as _W
from sessions_app.files.pieces import Piece, Unread
from sessions_app.files.word_lists import Lists

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_VERSIONS = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_MOST_COLUMNS = 63  # Word's own limit
_BLOCKS = ("p", "tbl", "altChunk")
_NOTES = ("footnote", "endnote", "comment")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WINGDINGS = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0FC": "✓", "F0FB": "✗", "F0A8": "☐", "F06F": "☐"}
# Formatting, text that has moved or gone, and a word's pronunciation.
_NOT_SHOWN = {"pPr", "rPr", "sdtPr", "moveFrom", "del", "rt"}


def read_word(data: bytes) -> Iterator[Piece]:
    package = Package(data, "Word", ".docx")
    lists = Lists(package)
    document = _Part(package, package.main, lists)
    if document.root.tag != f"{_W}document":
        raise ValueError("Another program's file")
    for kind in _NOTES:
        for name in package.targets(package.main, f"{kind}s"):
            part = _Part(package, name, lists)
            notes = (note for note in part.root if note.get(f"{_W}type", "normal") == "normal")
            document.notes |= {(kind, note.get(f"{_W}id")): part.note(kind, note) for note in notes}
    yield from _margins(package, "header", lists)
    yield from document.blocks(document.root)
    for note in document.notes.values():
        yield from note
    yield from _margins(package, "footer", lists)
    if document.root.find(f".//{_W}del//{_W}delText") is not None:
        yield Unread("deleted text", "Tracked changes are read as if they were accepted.")


def _margins(package: Package, kind: str, lists: Lists) -> Iterator[Piece]:
    """Sections often repeat a header."""
    parts = (_Part(package, name, lists) for name in package.targets(package.main, kind))
    for pieces in dict.fromkeys(tuple(filter(None, part.blocks(part.root))) for part in parts):
        yield from pieces


class _Part:
    """Notes, text boxes, pictures and inner tables follow their paragraph or table.

    In its middle they would split a value, or part a cell from its heading.
    """

    def __init__(self, package: Package, name: str, lists: Lists) -> None:
        self.root = package.xml(name)
        self.notes: dict[tuple[str, str | None], Iterable[Piece]] = {}
        self._package = package
        self._lists = lists
        self._links = package.links(name)

    def note(self, kind: str, note: Element) -> Iterator[Piece]:
        label = f"{kind.title()}: "
        for piece in self.blocks(note):
            if not isinstance(piece, str):
                yield piece
            elif piece.strip():
                yield label + piece.strip(" ")
                label = ""

    def blocks(self, parents: Iterable[Element]) -> Iterator[Piece]:
        for block in _within(parents, *_BLOCKS):
            asides: list[Iterable[Piece]] = []
            if _name(block) == "tbl":
                rows = (row for row in _within(block, "tr") if row.find(f"{_W}trPr/{_W}del") is None)
                yield from (self._row(row, asides) for row in rows)
            else:
                yield "".join(self._inline(block, asides))
            for aside in asides:
                yield from aside

    def _row(self, row: Element, asides: list[Iterable[Piece]]) -> str:
        """A row stays on one line, and a cell in its column, so that the detector finds each cell's heading."""
        texts = [""] * _columns(row.find(f"{_W}trPr/{_W}gridBefore"), 0)
        for cell in _within(row, "tc"):
            text = " ".join("".join(self._inline(block, asides)) for block in _within(cell, *_BLOCKS))
            texts += [" ".join(text.split()), *[""] * (_columns(cell.find(f"{_W}tcPr/{_W}gridSpan"), 1) - 1)]
        return "\t".join(texts)

    def _inline(self, element: Element, asides: list[Iterable[Piece]]) -> Iterator[str]:
        name = _name(element)
        links = (self._links.get(value) for key, value in element.items() if key.startswith(LINKS))
        asides += map(self._package.embedded, filter(None, links))
        if name in ("t", f"{_MATH}t"):
            yield element.text or ""
        elif name in _MARKS:
            yield _MARKS[name]
        elif name == "sym":
            yield _WINGDINGS.get(element.get(f"{_W}char", "").upper(), " ")
        elif name == "ffData":
            yield _answer(element)
        elif name.removesuffix("Reference") in _NOTES:
            asides.append(self.notes.pop((name.removesuffix("Reference"), element.get(f"{_W}id")), ()))
        elif name == "txbxContent":
            asides.append(self.blocks(element))
        elif name == "tbl":
            asides += [[""], self.blocks([element])]
        elif name.endswith("}txBody"):
            asides.append(drawn_text(element))
        elif name.endswith("}textpath"):
            asides.append([element.get("string", "")])
        elif name not in _NOT_SHOWN:
            if name == "p":
                yield self._lists.label(element)
            for child in _children(element):
                yield from self._inline(child, asides)
            if name in (f"{_MATH}num", f"{_MATH}e"):
                yield "/" if name.endswith("num") else " "


def _name(element: Element) -> str:
    return str(element.tag).removeprefix(_W)


def _children(parent: Element) -> list[Element]:
    if parent.tag == _VERSIONS:
        # The same content for newer and older programs. Some, such as an emoji, is text only for the older.
        return [parent[0] if next(parent[0].iter(f"{_W}drawing", f"{_W}t"), None) is not None else parent[-1]]
    return list(parent)


def _within(elements: Iterable[Element], *names: str) -> Iterator[Element]:
    """The outermost of these, through content controls and other wrappers."""
    for element in elements:
        if _name(element) in names:
            yield element
        elif _name(element) not in _NOT_SHOWN:
            yield from _within(_children(element), *names)


def _columns(setting: Element | None, default: int) -> int:
    return default if setting is None else min(int(setting.attrib[f"{_W}val"]), _MOST_COLUMNS)


def _answer(field: Element) -> str:
    """A form's tick box or list keeps its answer among its settings."""

    def setting(path: str) -> str | None:
        found = field.find(path)
        return None if found is None else found.get(f"{_W}val", "1")

    if field.find(f"{_W}checkBox") is not None:
        return "☒" if (setting(f"*/{_W}checked") or setting(f"*/{_W}default")) in ("1", "true", "on") else "☐"
    entries = [entry.get(f"{_W}val", "") for entry in field.iter(f"{_W}listEntry")]
    return "".join(entries[int(setting(f"*/{_W}result") or setting(f"*/{_W}default") or 0) :][:1]) if entries else ""

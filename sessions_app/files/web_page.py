"""A web page or an e-mail's HTML, as a browser shows it. Nothing that it links to is fetched."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from lxml.etree import ErrorLevels
from lxml.html import HtmlElement, HTMLParser, InputElement, SelectElement, document_fromstring

from sessions_app.core.errors import Refused
from sessions_app.files.decoding import decode
from sessions_app.files.limits import MOST_CHARACTERS, TOO_MUCH_TEXT, join_within_limit
from sessions_app.files.list_numbers import spelled
from sessions_app.files.pieces import Picture, Piece, Unread

Texts = dict[HtmlElement, str]
_MOST_SPACED = 3 * MOST_CHARACTERS  # before blank lines are dropped
_MOST_TAGS = 200_000
_MOST_COLUMNS = 1000
_CELLS = ("td", "th")
_BLOCKS = {
    *_CELLS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary"),
    *("table", "title", "ul"),
}
# These stand apart from their neighbours on the line. Other tags add nothing, so that a partly bold value stays whole.
_BOXES = {"button", "img", "label", "q", "svg", "text", "textarea"}
_NOT_SHOWN = ("script", "style", "template", "xml", "iframe", "noembed", "noframes", "datalist", "rt", "rp")
_DISPLAY = re.compile(r"display\s*:\s*(?:(inline-)|block|flex|grid|table|list-item)", re.IGNORECASE)
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
_GAP = "\x1f"  # white space that merges with its neighbours, unlike preformatted spaces
_INDENT = "\x1e"  # before a nested item's number, and kept where spaces are trimmed
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]{0,100}?\b(none|disc|decimal[\w-]*|(?:lower|upper)-\w+)")
_LIST_STYLES = {"none": "", "disc": "", "decimal-leading-zero": "01", "lower-roman": "i", "upper-roman": "I"}
_LIST_STYLES |= {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_DEEPEST_INDENT = 8
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_DECLARED = re.compile(rb"""<meta[^<>]{0,200}charset\s*=\s*["']?(?!utf-16|unicode)([\w-]+)""", re.IGNORECASE)
# A parser drops what follows, and a browser shows it.
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def read_html(data: bytes, declared: str | None = None) -> Iterator[Piece]:
    own = _DECLARED.search(data)
    text, doubts = decode(data, declared or (own[1].decode() if own else None))
    yield from read_markup(text)
    yield from doubts


def read_markup(html: str) -> Iterator[Piece]:
    if html.count("<") > _MOST_TAGS:
        raise Refused(TOO_MUCH_TEXT)
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = document_fromstring(f"<div>{_END_OF_PAGE.sub('<br>', html)}".encode(errors="replace"), parser)
    lines = (line.rstrip(" \xa0\r").lstrip(" ") for line in re.sub(f"{_GAP}+", " ", _text(page)).split("\n"))
    yield re.sub(r"\n{3,}", "\n\n", "\n".join(lines).replace(_INDENT, "  ")).strip("\n")
    sources = dict.fromkeys(picture.get("src", "") for picture in page.iter("img"))
    for number, source in enumerate((source for source in sources if source.startswith("data:image/")), 1):
        with suppress(ValueError):
            yield Picture(f"picture {number}", b64decode(unquote(source.partition(",")[2]) + "=="))
    if next(page.iter("iframe", "frame", "object", "embed"), None) is not None:
        yield Unread("a frame", "It shows another page or file.")
    if parser.error_log.filter_from_level(ErrorLevels.FATAL):
        yield Unread("the end of the page", "Its markup is damaged, or nested too deeply.")


def _text(page: HtmlElement) -> str:
    """Inner elements first, without recursion, since a long thread of replies nests deeply."""
    elements = list(page.iter())
    preformatted: set[HtmlElement | None] = set()
    for element in elements:
        is_pre = element.tag in ("pre", "textarea") or _KEEPS_LINES.search(element.get("style", ""))
        if is_pre or element.getparent() in preformatted:
            preformatted.add(element)
    texts: Texts = {}
    labels = _list_labels(elements)

    def shown(element: HtmlElement) -> str:
        tidy = str if element in preformatted else partial(_WHITE_SPACE.sub, _GAP)
        inner = tidy(element.text or "") + "".join(texts[child] + tidy(child.tail or "") for child in element)
        if element in labels:
            inner = labels[element] + inner.lstrip(f"{_GAP}\n")
        return "" if element.tag in _NOT_SHOWN else _set_apart(element, inner)

    for element in reversed(elements):
        if element.tag == "table":
            rows = _rows_of_data(element, texts)
            lines = join_within_limit(_as_lines(rows, texts)).split("\n")
            texts |= {row: f"{line}\n" for row, line in zip(rows, lines, strict=False)}
            for group in reversed([inner for inner in _within(element) if inner.tag not in ("tr", "table")]):
                texts[group] = shown(group)
        texts[element] = shown(element)
        if len(texts[element]) > _MOST_SPACED:
            raise Refused(TOO_MUCH_TEXT)
    return texts[page]


def _list_labels(elements: list[HtmlElement]) -> Texts:
    """The number of each item of an ordered list. Items may be wrapped, and a list may stand directly in another."""
    around: dict[HtmlElement | None, tuple[HtmlElement | None, int]] = {None: (None, -1)}
    items: dict[HtmlElement, list[HtmlElement]] = {}
    for element in elements:
        owner, depth = around[element.getparent()]
        around[element] = (element, depth + 1) if element.tag in ("ol", "ul", "menu") else (owner, depth)
        if element.tag == "li" and owner is not None and owner.tag == "ol":
            items.setdefault(owner, []).append(element)
    labels = {}
    for owner, own in items.items():
        step = -1 if "reversed" in owner.attrib else 1
        number = _whole_number(owner, "start", 1 if step > 0 else len(own)) - step
        indent = _INDENT * min(around[owner][1], _DEEPEST_INDENT)
        of_list = _list_style(owner, "1")
        for item in own:
            number = _whole_number(item, "value", number + step)
            if style := _list_style(item, of_list):
                labels[item] = f"{indent}{spelled(number, style)}. "
    return labels


def _list_style(element: HtmlElement, inherited: str) -> str:
    """How the first number is written, or nothing if none is shown."""
    if named := _LIST_STYLE.search(element.get("style", "").lower()):
        return _LIST_STYLES.get(named[1], "1")
    return kind if (kind := element.get("type", "")) in ("1", "a", "A", "i", "I") else inherited


def _whole_number(element: HtmlElement, name: str, default: int) -> int:
    return int(found[0]) if (found := re.match(r"[-+]?\d{1,9}", element.get(name, "").strip())) else default


def _set_apart(element: HtmlElement, inner: str) -> str:
    display = _DISPLAY.search(element.get("style", ""))
    if element.tag == "br":
        return "\n"
    if isinstance(element, InputElement | SelectElement):
        return f"{_GAP}{_answer(element)}{_GAP}"
    if element.tag in ("del", "s", "strike") and inner.strip():
        return f"{_GAP}(struck out: {inner.strip()}){_GAP}"
    if element.tag in _BLOCKS or (display and not display[1]):
        return f"\n{inner}\n"
    # A raised figure is a footnote's number or a price's cents.
    is_apart = element.tag in _BOXES or display or (element.tag == "sup" and inner.isdigit())
    return f"{_GAP}{inner}{_GAP}" if is_apart else inner


def _answer(field: InputElement | SelectElement) -> str:
    if isinstance(field, SelectElement):
        chosen = field.findall(".//option[@selected]") or field.findall(".//option")[:1]
        return ", ".join(option.text_content().strip() for option in chosen)
    if field.checkable:
        return "☒" if field.checked else "☐"
    return "" if field.type in ("hidden", "password") else field.get("value", "")


def _within(table: HtmlElement) -> Iterator[HtmlElement]:
    """Its rows, and whatever wraps them."""
    for child in table:
        yield child
        if child.tag not in ("tr", "table"):
            yield from _within(child)


def _rows_of_data(table: HtmlElement, texts: Texts) -> list[HtmlElement]:
    """Not those that only lay the page out: around a table, around paragraphs, or with the message beside a logo."""
    rows = [row for row in _within(table) if row.tag == "tr" and row.find(".//table") is None]
    wide = [cells for row in rows if len(cells := list(row.iter(*_CELLS))) > 1]
    is_list = len(rows) > 1 and not any("\n" in texts[row].strip() for row in rows)
    is_layout = len(wide) < 2 and (any("\n" in texts[cell].strip() for cell in wide[0]) if wide else not is_list)
    return [] if is_layout else rows


def _as_lines(rows: Iterable[HtmlElement], texts: Texts) -> Iterator[str]:
    """A row stays on one line, and a cell in its column, so that the detector finds each cell's heading."""
    taken_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        line: list[str] = []
        for cell in row.iter(*_CELLS):
            while taken_until.get(len(line), 0) > number:
                line.append("")
            for text in [" ".join(texts[cell].split()), *[""] * (_span(cell, "colspan") - 1)]:
                taken_until[len(line)] = number + _span(cell, "rowspan")
                line.append(text)
            if len(line) > _MOST_COLUMNS:
                raise Refused(TOO_MUCH_TEXT)
        yield "\t".join(line) if line else " ".join(texts[row].split())


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")
    return int(value) if re.fullmatch(r"[1-9]\d?", value) else 1

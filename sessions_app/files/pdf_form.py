"""A PDF form's answers, which are stored apart from the page. Each follows its label, which tells what it is."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree
from pypdf import PdfReader
from pypdf.generic import NameObject, NullObject, StreamObject, create_string_object

from sessions_app.files.decoding import decode
from sessions_app.files.pieces import Piece, Unread
from sessions_app.files.web_page import read_markup

_DEEPEST_FIELD = 20
_LONGEST_LABEL = 100
_RADIO, _PUSH_BUTTON = 1 << 15, 1 << 16
_MEANINGLESS = re.compile(
    r"(?>(?:text|field|check|box|fill|untitled|radio|button|group|dropdown|[\W\d_]|\b[a-z])*)", re.I
)


class Printed(NamedTuple):
    text: str
    x: float
    y: float


class Form:
    def __init__(self, reader: PdfReader) -> None:
        self._form = resolved(reader.root_object.get("/AcroForm")) or {}
        self._seen: set[int] = set()
        self._has_answers = False

    def answer(self, widget: Any, printed: list[Printed]) -> Iterator[Piece]:
        """A field's settings are inherited, and it may be shown in several places."""
        family = [widget]
        while len(family) < _DEEPEST_FIELD and (parent := resolved(family[-1].get("/Parent"))):
            family.append(parent)
        field = next((member for member in family if "/T" in member), widget)
        if id(field) in self._seen:
            return
        self._seen.add(id(field))
        settings = {key: resolved(value) for member in reversed(family) for key, value in member.items()}
        if value := _value(settings):
            self._has_answers = True
            yield f"{_label(settings, label_beside(widget, printed))}: {value}"

    def other_answers(self) -> Iterator[Piece]:
        """Of fields that are on no page, and of a form in Adobe's XFA, whose pages say only "Please wait"."""
        waiting, visited = list(resolved(self._form.get("/Fields")) or ()), set()
        while waiting:
            if (field := resolved(waiting.pop(0))) and id(field) not in visited:
                visited.add(id(field))
                kids = resolved(field.get("/Kids"))
                waiting += kids or ()
                yield from () if kids else self.answer(field, [])
        if (xfa := resolved(self._form.get("/XFA"))) is not None and not self._has_answers:
            yield from _xfa_answers(xfa)
            yield from [] if visited else [Unread("the form's own wording", "Only Adobe's programs show it.")]


def label_beside(annotation: Any, printed: list[Printed]) -> str:
    """The words that are printed to its left or, failing that, just above it."""
    edges = [float(resolved(edge)) for edge in resolved(annotation.get("/Rect")) or (0, 0, 0, 0)]
    (left, right), (bottom, top) = sorted(edges[::2]), sorted(edges[1::2])
    worded = [words for words in printed if any(map(str.isalpha, words.text))]
    beside = [words for words in worded if bottom - 3 <= words.y < top and words.x < left]
    above = [words for words in worded if top - 3 <= words.y < top + 14 and left - 10 <= words.x < right]
    nearest = max(beside, key=lambda words: words.x, default=None) or min(
        above, key=lambda words: words.x, default=None
    )
    label = " ".join(nearest.text.split()).strip("_. ") if nearest else ""
    return label if len(label) <= _LONGEST_LABEL else ""


def resolved(entry: Any) -> Any:
    found = entry.get_object() if entry is not None else None
    return None if isinstance(found, NullObject) else found


def text_of(entry: Any) -> str:
    found = resolved(entry)
    if isinstance(found, StreamObject | bytes):
        found = create_string_object(found.get_data() if isinstance(found, StreamObject) else bytes(found))
    if isinstance(found, bytes):
        return decode(found).text
    return "" if found is None else found[1:] if isinstance(found, NameObject) else str(found).strip()


def rich_text_of(entry: Any) -> str:
    return str(next(read_markup(text_of(entry))))


def _value(settings: dict[str, Any]) -> str:
    kind, value, flags = settings.get("/FT"), settings.get("/V"), settings.get("/Ff") or 0
    options = [resolved(option) for option in settings.get("/Opt") or ()]
    if kind == "/Sig":
        return f"signed {text_of(value.get('/Name'))}".strip() if value else ""
    if kind == "/Btn":
        state = text_of(value or settings.get("/AS"))
        if state in ("", "Off"):
            return "" if flags & (_RADIO | _PUSH_BUTTON) else "☐"
        state = text_of(options[int(state)]) if state.isdecimal() and int(state) < len(options) else state
        return state if flags & _RADIO else f"☒ {state}"
    shown = {text_of(option[0]): text_of(option[-1]) for option in options if isinstance(option, list)}
    chosen = map(text_of, value if isinstance(value, list) else [value])
    return ", ".join(shown.get(text, text) for text in chosen) or rich_text_of(settings.get("/RV"))


def _label(settings: dict[str, Any], printed: str) -> str:
    """The detector goes by the words nearest to a value, so the surest label comes last."""
    name = text_of(settings.get("/TU")).rstrip(":") or text_of(settings.get("/T"))
    if printed and (_MEANINGLESS.fullmatch(name) or name.casefold() == printed.rstrip(":").casefold()):
        return printed.rstrip(":")
    return ", ".join(filter(None, (name, printed.rstrip(":")) if printed.endswith(":") else (printed, name))) or "Field"


def _xfa_answers(xfa: Any) -> Iterator[str]:
    markup = b"".join(resolved(part).get_data() for part in (xfa[1::2] if isinstance(xfa, list) else [xfa]))
    root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False, recover=True, remove_comments=True))
    for answer in root.iterfind("{*}datasets/{*}data//*"):
        if text := "".join(filter(None, [answer.text, *(child.tail for child in answer)])).strip():
            yield f"{etree.QName(answer).localname}: {text}"

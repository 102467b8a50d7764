"""The escapes of URLs, JSON, logs and HTML, through which a model reads as easily as through plain text."""

import re
from collections.abc import Iterator
from html import unescape

# A link inside a link inside JSON has three.
_MOST_LAYERS = 4
_HEX = "[0-9a-f]"
_ESCAPE = re.compile(
    # LIKE '%4012…' is a search, and \Users\u123456 a folder.
    rf"(?=[%\\&])(?<!like ['\"])(?<!users)(?<!users\\)"
    rf"(?:(?P<bytes>(?>(?:%{_HEX}{{2}})+)|(?>(?:\\{{1,2}}(?-i:x){_HEX}{{2}})+))"
    rf"|(?P<pair>\\{{1,4}}ud[89ab]{_HEX}{{2}}\\{{1,4}}ud[c-f]{_HEX}{{2}})"
    rf"|(?:\\{{1,4}}|%)(?-i:u)(?P<unit>(?!d[89a-f]){_HEX}{{4}})"
    rf"|(?P<entity>&(?:#\d{{2,6}}|#x{_HEX}{{2,5}}|[a-z]{{2,8}});)"
    r"|\\{1,3}/)",
    re.IGNORECASE | re.ASCII,
)
_BYTE = re.compile(rf"(?:%|\\+x)({_HEX}{{2}})", re.IGNORECASE)
_UNFINISHED = re.compile(
    rf"(?:(?:%{_HEX}{{0,8}}|\\{{1,4}}(?:[ux]{_HEX}{{0,4}}|[nrt])?){{1,4}}|%u{_HEX}{{0,3}}|&#?\w{{0,8}})\Z", re.I
)
_IN_JSON_STRING = re.compile(r'[:,\[] ?\\*"[^"\n]*\Z')
_IN_URL = re.compile(r"[=/]\S*\Z")


def may_have_escapes(text: str) -> bool:
    return "%" in text or "\\" in text or ("&" in text and ";" in text)


def unescaped(text: str) -> str:
    return decode(text)[0]


def decode(text: str) -> tuple[str, list[int] | None]:
    """The text spelt out, and each character's offset as typed, then the typed length. None if it has no escape."""
    origins: list[int] | None = None
    for _ in range(_MOST_LAYERS):
        escapes = list(_escapes(text)) if may_have_escapes(text) else []
        if not escapes:
            break
        typed = origins or range(len(text) + 1)
        pieces, origins, done = [], [], 0
        for start, end, character in escapes:
            pieces += [text[done:start], character]
            origins += typed[done : start + 1]
            done = end
        origins += typed[done:]
        text = "".join([*pieces, text[done:]])
    return text, origins


def unfinished_escape_from(text: str) -> int:
    """Where the tail of a growing text begins that may yet turn out to be an escape, or another one."""
    match = _UNFINISHED.search(text, max(len(text) - 40, 0))
    return match.start() if match else len(text)


def suits(spelling: str, before: str) -> int:
    """How well a spelling goes after this text: 2 if its escapes belong there, 1 if it has none, else 0."""
    if unescaped(spelling) == spelling:
        return 1
    return 2 * bool((_IN_URL if "%" in spelling else _IN_JSON_STRING).search(before))


def _escapes(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _ESCAPE.finditer(text):
        if match["bytes"]:
            yield from _characters(list(_BYTE.finditer(text, *match.span())))
        elif len(character := _character(match)) == 1 and _is_text(character):
            yield *match.span(), character


def _character(escape: re.Match[str]) -> str:
    if escape["pair"]:
        return bytes.fromhex(re.sub(r"\\+[uU]", "", escape[0])).decode("utf-16-be")
    if escape["unit"]:
        return chr(int(escape["unit"], 16))
    return unescape(escape[0]) if escape["entity"] else "/"


def _characters(run: list[re.Match[str]]) -> Iterator[tuple[int, int, str]]:
    decoded = bytes(int(byte[1], 16) for byte in run).decode(errors="surrogateescape")
    # No program escapes one letter or digit alone, so "5%41" means what it says.
    if len(run) == 1 and decoded.isalnum():
        return
    first = 0
    for character in decoded:
        last = first + len(character.encode(errors="surrogateescape")) - 1
        if _is_text(character):
            yield run[first].start(), run[last].end(), character
        elif _is_latin_1(run[first]):
            yield *run[first].span(), chr(int(run[first][1], 16))
        first = last + 1


def _is_latin_1(byte: re.Match[str]) -> bool:
    """Older programs write é as one byte. It must follow a letter, since "%Dave%" is a search for Dave."""
    return int(byte[1], 16) >= 0xC0 and byte.string[byte.start() - 1 : byte.start()].isalpha()


def _is_text(character: str) -> bool:
    return (character >= " " and not "\ud800" <= character <= "\udfff") or character in "\t\r\n"

"""Lists of terms, as people paste or save them. Where a list can be read two ways, it is refused."""

import csv
import io
import re
from collections.abc import Iterable

from sessions_app.core.errors import Refused
from sessions_app.files.decoding import decode

MAX_TERMS = 5000
MAX_TERM_LENGTH = 200

_SEPARATORS = "\t;,|"
_LINES_ABOVE_HEADER = 10
# Any other header is also a likely term.
_SURE_HEADERS = ("term", "terms")
# Best first: a table with both columns keeps its terms under "Term".
_HEADERS = (*_SURE_HEADERS, "keyword", "keywords", "phrase", "phrases", "word", "words", "name", "names")
_SEPARATOR_HINT = re.compile(r"^sep=([\t;,|])[\t;,| ]*\n", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"\A(?:[•◦▪‣·]\s*|(?:[-*\u2013\u2014]|\d{1,4}[.)])\s+)")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_QUOTED_LINES = re.compile(r'^"(?:[^"]|"")*"$', re.MULTILINE)
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_FIRM_ENDING = re.compile(r"&|\b(?:and|inc|llc|llp|ltd|plc|co|corp|gmbh|jr|sr|n\.a|l\.p|p\.c|s\.a)\b", re.IGNORECASE)
_ONE_A_LINE = "Put each term on its own line, in double quotes if it holds a comma or a semicolon."


def read_terms(text: str) -> list[str]:
    """The distinct terms in order, with their white space tidied. A line in double quotes is always one term."""
    return _read(text, is_file=False)


def read_term_file(data: bytes) -> list[str]:
    text, doubts = decode(data)
    if re.search(r"[\x00-\x08]|\A%PDF|\A\{\\rtf", text):
        raise Refused("This file is not plain text. Save it as CSV (UTF-8), or copy the cells and paste them.")
    if doubts:
        raise Refused("This file's encoding is unclear. Save it as CSV (UTF-8), or copy the cells and paste them.")
    return _read(text, is_file=True)


def write_terms(terms: Iterable[str]) -> str:
    return "\n".join('"' + term.replace('"', '""') + '"' if _needs_quotes(term) else term for term in terms)


def _needs_quotes(term: str) -> bool:
    return bool(set(term) & set(_SEPARATORS + '"`') or _BULLET.match(term) or _heading(term) in _HEADERS)


def _read(text: str, *, is_file: bool) -> list[str]:
    text = "\n".join(text.lstrip("\ufeff").splitlines())
    text = _QUOTED_LINES.sub(lambda cell: cell[0].replace("\n", " "), _CODE_FENCE.sub("", text))
    hint = _SEPARATOR_HINT.search(text)
    lines = (_SEPARATOR_HINT.sub("\n", text)).split("\n")
    try:
        found = _under_header(lines, hint[1] if hint else _SEPARATORS, is_file)
        cells = _without_header(lines) if found is None else found
    except csv.Error:
        raise Refused(f"A double quote is not closed, or a cell is far too long. {_ONE_A_LINE}") from None
    terms = list(dict.fromkeys(filter(None, (" ".join(cell.split()) for cell in cells))))
    if len(terms) > MAX_TERMS:
        raise Refused(f"The list has {len(terms):,} terms. The limit is {MAX_TERMS:,}.")
    for number, term in enumerate(terms, 1):
        if len(term) > MAX_TERM_LENGTH:
            raise Refused(f"Term {number} is longer than {MAX_TERM_LENGTH} characters. {_ONE_A_LINE}")
    return terms


def _under_header(lines: list[str], separators: str, is_file: bool) -> list[str] | None:
    """What stands above a header is kept, since a list may be pasted under another. Only a file has a title."""
    filled = [index for index, line in enumerate(lines) if _trimmed(line)]
    for above, index in enumerate(filled):
        # Some programs quote every cell of a file, the header included.
        if not is_file and _QUOTED.fullmatch(_trimmed(lines[index])):
            continue
        for separator in separators:
            headings = [_heading(cell) for cell in _cells(lines[index], separator)]
            header = next((name for name in _HEADERS if name in headings), None)
            if header is None or (header not in _SURE_HEADERS and above >= _LINES_ABOVE_HEADER and len(headings) == 1):
                continue
            is_table = sum(map(bool, headings)) > 1
            if header not in _SURE_HEADERS and is_table and len(filled) == 1:
                return None
            if header not in _SURE_HEADERS and not is_table and above and _trimmed(lines[index - 1]):
                raise Refused(
                    f"Line {index + 1} looks like a header, so the lines above it may be a title or terms. "
                    "Remove it, or put it in double quotes if it is a term."
                )
            is_title = is_file and above < (_LINES_ABOVE_HEADER if is_table else 2)
            before = [] if is_title else _without_header(lines[:index])
            if is_table:
                return [*before, *_column(lines, index, separator, headings, header)]
            below = (at for at in filled[above + 1 :] if _heading(_trimmed(lines[at])) not in _SURE_HEADERS)
            return [*before, *(_one_term(lines[at], at + 1) for at in below)]
    return None


def _column(lines: list[str], header_index: int, separator: str, headings: list[str], header: str) -> list[str]:
    body = io.StringIO("\n".join(lines[header_index + 1 :]))
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    column, cells = headings.index(header), []
    for row in rows:
        line = header_index + 1 + rows.line_num
        if "".join(row[len(headings) :]).strip():
            raise Refused(f"Line {line} has more columns than the header. Put double quotes around its term.")
        if 1 < len(row) <= column and "".join(row).strip():
            raise Refused(f"Line {line} has fewer columns than the header. {_ONE_A_LINE}")
        if list(map(_heading, row)) != headings:
            # A line without columns belongs to a list that the table was pasted above.
            cells += row[column : column + 1] or row[:1]
    return cells


def _without_header(lines: list[str]) -> list[str]:
    filled = {number: line for number, line in enumerate(lines, 1) if _trimmed(line)}
    if len(filled) == 1:
        return _split_line(*filled.values())
    terms = [_one_term(line, number) for number, line in filled.items()]
    if filled and all("," in _QUOTED.sub("", _trimmed(line)) for line in filled.values()):
        raise Refused(f"Every line holds a comma, so these may be columns or whole terms. {_ONE_A_LINE}")
    return terms


def _split_line(line: str) -> list[str]:
    line = _BULLET.sub("", _trimmed(line))
    bare = _QUOTED.sub("_", line)
    separator = next((separator for separator in _SEPARATORS if separator in bare), None)
    if separator is None:
        return [_unquoted(line)]
    if separator == "," and ", " in bare and '"' not in line:
        _, *rest = bare.split(",")
        if len(rest) == 1 or any(map(_FIRM_ENDING.search, rest)):
            raise Refused(f"This line may be one term with a comma in it, or several terms. {_ONE_A_LINE}")
    return _cells(line, separator)


def _one_term(line: str, number: int) -> str:
    line = _BULLET.sub("", _trimmed(line))
    # One comma before a space is how a name is written, and one between digits is how a number is.
    bare = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _QUOTED.sub("_", line)).replace(", ", " ", 1)
    if set(bare) & set(_SEPARATORS):
        raise Refused(f"Line {number} has several columns, and no header such as Term says which to use. {_ONE_A_LINE}")
    return _unquoted(line)


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _trimmed(line: str) -> str:
    return line.strip().strip(_SEPARATORS + " ")


def _unquoted(line: str) -> str:
    quoted = _QUOTED.fullmatch(line)
    return quoted[1].replace('""', '"') if quoted else line


def _heading(cell: str) -> str:
    return cell.strip().removesuffix(":").casefold()

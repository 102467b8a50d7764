import csv
import io
from collections.abc import Iterable

FORMULA_STARTS = tuple("=+-@＝＋－＠")


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text runs as a formula. Numbers stay numbers, and None is an empty cell."""
    written = io.StringIO()
    # Text is always quoted, for spreadsheets that also split at ; or a tab.
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return written.getvalue()


def _inert(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return f"'{text}" if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_STARTS) else text

"""Long numbers in text that was read from a picture. One misread digit defeats a checksum, so none is asked for."""

import re
from collections.abc import Iterator

from engine.values.entities import PICTURED_NUMBER, Entity

PICTURE_BEGINS = "(Read from a picture, so it may hold mistakes:)"
PICTURE_ENDS = "(End of the picture.)"
_BEGINS, _ENDS = re.escape(PICTURE_BEGINS), re.escape(PICTURE_ENDS)
_MARK = re.compile(f"{_BEGINS}|{_ENDS}")
# Of several ends in a row, the last counts.
_PICTURE = re.compile(rf"(?<={_BEGINS})(.+?)(?={_ENDS}(?>(?:(?!{_MARK.pattern}).)*)(?!{_ENDS})|\Z)", re.DOTALL)

# A Social Security number that has lost a digit.
_LONG = 8
_LOOKALIKE = r"[OoQDIli|!SsBZzGgbqTAØΟОоЗб]"
# Digits with what OCR makes of some: look-alikes at either end, and any one letter or sign within.
_GROUP = re.compile(
    rf"(?:(?<![^\W\d_]){_LOOKALIKE}{{1,4}})?\d(?:(?:{_LOOKALIKE}{{1,4}}|[^\W\d_]|[?&%@$])?\d)*"
    rf"(?:{_LOOKALIKE}{{1,4}}(?![^\W_])|[^\W\d_](?![^\W_]))?"
    rf"|(?<![^\W_])[OoIl|SBZ]{{2,4}}(?![^\W_])|(?<=\d\d[ .-]){_LOOKALIKE}{{2,4}}(?=[ .-]\d\d)"
)
_GAP = re.compile(r"(?:[^\w$€£]|[_一ー]){1,5}")
_DAY, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:19|20)\d\d"
_DATE_TIME_OR_SUM = re.compile(
    r"(?<![\w.,/-])(?<!\d{3} \d\d )(?<!\d{4} \d{4} )(?:"
    rf"{_YEAR}[./-][01]?\d[./-]{_DAY}(?:T[\d:.]{{5,15}}Z?)?|{_DAY}[./-]{_DAY}[./-](?:{_YEAR}|\d\d)"
    rf"|{_YEAR}(?: ?[-–/] ?{_YEAR})|[0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,6}})?)?(?: ?[AaPp][Mm])?"
    r"|(?:\d{1,3}(?:[.,]\d{3}){1,3}|\d{1,6})[.,]\d\d|(?<=[$€£])\d{1,3}(?:[.,]\d{3}){1,3}"
    r")(?!\w|[.,/-]\d)"
)

_Groups = list[re.Match[str]]


def as_picture(text: str) -> str:
    """Between the marks by which screening knows it. The text's own marks go, or it could end the picture early."""
    return "\n".join([PICTURE_BEGINS, without_picture_marks(text).strip("\n"), PICTURE_ENDS])


def without_picture_marks(text: str) -> str:
    return _MARK.sub("\n", text)


def split_at_pictures(text: str) -> list[str]:
    """What is outside pictures, with their marks, at the even places, and each picture's text between them."""
    return _PICTURE.split(text)


def numbers_in_pictures(text: str) -> Iterator[Entity]:
    for picture in _PICTURE.finditer(text):
        for groups in _long_numbers(picture[0]):
            start, end = picture.start() + groups[0].start(), picture.start() + groups[-1].end()
            yield Entity(PICTURED_NUMBER, start, end, 1.0, recognizer="long number in a picture")


def _long_numbers(text: str) -> Iterator[_Groups]:
    # No number runs across a currency sign.
    text = _DATE_TIME_OR_SUM.sub(lambda figure: "$" * len(figure[0]), text)
    runs: list[_Groups] = []
    for group in _GROUP.finditer(text):
        if runs and _continues(runs[-1][-1], group):
            runs[-1].append(group)
        else:
            runs.append([group])
    return (run for run in runs if sum(len(group[0]) for group in run) >= _LONG)


def _continues(last: re.Match[str], group: re.Match[str]) -> bool:
    """Across cells and lines, only as a card's or Social Security number's groups do: a column of counts is not one."""
    gap, sizes = group.string[last.end() : group.start()], (len(last[0]), len(group[0]))
    if gap and not _GAP.fullmatch(gap):
        return False
    if "\n" not in gap and "\t" not in gap:
        return True
    return "-" in gap or min(sizes) >= 3 or sizes in {(3, 2), (2, 4)} or (sizes == (1, 1) and "\n" not in gap)

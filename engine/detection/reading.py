"""The text that recognizers read: normalised, with labels beside their values and spelled-out digits as digits."""

import re
from collections.abc import Iterable, Iterator

from engine.values.normalise import Normalised, normalise

DIGIT_WORDS = {
    word: str(digit % 10)
    for digit, word in enumerate(("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"))
}
# Thai, Korean, Japanese and Chinese put no space between a word and a number.
_UNSPACED = "[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]"
_CHANGE_OF_SCRIPT = re.compile(rf"(?<={_UNSPACED})(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?={_UNSPACED})")
_DIGIT_WORD = re.compile("|".join(DIGIT_WORDS), re.IGNORECASE | re.ASCII)
_SPELLED = re.compile(
    rf"\b(?:{_DIGIT_WORD.pattern})(?:[ ,-]{{1,3}}(?:{_DIGIT_WORD.pattern})\b){{2,}}", re.IGNORECASE | re.ASCII
)
_FORM_VALUE = re.compile(r"=[\w%.,-]{1,200}+(?>(?:\+[\w%.,-]{1,200}+){1,40})(?![@+/=])")
# As HAR, YAML and XML write a field: "name": "pin", "value": "4821".
_PAIR = re.compile(
    r"""\b(?:name|key|field|label)\\?["']? ?[:=] ?\\?["']?[\w.$ -]{0,60}\w\\?["']?"""
    r"""(,?\s{0,40}\\?["']?\bvalue\\?["']? ?[:=])""",
    re.IGNORECASE,
)
_ORDINAL = r"(?:\d{1,3}|[A-Za-z]|[ivx]{2,6}|[IVX]{2,6})"
# "2.", "(b)", "1.iv)", "2.1" and "Step 3:".
LIST_LABEL = re.compile(
    rf"(?:\(?{_ORDINAL}(?:\.{_ORDINAL}){{0,8}}[.)]|\d{{1,3}}(?:\.\d\d?){{1,8}}|[A-Z][a-z]{{2,11}} \d\d?[.:]) "
)
_LISTED = re.compile(rf"([\n\t]) {{0,16}}{LIST_LABEL.pattern}")

_Edit = tuple[int, int, str]


def read(text: str) -> Normalised:
    plain = read_words(text)
    return _edited(plain, _digits(plain.text))


def read_words(text: str) -> Normalised:
    """All but the digits, of which a growing text may have only begun a run."""
    plain = normalise(with_form_spaces(text))
    if not plain.text.isascii():
        plain = _edited(plain, ((*edge.span(), " ") for edge in _CHANGE_OF_SCRIPT.finditer(plain.text)))
    if "alue" in plain.text:
        plain = _edited(plain, ((*pair.span(1), ":") for pair in _PAIR.finditer(plain.text)))
    return plain


def without_list_labels(text: str) -> Normalised:
    """A second reading, since an item's number parts its value from the label above, but "3." may also begin a date."""
    return _edited(Normalised(text), ((*label.span(), label[1]) for label in _LISTED.finditer(text)))


def with_form_spaces(text: str) -> str:
    """A web form writes a space as a plus sign, which in an e-mail address is more likely meant as it stands."""
    if "+" not in text:
        return text
    return _FORM_VALUE.sub(lambda value: value[0] if "%40" in value[0] else value[0].replace("+", " "), text)


def _digits(text: str) -> Iterator[_Edit]:
    for run in _SPELLED.finditer(text):
        words = list(_DIGIT_WORD.finditer(text, *run.span()))
        ends = [*(word.start() for word in words[1:]), run.end()]
        yield from ((word.start(), end, DIGIT_WORDS[word[0].lower()]) for word, end in zip(words, ends, strict=True))


def _edited(plain: Normalised, edits: Iterable[_Edit]) -> Normalised:
    """With one character in place of each stretch."""
    if not (edits := list(edits)):
        return plain
    typed = plain.origins or range(len(plain.text) + 1)
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for start, end, character in edits:
        pieces += [plain.text[done:start], character]
        origins += typed[done : start + 1]
        done = end
    return Normalised("".join([*pieces, plain.text[done:]]), [*origins, *typed[done:]])

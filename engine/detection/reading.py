"""The text that recognizers read: normalised, with spelled-out digits as digits."""

import re

from engine.values.normalise import Normalised, normalise

DIGIT_WORDS = {
    word: str(digit % 10)
    for digit, word in enumerate(("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"))
}
_DIGIT_WORD = re.compile("|".join(DIGIT_WORDS), re.IGNORECASE | re.ASCII)
_SPELLED = re.compile(
    rf"\b(?:{_DIGIT_WORD.pattern})(?:[ ,-]{{1,3}}(?:{_DIGIT_WORD.pattern})\b){{2,}}", re.IGNORECASE | re.ASCII
)
_FORM_VALUE = re.compile(r"=[\w%.,-]{1,200}+(?:\+[\w%.,-]{1,200}+){1,40}+(?![@+/=])")


def with_form_spaces(text: str) -> str:
    """A web form writes a space as a plus sign, which in an e-mail address is more likely meant as it stands."""
    if "+" not in text:
        return text
    return _FORM_VALUE.sub(lambda value: value[0] if "%40" in value[0] else value[0].replace("+", " "), text)


def read(text: str) -> Normalised:
    plain = normalise(with_form_spaces(text))
    runs = list(_SPELLED.finditer(plain.text))
    if not runs:
        return plain
    typed = plain.origins or list(range(len(text) + 1))
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for run in runs:
        words = list(_DIGIT_WORD.finditer(plain.text, *run.span()))
        pieces += [plain.text[done : run.start()], *(DIGIT_WORDS[word[0].lower()] for word in words)]
        origins += [*typed[done : run.start()], *(typed[word.start()] for word in words)]
        done = run.end()
    return Normalised("".join([*pieces, plain.text[done:]]), origins + typed[done:])

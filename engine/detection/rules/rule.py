"""A rule is data: the shape of a value, the label that announces it, and a check.

Every repeat in a rule's expressions is bounded, so a search is linear in the text and needs no timeout.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from engine.detection.rules.words import AND, FILLER, IS, NUMBER, REFERENCES, UNITS, WHOSE
from engine.values.entities import Entity

_FILLER = f"{IS}|{WHOSE}|{NUMBER}|{FILLER}"
_MARK = r"""[\s:=#"'`*_.,()\[>|\\°«„-]"""
# Only words that say nothing new: "account (the one ending in) 4872", but not "account was charged 4872".
NEAR = rf"(?:{_MARK}{{0,8}}+(?:{_FILLER})(?![a-z0-9])){{0,7}}?{_MARK}{{0,40}}?"
# Anything short, for values whose shape is already unusual.
LOOSE = r"(?:[^\d]|\b4\b){0,48}?"
# Only a field's punctuation: "name: ", "name=" or JSON's.
FIELD = r"""[\\"'*` ]{0,3}[:=][\\"'*` \t]{0,20}"""

START = r"(?<![^\W_])(?<![$€£])(?<!\d[./-])"
END = r"(?![^\W_]|[./-]\d)"
UNIT = rf"(?!(?:,\d\d)? ?(?:€(?! ?\d)|euros?\b)| ?(?:%|(?:{UNITS})\b))"
# A mail program wraps a line inside a number, and may then quote it.
WRAP = r"[ -]?\r?\n(?:> ?){0,3}"
SEP = rf"(?:[ \t]{{0,2}}[-._/][ \t]{{0,2}}|[ \t]{{1,3}}|{WRAP})"

AFTER_REFERENCE = rf"(?<![a-z])(?:{REFERENCES})s?(?:[ _-]?(?:{NUMBER}|{IS}|id|code)){{0,2}}[ _:=#\"'.-]{{0,5}}"

_HUMP = "(?-i:(?<=[a-z])(?=[A-Z]))"
_WORD_START, _WORD_END = f"(?:(?<![a-z])|{_HUMP})", f"(?:(?![a-z])|{_HUMP})"
_LOOK_BACK = 40
_COMING_YEAR = re.compile(r"20[2-5]\d")
_SENTENCE_END = re.compile(
    r"[a-z]{3}(?<!acc)(?<!acct)(?<!num)(?<!nbr)(?<!geb)(?<!nac)(?<!nasc)(?<!kto)(?<!nro)(?<!tel)\.\s{1,3}\Z",
    re.IGNORECASE,
)
_COUNT_OR_YEAR = re.compile(rf"\d{{1,5}} (?!(?:{IS}|{AND}|or|if|then|thanks|please)\b)[a-z]{{2}}|(?:19|20)\d\d was\b")


@dataclass(frozen=True)
class Rule:
    entity_type: str
    value: str
    score: float = 0.85
    # In RE2's syntax, where a space stands for any joint: "card number" also reads card_number and cardNumber.
    label: str = ""
    # In place of a label, words that name no one type and so head no column.
    after: str = field(default="", kw_only=True)
    gap: str = NEAR
    # What must follow the value, and what must not come just before it.
    then: str = ""
    unless: str = ""
    check: Callable[[str], bool] | None = None
    # In RE2's syntax, something that every text with a match holds. Without it the rule need not run.
    # Keep it plain: counted repeats and wildcards multiply the states of the search that all rules share.
    needs: str = ""
    # What may come of a value before its first digit. A streamed reply is held back from there.
    opens: str = field(default="", kw_only=True)
    # What must not come before a value that could be a coming year.
    unless_year: str = field(default="", kw_only=True)
    recognizer: str = field(default="", kw_only=True)

    @cached_property
    def label_pattern(self) -> str:
        return jointed(self.label)

    @cached_property
    def lead(self) -> str:
        """Everything that comes before the value."""
        words = rf"{_WORD_START}{self.label_pattern}{_WORD_END}" if self.label else self.after
        return words and words + self.gap

    def find(self, text: str) -> Iterator[Entity]:
        return self._search(self._in_prose, text)

    def find_unlabelled(self, text: str) -> Iterator[Entity]:
        """Values whose label stood elsewhere: in a question, or at the head of a column."""
        return self._search(self._bare, text)

    def finding(self, start: int, end: int) -> Entity:
        return Entity(self.entity_type, start, end, self.score, recognizer=self.recognizer)

    def labels_in(self, text: str) -> Iterator[re.Match[str]]:
        return self._label.finditer(text)

    def _search(self, expression: re.Pattern[str], text: str) -> Iterator[Entity]:
        position = 0
        while match := expression.search(text, position):
            start, end = match.span("value")
            vetoed = bool(self.unless and self._unless.search(text, max(0, start - _LOOK_BACK), start))
            vetoed = vetoed or bool(self.unless_year and self._is_year(text, start, end))
            past_label = start > match.start() and _opens_sentence(text, start)
            if not vetoed and not past_label and (self.check is None or self.check(match["value"])):
                yield self.finding(start, end)
                position = end
            else:
                position = match.start() + 1

    def _is_year(self, text: str, start: int, end: int) -> bool:
        clause = text[max(0, start - 2 * _LOOK_BACK) : start]
        return bool(_COMING_YEAR.fullmatch(text, start, end) and re.search(rf"(?i)(?:{self.unless_year})\Z", clause))

    @cached_property
    def _in_prose(self) -> re.Pattern[str]:
        return re.compile(rf"{self.lead}(?P<value>{self.value}){self.then}", re.IGNORECASE)

    @cached_property
    def _bare(self) -> re.Pattern[str]:
        return re.compile(rf"(?P<value>{self.value}){self.then}", re.IGNORECASE)

    @cached_property
    def _label(self) -> re.Pattern[str]:
        return re.compile(rf"{_WORD_START}{self.label_pattern}{_WORD_END}", re.IGNORECASE)

    @cached_property
    def _unless(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{self.unless})\Z", re.IGNORECASE)


def _opens_sentence(text: str, start: int) -> bool:
    """Whether a number belongs to the next sentence, as in "Reset the PIN. 1500 people must"."""
    return bool(_COUNT_OR_YEAR.match(text, start) and _SENTENCE_END.search(text, max(0, start - 8), start))


def jointed(label: str) -> str:
    return "(?:" + label.replace(" ", r"[\s_.-]{0,2}") + ")"


def named_afterwards(label: str) -> str:
    """What follows a value in "4821 is my PIN"."""
    return rf"(?=,? (?:this )?(?:{IS}) (?:(?:{WHOSE}) ){{1,2}}{jointed(label)}\b)"


def digits(least: int, most: int) -> str:
    """A whole run of so many digits, however they are grouped."""
    return rf"{START}\d(?:{SEP}?\d){{{least - 1},{most - 1}}}{END}"


def code(least: int, most: int) -> str:
    """One run of letters, digits and hyphens that has digits in it."""
    return rf"{START}(?=[a-z-]{{0,12}}\d)[a-z0-9][a-z0-9-]{{{least - 2},{most - 2}}}[a-z0-9]{END}{UNIT}"


def only_digits(value: str) -> str:
    return "".join(filter(str.isdigit, value))


def is_not_date(value: str) -> bool:
    return not re.fullmatch(r"(?:19|20)\d\d([-./])\d\d?\1\d\d?|\d\d?([-./])\d\d?\2(?:19|20)?\d\d", value)

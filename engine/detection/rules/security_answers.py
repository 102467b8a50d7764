"""Answers to security questions. They open an account as a password does, though they are plain words."""

import re

from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import FIELD, Rule
from engine.detection.rules.states import is_state
from engine.detection.rules.words import AND, IS, WHOSE, Words

_NO_ANSWER = Words(
    en="not?|never|what|which|on|in|to|for|that|it|i|we|you|s?he|they|an?|also|just|being|one|given|asked|does|did"
    "|ok|okay|yes|thanks?|sorry|sure|why|how|can|please|hi|hello|right|fine|n/a|none|something|always|very",
    de="nicht|keine?|ich|wir|sie|er|mir|zu|ja|nein|danke|leider|weiß|warum|auch|immer",
    fr="pas|non|oui|je|j'ai|elle|trop|merci|une?|aucune|pourquoi|toujours",
    es="sí|yo|muy|gracias|una?|ni|por|que",
    it="io|troppo|grazie|perché|sempre",
    nl="niet|geen|ik|nee|een|te|bedankt|weet|waarom",
    pt="não|sim|eu|uma?|obrigad[oa]|muito",
)
_DENIAL = re.compile(r"n't\b|\b(?:not|dont|cant|idea|nicht|ahnung|pas|sais|non|niet|nao|no (?:lo|me|se))\b", re.I)
_WORD = r"[^\W_][\w'-]{0,30}"
# Up to four words, which end where the clause does.
ANSWER = (
    rf"(?<![\w'-]){_WORD}(?:(?:(?<=\bst)\.)? (?!(?:{AND})\b){_WORD}){{0,3}}"
    rf"(?=[\"'`*]{{0,2}}(?:[.,;!?)|\r\n\t]|\Z| [-(|]| (?:{AND})\b))"
)
_SAYS = rf"(?:{FIELD}|\? (?:- )?| (?:{IS}):? [\"'`*]{{0,2}})"
_NAMED = r"\b(?-i:[A-Z])[\w'-]{1,30}(?: (?-i:[A-Z])[\w'-]{1,30}){0,3}"
_OPEN = r"[\w'. -]{1,130}[\"'`*]{0,2} ?"
_ANSWER_TO_QUESTION = (
    f"(?:{labels.ANSWER}) (?:to|for|auf|zur?|a|de|alla|op|da) (?:(?:{WHOSE}) )?(?:{labels.SECURITY_QUESTION})"
)


def is_answer(value: str) -> bool:
    first, *rest = value.lower().split()
    is_remark = re.fullmatch(_NO_ANSWER, first) or (re.fullmatch(WHOSE, first) and value.islower())
    return (
        not is_remark and not _DENIAL.search(value) and not any(map(is_state, [first, *rest[-1:]])) and len(value) > 1
    )


def _after(label: str, gap: str) -> list[Rule]:
    # A column of questions holds no answers, and a cell has nothing before it.
    place = r"(?<=\W)" if label == labels.SECURITY_QUESTION else ""
    values = (place + ANSWER, place + _NAMED)
    return [Rule("CREDENTIAL", value, 0.9, label, gap, r"(?![\w:=])", check=is_answer) for value in values]


RECOGNIZER = Recognizer(
    "security answer",
    *_after(labels.SECURITY_ANSWER, _SAYS),
    # "Security question: first school? Answer: Hillcrest".
    *_after(
        labels.SECURITY_QUESTION, rf"[^.]{{0,100}}?(?<![a-z])(?:(?:{labels.ANSWER}){_SAYS}|answered [\"']?|[ar]: )"
    ),
    *_after(labels.SECURITY_QUESTION, r"(?::| \(| -)[^.?\n]{3,80}(?:\? (?:- )?|\): | = | -> )[\"']?"),
    *_after(_ANSWER_TO_QUESTION, rf"(?: \([^)\n]{{1,60}}\)| \"[^\"\n]{{1,80}}\")?{_SAYS}"),
    opens=_OPEN,
)

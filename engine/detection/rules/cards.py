"""Cards and IBANs as they are pasted and dictated: glued to words, cut by commas and line ends, with a bare code."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn

from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, END, START, UNIT, WRAP, Rule, only_digits
from engine.detection.rules.stretch import Stretch

# UnionPay and RuPay also issue from 81 and 82, and Troy from 9792.
_ISSUERS = re.compile(r"4|5[0-8]|6|3[04-9]|2[2-7]|(?:2131|1800)\d{11}\Z|(?:8[12]\d\d|9792)\d{12}")
_PAUSE = r"(?: ?[,;、] ?|,? and | )"
_NUMBER = r"\d{13,19}|\d{4}(?:(?:[ .-]|, ?)\d{4}){3}|\d{4}(?:[ .-]|, ?)\d{6}(?:[ .-]|, ?)\d{5}"
_GAP = r"[\s,;|:/-]{1,4}+"
_EXPIRY = r"(?:(?:exp|val|gult|gueltig|scad|cad|venc)[a-z]{0,8}(?: [a-z]{3,4})?[\s:.]{0,3})?"
_EXPIRY += (
    r"(?:(?:0?[1-9]|1[0-2]) ?[\s,;|:/.-] ?(?:20)?[2-4]\d|(?:0[1-9]|1[0-2])(?:20)?[2-4]\d|20[2-4]\d[|/-][01]\d)(?!\d)"
)
_CODE = rf"(?:code:? )?(?P<code>\d{{3,4}})(?![^\W_]|[.,]\d\d(?![\d/])|[./-]\d){UNIT}"
# A few characters of another script, unless a currency follows the number.
_UNREAD_LABEL = r"[ ,、]{0,2}[^\x00-\x7f]{2,8}[ :]{1,2}(?!\d{3,4} [元円])"
_WITH_CODE = [
    re.compile(rf"(?P<card>{_NUMBER}){rest}", re.IGNORECASE)
    for rest in (
        rf"(?:{_GAP})?{_EXPIRY}{_GAP}{_CODE}",
        # Without a date, the next cell of a table is more likely a sum.
        rf"(?: ?/ ?|[|:]|,? | - | ?\(|\r?\n|{_UNREAD_LABEL}){_CODE}(?![ -]\d{{3}})",
    )
]


def is_card(value: str) -> bool:
    number = only_digits(value)
    # Thirteen digits are more often a time in milliseconds or a barcode.
    plausible = len(number) != 13 or number[0] == "4"
    return plausible and bool(_ISSUERS.match(number)) and luhn.is_valid(number)


def _is_dictated(value: str) -> bool:
    sizes = [len(group) for group in re.findall(r"\d+", value)]
    is_even = len(set(sizes[:-1])) == 1 and sizes[-1] <= sizes[0] <= 8
    is_list_of_sums = re.fullmatch(r"(?:\d+00(?:\D+|\Z))+", value)
    has_pause = bool(re.search("[,;、]", value))
    return has_pause and (is_even or sizes == [4, 6, 5]) and not is_list_of_sums and is_card(value)


def _code_beside(stretch: str) -> Iterator[tuple[int, int]]:
    for expression in _WITH_CODE:
        if (match := expression.match(stretch)) and is_card(match["card"]):
            # Only American Express has four digits.
            if len(match["code"]) == 3 or match["card"][0] == "3":
                yield match.span("code")
            return


def _wrapped_iban(stretch: str) -> Iterator[tuple[int, int]]:
    for word in re.finditer(r"\w+", stretch):
        if "\n" in (number := stretch[: word.end()]) and iban.is_valid(re.sub(r"\W", "", number), check_country=False):
            yield 0, word.end()
            return


RECOGNIZERS = (
    Recognizer(
        "card number inside a word",
        Rule(
            "CREDIT_CARD",
            r"(?<![\d.])(?:\d{16}|3\d{14})(?!\d)(?:(?=[a-z])|(?<=[a-z]\d{16})|(?<=[a-z]\d{15}))",
            0.9,
            # Not a piece of a hash or another long code, nor a short IBAN.
            then=r"(?![a-f]{1,4}\d[a-f\d]{7})",
            unless=rf"{AFTER_REFERENCE}|[a-f\d]{{4}}\d[a-f]{{1,4}}|\b(?:dk|fi|fo|gl|sd|0x)",
            check=is_card,
            needs=r"[a-z]\d\d\d\d|\d\d\d\d[a-z]",
        ),
    ),
    Recognizer(
        "dictated card number",
        *(
            Rule(
                "CREDIT_CARD",
                rf"{START}(?<!\d{{4}},)(?<!\d{{4}}, )\d(?:{_PAUSE}?\d){{{length - 1}}}{END}",
                then=r"(?!(?:[,;] ?\d{4}){2})",
                check=_is_dictated,
            )
            for length in (15, 16)
        ),
        Rule("CREDIT_CARD", rf"{START}\d{{4}}(?:[,;] ?\d{{4}}){{3}}{END}", 0.9, labels.CARD),
        needs=r"\d ?[,;、] ?\d",
    ),
    Recognizer(
        "code beside a card",
        Stretch(
            "CARD_SECURITY_CODE",
            rf"(?<!\d)(?:{_NUMBER})(?!\d)[\s\S]{{4,60}}",
            parts=_code_beside,
            overlaps=True,
            needs=r"\d\d\d\d",
        ),
    ),
)

WRAPPED_IBAN = Recognizer(
    "IBAN over several lines",
    Stretch(
        "IBAN_CODE",
        rf"\b[a-z]{{2}}\d\d(?:(?:{WRAP} {{0,8}}|[ -])?[a-z\d]){{11,31}}",
        1.0,
        parts=_wrapped_iban,
        overlaps=True,
        needs=r"\b[a-z][a-z]\d\d",
    ),
)

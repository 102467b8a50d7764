"""Social Security, card and account numbers, and security codes."""

import re

from stdnum import iban
from stdnum.us import itin, rtn

from engine.detection.rules import labels
from engine.detection.rules.cards import is_card
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import (
    AFTER_REFERENCE,
    END,
    LOOSE,
    NEAR,
    SEP,
    START,
    UNIT,
    Rule,
    digits,
    is_not_date,
    jointed,
    named_afterwards,
    only_digits,
)
from engine.detection.rules.words import AND, ENDING, IS, NUMBER, REFERENCES, WHOSE, Words

SSN = r"ssns?|ss\s?#|ss (?:no|number)|s\.s\.n|social security|soc sec|(?:my|his|her|their|your|'s) social"
_CARD_TAIL = rf"(?:{labels.CARD})[^\d.\n]{{0,24}}?(?:{ENDING})|{labels.CARD_NUMBER}"
CONTRACT = r"(?:policy|loan|mortgage|brokerage) (?:number|num|no|id|#)"

_FOUR = rf"(?:{START}|(?<=xx)|(?<=\bx))\d{{4}}{END}{UNIT}"
_NOT_A_YEAR = (
    r"(?:\b(?:since|seit|depuis|desde|dal|sinds|opened|from|until|expires?|(?<!ing )(?<!ends )(?<!ended )in) |[$€£] ?)"
)
_RUNS_OUT = Words(
    en="balance|offer|promotion|rate|term|contract|plan|period|validity|warranty|subscription|loan|bonus",
    de="laufzeit|angebot|aktion|vertrag|gültigkeit|zinsbindung",
    fr="solde|offre|promotion|taux|contrat|validité|période|abonnement|prêt",
    es="saldo|oferta|promoción|plazo|contrato|vigencia|validez|período|suscripción|préstamo",
    it="offerta|promozione|tasso|contratto|validità|abbonamento|prestito",
    nl="looptijd|aanbieding|actie|geldigheid|lening",
    pt="promoção|prazo|validade|assinatura|empréstimo",
)
# "The card's offer ends in 2026", but not "the offer on the card that ends in 2026", nor "... card number ends in".
_ENDS_IN_TIME = (
    rf"\b(?:{_RUNS_OUT})(?: (?!(?:that|which|que|qui|che|die|dat|{AND}|{NUMBER})\b)[a-z']{{1,12}}){{0,5}}"
    r" (?:ends in|(?:termina|acaba|finisce) (?:en|em|in)) "
)
_ON_IT = r"sono|sont|son|sao|zijn|says|shows|steht|pone|dice|diz|esta|tem|staat|c'e(?: scritto)?|il y a|il est ecrit"
_MASK = r"[x*•#]"
# A checksum outweighs a nearby "order", but not an outright "order number".
_NAMED_REFERENCE = (
    rf"\b(?:(?:{REFERENCES})s?[ _]?(?:{NUMBER}|id|#)|imei|tracking|serial|timestamp)(?: (?:{IS}))?[ :=#\"]{{0,4}}"
)
_OF_SOMETHING_ELSE = rf"\b(?:{REFERENCES}|phone|mobile|zip|year)\D{{0,34}}(?:4\D{{0,20}})?|\bcode\D{{0,8}}"
_WORD_NOT_PREFIX = re.compile(
    r"(?i)(?:was|are|its|the|now|his|her|num|nbr|new|old|and|for|not|i[dnst]|n[or]|a[st]|o[fnr]|be|by|my|to) "
)


def _is_not_years(value: str) -> bool:
    return not re.fullmatch(r"(?:(?:19|20)\d\d\D*)+|(?:\d\d00\D*)+", value)


def could_identify(value: str) -> bool:
    """Whether a short number is neither a year nor a round sum."""
    return not re.fullmatch(r"(?:19|20)\d\d|\d{2,4}00", value)


def _is_account(value: str) -> bool:
    return is_not_date(value) and not iban.is_valid(value)


def _is_no_sum(value: str) -> bool:
    return _is_account(value) and not re.fullmatch(r"\d{1,3}(?:[. ]\d{3}){1,2}|\d{1,4}000", value)


def _labelled_afterwards(label: str) -> str:
    """In English, which a streamed reply waits for."""
    return rf"(?= (?:this )?is (?:my|his|her|their|your|the) {jointed(label)}\b)"


def _listed_accounts(label: str, joint: str) -> list[Rule]:
    """The second to fifth numbers that share one label. A rule finds one value a label, so each place has its own."""
    earlier = rf"(?:\d{{6,20}}(?:{joint}))"
    value = rf"{START}\d{{6,20}}{END}{UNIT}"
    return [Rule("ACCOUNT_NUMBER", value, 0.85, label, f"{NEAR}{earlier}{{{place}}}") for place in range(1, 5)]


_SOME_DIGITS = r"\d\d\d|\d[^a-z\d]+\d|\d[a-z]\d"
RECOGNIZERS = (
    Recognizer(
        "Social Security number",
        Rule("US_SSN", rf"{START}\d{{3}}-\d\d-\d{{4}}{END}", 0.9, check=lambda value: not itin.is_valid(value)),
        Rule(
            "US_SSN",
            rf"{START}(?<!\d )\d{{3}}{SEP}\d\d{SEP}\d{{4}}{END}(?! \d\d)",
            0.8,
            unless=rf"{AFTER_REFERENCE}|\+|\b(?:phone|tel|call|mobile|fax)\D{{0,12}}",
            check=lambda value: not itin.is_valid(only_digits(value)),
        ),
        # Typed with no space after the label.
        Rule("US_SSN", r"\d{3}-?\d\d-?\d{4}(?!\d)", 0.9, SSN, ""),
        Rule("US_SSN", digits(9, 9), 0.95, SSN, LOOSE, unless=AFTER_REFERENCE),
        Rule("US_SSN", rf"{START}\d{{3,11}}{END}{UNIT}", 0.9, SSN, unless=_NOT_A_YEAR),
        Rule(
            "US_SSN", _FOUR, 0.9, rf"(?:last (?:four|4))[^\d.\n]{{0,24}}(?:{SSN}|social)", LOOSE, unless=AFTER_REFERENCE
        ),
        Rule(
            "US_SSN",
            _FOUR,
            0.85,
            SSN,
            r" (?:[a-z']{1,12} ){1,4}?(?:is|was) ",
            unless=AFTER_REFERENCE,
            check=could_identify,
        ),
        Rule("US_SSN", rf"\d{{4}}{END}", 0.9, rf"{_MASK}{{3}}[-\s]{_MASK}{{2}}", "[- ]"),
        Rule("US_SSN", digits(4, 9), 0.9, then=_labelled_afterwards(SSN + "|social")),
        needs=_SOME_DIGITS,
    ),
    Recognizer(
        "card number",
        Rule("CREDIT_CARD", digits(13, 19), 1.0, unless=rf"{_NAMED_REFERENCE}|\+|\d[ ]", check=is_card),
        Rule("CREDIT_CARD", rf"{START}\d{{14,19}}{END}", 1.0, unless=_NAMED_REFERENCE, check=is_card),
        Rule("CREDIT_CARD", rf"(?<!\d)\d{{4}}(?:{SEP}\d{{4}}){{3}}(?!\d)", 1.0, check=is_card),
        Rule("CREDIT_CARD", rf"(?<!\d)\d{{4}}{SEP}\d{{6}}{SEP}\d{{4,5}}(?!\d)", 1.0, check=is_card),
        Rule(
            "CREDIT_CARD",
            rf"{START}\d{{4}}(?:[ -]\d{{4}}){{3}}{END}(?! \d{{4}})",
            0.8,
            unless=rf"{AFTER_REFERENCE}|\b(?:[a-z]{{2}}\d\d(?: [a-z]{{4}})?|\d{{4}}) ",
            check=_is_not_years,
        ),
        needs=_SOME_DIGITS,
    ),
    Recognizer(
        "labelled card number",
        Rule("CREDIT_CARD", r"\d{12,20}", 0.9, labels.CARD, ""),
        Rule("CREDIT_CARD", rf"{START}\d{{12,24}}{END}", 0.9, labels.CARD, LOOSE, unless=AFTER_REFERENCE),
        Rule(
            "CREDIT_CARD",
            rf"{START}\d{{3,8}}(?:{SEP}\d{{3,8}}){{1,4}}(?: \d\d?(?![\d/]))?{END}",
            0.9,
            labels.CARD,
            LOOSE,
            unless=rf"{AFTER_REFERENCE}|\+|\b(?:phone|call)\D{{0,14}}(?:\d[\d -]{{0,20}})?",
            check=lambda value: len(only_digits(value)) >= 12,
        ),
        Rule(
            "CREDIT_CARD",
            rf"(?:{START}|(?<=xx))\d{{4,11}}{END}{UNIT}",
            0.85,
            _CARD_TAIL,
            unless=_NOT_A_YEAR,
            unless_year=_ENDS_IN_TIME,
        ),
        Rule("CREDIT_CARD", rf"{START}\d{{4}}(?:[,*+|:~]\d{{4}}){{3}}{END}", 0.9, labels.CARD),
        Rule(
            "CREDIT_CARD",
            rf"{START}\d{{4,11}}{END}{UNIT}",
            0.8,
            r"cards?|cc|(?:credit|debit) (?:number|no)",
            unless=rf"{_NOT_A_YEAR}|\b(?:gift|sim|sd|graphics|loyalty) cards?\D{{0,16}}|,\s?",
            check=could_identify,
        ),
        Rule("CREDIT_CARD", digits(4, 19), 0.85, then=_labelled_afterwards("(?:credit |debit )card|card number")),
        Rule("CREDIT_CARD", rf"{START}\d{{12,19}}{END}", 0.85, r"(?:16|sixteen) digits?"),
        Rule("CREDIT_CARD", _FOUR, 0.85, rf"last (?:four|4)[^\d.\n]{{0,24}}(?:{labels.CARD})"),
        Rule("CREDIT_CARD", _FOUR, 0.85, labels.CARD, rf"[ :(]{{0,3}}(?:{_MASK}|\.\.)[x*•#. -]{{0,18}}"),
        Rule("CREDIT_CARD", rf"\d{{4}}{END}", 0.85, rf"(?:{_MASK}{{4}}[-\s]?){{2}}{_MASK}{{4}}", "[- ]?"),
        needs=_SOME_DIGITS,
    ),
    Recognizer(
        "account number",
        Rule(
            "ACCOUNT_NUMBER",
            rf"{START}(?:[a-z]{{1,4}}-?)?\d(?:[ .-]?\d){{3,21}}(?-i:[A-Z]{{0,2}}){END}{UNIT}",
            0.9,
            rf"{labels.ACCOUNT}|{CONTRACT}",
            unless=_NOT_A_YEAR,
            unless_year=_ENDS_IN_TIME,
            check=_is_account,
        ),
        Rule("ACCOUNT_NUMBER", r"\d{6,20}", 0.9, labels.ACCOUNT, ""),
        Rule(
            "ACCOUNT_NUMBER",
            rf"{START}\d(?:[ ./-]?\d){{5,22}}{END}{UNIT}",
            0.85,
            labels.ACCOUNT_OR_BILL,
            unless=rf"{_NOT_A_YEAR}|\b(?:de|di|van|von) ",
            check=_is_no_sum,
        ),
        # A Brazilian account is given with its branch.
        Rule(
            "ACCOUNT_NUMBER",
            rf"\d{{4,12}}(?:-[\dx])?{END}",
            0.85,
            "ag(?:encia)?",
            r"[ :.]{1,3}\d{4}(?:-\d)?[ ,;e/]{1,3}(?:conta|cc)[ :]{1,2}",
        ),
        *_listed_accounts(labels.ACCOUNT, ",? (?:and|or|not|to|into|&) "),
        *_listed_accounts("accounts|accts|account numbers", ", ?|,? (?:and|or|&) "),
        Rule("ACCOUNT_NUMBER", rf"{START}\d{{4,20}}{END}{UNIT}", 0.8, "ac", unless=_NOT_A_YEAR, check=could_identify),
        Rule("ACCOUNT_NUMBER", _FOUR, 0.76, r"(?:last (?:four|4)|(?:four|4)) digits?", unless=_OF_SOMETHING_ELSE),
        Rule("ACCOUNT_NUMBER", rf"{START}\d\d-\d\d-\d\d{END}", 0.9, "sort code"),
        Rule(
            "ACCOUNT_NUMBER",
            rf"{START}(?:[a-z]{{2,3}} )?\d{{6,20}}{END}",
            0.85,
            rf"{CONTRACT}|account (?:number|no|num)",
            unless=AFTER_REFERENCE,
            check=lambda value: not _WORD_NOT_PREFIX.match(value),
        ),
        Rule(
            "ACCOUNT_NUMBER",
            rf"{START}\d{{6,17}}{END}{UNIT}",
            0.8,
            rf"(?:account|acct|routing) (?:number|no|num|#)|bank (?:account|details)"
            f"|{labels.ACCOUNT.others}",
            LOOSE,
            unless=rf"{AFTER_REFERENCE}|\b(?:phone|tel|call|mobile|cell|zip)\D{{0,14}}",
        ),
        Rule(
            "ACCOUNT_NUMBER",
            _FOUR,
            0.85,
            rf"(?:{labels.ACCOUNT}|{labels.ACCOUNT_OR_BILL})[^\d.\n]{{0,30}}?"
            f"(?:end(?:ing|s)|last (?:four|4)|{ENDING.others})",
            unless=r"\bfinale? (?:\w{1,3} ){1,2}|conto finale:? ",
            unless_year=_ENDS_IN_TIME,
        ),
        Rule("ACCOUNT_NUMBER", _FOUR, 0.85, labels.ACCOUNT, rf"[ :(]{{0,3}}(?:{_MASK}|\.\.)[x*•#. -]{{0,18}}"),
        Rule("ACCOUNT_NUMBER", digits(9, 9), 0.8, "wire|ach|bank|deposit", LOOSE, "", AFTER_REFERENCE, rtn.is_valid),
        Rule("ACCOUNT_NUMBER", digits(4, 20), 0.85, then=_labelled_afterwards(r"account|acct|routing")),
        needs=_SOME_DIGITS,
        opens=r"[a-z]{1,4}(?:-| \d{0,5})?",
    ),
    Recognizer(
        "security code",
        Rule(
            "CARD_SECURITY_CODE",
            rf"(?:{START}|(?<=cv[vc])|(?<=pin))(?:\d{{3,8}}|\d(?:[ -]\d){{2,5}}){END}{UNIT}",
            0.9,
            labels.SECURITY_CODE,
            unless=rf"{_NOT_A_YEAR}|\bpin (?:the|a|my|our) ",
        ),
        Rule(
            "CARD_SECURITY_CODE",
            digits(3, 4) + UNIT,
            0.9,
            labels.ON_THE_BACK,
            rf"(?: (?:{_ON_IT}))?{NEAR}",
        ),
        Rule(
            "CARD_SECURITY_CODE",
            rf"{START}(?:\d{{3,6}}|\d(?:[ -]\d){{2,5}}){END}{UNIT}",
            0.85,
            labels.SECURITY_CODE,
            rf",? (?:[a-z']{{1,12}},? ){{0,5}}?(?:{IS}|to|as|of|auf|naar):? ",
            unless=AFTER_REFERENCE,
        ),
        Rule("CARD_SECURITY_CODE", digits(3, 6), 0.85, then=_labelled_afterwards(labels.SECURITY_CODE.english)),
        # Card details as they are dictated: the number, the expiry date, the code.
        Rule(
            "CARD_SECURITY_CODE",
            rf"\d{{3,4}}{END}",
            0.85,
            r"\d{4}[\s,|;]{1,3}(?:exp[a-z]{0,7}[\s:.]{1,3})?[01]\d/(?:20)?\d\d",
            r"[ ,|;]{1,3}(?:code:? )?",
        ),
        needs=_SOME_DIGITS,
    ),
)

# Not among the rules for a streamed reply, which would have to hold back the words after every number.
LABELLED_AFTERWARDS = Recognizer(
    "number named afterwards",
    *(
        Rule(kind, value, 0.85, then=named_afterwards(label), needs=rf"\d (?:{IS}) (?:{WHOSE}) ")
        for kind, value, label in (
            ("CARD_SECURITY_CODE", digits(3, 6), labels.SECURITY_CODE),
            ("CREDIT_CARD", digits(4, 19), labels.CARD_NUMBER),
            ("ACCOUNT_NUMBER", digits(4, 20), labels.ACCOUNT.others),
            ("NATIONAL_ID", digits(7, 15), labels.NATIONAL_ID),
        )
    ),
)

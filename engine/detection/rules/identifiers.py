"""Numbers that a state, a bank or a clinic gave to someone."""

import re

from stdnum import bic, bitcoin, iban
from stdnum.gb import nhs
from stdnum.us import itin

from engine.detection.lexicon import zipf
from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, END, LOOSE, START, Rule, code, digits, is_not_date

_TRADE_LICENCE = r"\b(?:nurs\w{1,3}|rn|medical|professional|pharmac\w{1,3}|teaching|cpa|contractor|broker) lic\D{0,20}"
_IBAN_COUNTRIES = "AT|BE|CH|DE|ES|FR|GB|IE|IT|LU|NL|PT"
_MEMBER = r"(?:member|membership|subscriber) (?:id|number|num|no|#)"
_CARE = r"\b(?:health|medic|dental|insur|patient|pt\b|mrn|rx|pharmac|copay|deductible|coverage|claim|[hp][mp]o\b)"


def _has_digits(value: str) -> bool:
    return len(re.findall(r"\d", value)) >= 4 and is_not_date(value)


def _is_iban(value: str) -> bool:
    """By its own checksum: the library's lists of each country's banks go out of date."""
    return iban.is_valid(value, check_country=False)


def _is_bank_code(value: str) -> bool:
    return bic.is_valid(value) and not zipf(value.lower())


RECOGNIZERS = (
    Recognizer(
        "SWIFT code",
        Rule(
            "SWIFT_BIC", r"\b(?-i:[A-Z]{6}[A-Z0-9]{2}(?:[A-Z0-9]{3})?)\b", 0.9, "swift|bic", LOOSE, check=bic.is_valid
        ),
        Rule("SWIFT_BIC", r"\b[a-z]{6}(?:\d\w|\w\d|\w\wxxx)(?:\w{3})?\b", 0.9, "swift|bic", check=bic.is_valid),
        Rule("SWIFT_BIC", r"\b[a-z]{8}\b", 0.8, "(?:swift|bic) code", check=_is_bank_code),
    ),
    Recognizer(
        "crypto wallet",
        Rule("CRYPTO", r"\b(?:[13][a-z0-9]{25,34}|bc1[a-z0-9]{11,71})\b", 1.0, check=bitcoin.is_valid),
        Rule("CRYPTO", r"\b(?:0x[0-9a-f]{40}|(?:bc|ltc)1[a-z0-9]{38,60})\b", 0.9),
        Rule(
            "CRYPTO",
            code(26, 106),
            0.85,
            r"(?:wallet|bitcoin|btc|eth|ethereum|usdt|solana|monero)(?: (?:address|adres(?:se)?))?"
            "|portefeuille|billetera|carteira",
        ),
        Rule("CRYPTO", r"\b(?-i:[TLMDr](?=[A-Za-z]{0,30}\d)[1-9A-HJ-NP-Za-km-z]{33})\b", 0.8),
        needs=r"\d[a-z\d]|[a-z]\d",
    ),
    Recognizer(
        "driving licence",
        Rule("US_DRIVER_LICENSE", code(5, 20), 0.9, labels.LICENCE, unless=_TRADE_LICENCE, check=_has_digits),
        Rule("US_DRIVER_LICENSE", rf"{START}[a-z]?\d{{3,4}}(?: \d{{2,5}}){{2,4}}{END}", 0.9, labels.LICENCE),
        Rule(
            "US_DRIVER_LICENSE",
            code(7, 20),
            0.8,
            f"driver'?s? licen[cs]e|{labels.LICENCE.others}",
            LOOSE,
            "",
            AFTER_REFERENCE,
            _has_digits,
        ),
        needs=r"\d",
    ),
    Recognizer(
        "passport",
        Rule("PASSPORT", code(6, 12), 0.9, labels.PASSPORT, check=_has_digits),
        # A German or Dutch one may have only one digit.
        Rule(
            "PASSPORT",
            rf"{START}(?-i:(?=[A-Z]{{0,8}}\d)[A-Z][A-Z\d]{{8}}|\d\d [A-Z]{{2}} \d{{5}}|[A-Z]{{2,3}} \d{{6,7}}){END}",
            0.9,
            labels.PASSPORT,
        ),
        Rule("PASSPORT", rf"{START}[a-z]{{0,2}}\d{{7,9}}{END}", 0.8, labels.PASSPORT, LOOSE, unless=AFTER_REFERENCE),
        needs=r"\d",
    ),
    Recognizer(
        "US taxpayer number",
        Rule("US_ITIN", rf"{START}9\d\d[ -]\d\d[ -]\d{{4}}{END}", 0.9, check=itin.is_valid),
        Rule(
            "US_ITIN",
            digits(9, 11),
            0.9,
            r"itin|tin|(?-i:EIN)|(?:my|our|his|her|their|your|the) ein|ein (?:number|is)"
            "|tax(?:payer)? (?:id|identification|number)",
        ),
        needs=r"\d",
    ),
    Recognizer(
        "IBAN",
        Rule("IBAN_CODE", r"\b[a-z]{2}\d\d[a-z0-9]{11,30}\b", 1.0, check=_is_iban),
        # One rule for each count of groups, since a short word after the number looks like its last group.
        *(
            Rule(
                "IBAN_CODE",
                rf"\b[a-z]{{2}}\d\d(?:[ -][a-z0-9]{{4}}){{{groups}}}[ -][a-z0-9]{{1,4}}\b",
                1,
                check=_is_iban,
            )
            for groups in range(2, 8)
        ),
        # Mistyped, but laid out as nothing else is.
        Rule(
            "IBAN_CODE",
            rf"\b(?-i:(?:{_IBAN_COUNTRIES})\d\d (?:[A-Z]{{4}}|[A-Z\d]\d{{3}})(?: \d{{4}}){{2,5}}(?: \d{{1,3}})?){END}",
            0.8,
        ),
        Rule("IBAN_CODE", r"\b[a-z]{2}\d\d(?: ?[a-z]{4})?(?: ?[a-z]?\d){8,28}\b", 0.85, "iban"),
        needs=r"\d",
    ),
    Recognizer(
        "transaction ID",
        Rule("TRANSACTION_ID", code(6, 66), 0.85, labels.TRANSACTION, check=_has_digits),
        Rule(
            "TRANSACTION_ID",
            r"\b(?:(?:txn|trx|tx)[_-]?\d[\w-]{4,40}|(?:ch|pi|txn)_(?=[a-z]{0,30}\d)\w{14,40}|0x[0-9a-f]{64})\b",
        ),
        needs=r"\d",
    ),
    Recognizer(
        "health number",
        Rule("HEALTH_ID", code(5, 20), 0.9, labels.HEALTH, check=_has_digits),
        # A gym has members too, so care must be the subject.
        Rule("HEALTH_ID", code(5, 20), 0.9, _MEMBER, then=rf"(?=[\s\S]{{0,200}}?{_CARE})", check=_has_digits),
        Rule(
            "HEALTH_ID",
            code(5, 20),
            0.9,
            after=rf"{_CARE}[\s\S]{{0,200}}?{_MEMBER}",
            check=_has_digits,
            needs="member|subscriber",
        ),
        Rule(
            "HEALTH_ID",
            rf"{START}(?:(?-i:[A-Z]{{1,4}}) )?\d(?:[ ./-]?\d){{5,19}}{END}",
            0.9,
            labels.HEALTH,
            check=_has_digits,
        ),
        Rule("HEALTH_ID", r"\bmrn-?\d{5,12}\b", 0.9),
        Rule("HEALTH_ID", code(6, 12), 0.85, "rx|prescription", "[ :]{1,2}", check=str.isdigit),
        Rule("HEALTH_ID", digits(10, 10), 0.9, "nhs", LOOSE, check=nhs.is_valid),
        needs=r"\d",
    ),
)

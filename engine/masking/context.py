"""Whether a short or dictionary-word value is meant where it stands: Will the customer, or "Will this work?"."""

import re

from engine.detection.lexicon import is_ordinary_word
from engine.masking.tokens import TITLE, key_of

_REACH = 48


def _before(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:\b(?:{words}))[\s*_:=\"'(#.]*\Z", re.IGNORECASE)


def _after(words: str) -> re.Pattern[str]:
    return re.compile(rf"[*_]*[ -]?(?:{words})\b", re.IGNORECASE)


_INTRODUCES = {
    "PERSON": _before(
        rf"{TITLE}|dear|hi|hello|hey|thanks|named|name is|name|customer|call|called|email|emailed|tell|told|ask|asked"
        r"|cc|ping|remind|with|from|for|(?:reply|write|spoke|talk|talked|sent) to"
    ),
    "ORGANIZATION": _before("with|at|from|for|via|by|called|contact|contacted|bank is|employer is|employer"),
    "LOCATION": _before("in|near|from|at|around|outside|(?:moved?|moving|ship|shipped|sent|send it) to|city|town"),
    "USERNAME": _before("user|username|handle|login|(?:username|handle|login) is|as"),
    "ETHNICITY": _before(r"(?:s?he|they|i)(?:['’](?:s|re|m)| is| are| am)|identifies as|race|ethnicity|customer is"),
}
_ACTS = _after("said|says|called|wants|wanted|needs|asked|asks|wrote|emailed|told|is|was|has|had|lives|works|charged")
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_CONTRACTION = re.compile(r"['’]t\b", re.IGNORECASE)
_DETERMINER = re.compile(r"\b(?:a|an|the|this|my|your|his|her|our|their|its|no|any|each) (?:\w+ )?\Z", re.IGNORECASE)
# What follows a verb at the head of a sentence, and hardly ever a name.
_OBJECT = re.compile(
    r" +(?:a|an|the|this|that|these|those|my|your|his|her|our|their|its|it|i|you|he|she|we|they|me|him|us|them"
    r"|there|be|do|up|down|as|all|any|anyone|someone|everything|not)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(r" +\w+ [^.!?\n,]*\?")
_SENTENCE_START = re.compile(r"(?:[.!?:\n]|\\n)[\s*_#>\"'“‘(\[•-]*\Z")
_BEFORE_MONTH = _before("in|by|until|since|of|next|last|early|late|mid")
_MODALS = {"will", "may"}
_BEFORE_VERB = _before("i|we|you|they|please|will|can|could|should|would|must|ll|not|need to|have to|want to")
_MONTHS = {"april", "may", "june", "august"}

_BEFORE_AGE = _before(r"aged?|age of|age is|turn(?:s|ed|ing)?|(?:s?he|they|i|you|who)(?:['’](?:s|re|m)| is| are| am)")
_AFTER_AGE = _after(r"(?:years?|yrs?)[ -](?:old|of age)|y/?o")
_LOOSELY_BEFORE_AGE = re.compile(r"(?:\b(?:is|was|at|being|now)\s+|\A(?:,\s*| \())[*_]*\Z", re.IGNORECASE)
_CLAUSE_ENDS = re.compile(r"[*_]*(?:\s*\Z|[,.;)!?](?!\d)|\s+(?:and|but|so|now|with|this year|next)\b)")
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₹]|\b(?:usd|eur|gbp))\s?\Z", re.IGNORECASE)
_CURRENCY_AFTER = _after("dollars|euros|pounds|usd|eur|gbp|a year|per year|a month|per month")
_BEFORE_AMOUNT = _before("salary|makes|earns|paid|owes|balance|amount|total|refund|(?:salary|balance|total) (?:of|is)")
_BEFORE_LABELLED = _before("id|number|no|code|zip|postcode|born|born in|dob|ext|mrn|ending|ending in")
_BEFORE_OTHER_NUMBER = _before("order|ticket|case|invoice|error|code|room|suite|model|version|port|sku|item|page|line")
_BEFORE_SECRET = re.compile(
    r"\b(?:account|acct|card|ending|ends|last (?:four|4)|ssn|social|pin|cvv|cvc|password|passcode|pw)\b"
    r"[^.!?\n\d]{0,20}\Z",
    re.IGNORECASE,
)
_COUNTS_SOMETHING = re.compile(r"\s?%| (?!(?:is|was|has|as|does|ends|works|belongs)\b)[a-z]{2,}s\b")
_DIGITS_BEFORE = re.compile(r"\d[.,:/-]\Z")
_DIGITS_AFTER = re.compile(r"[.,:/-]\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MONEY_TYPES = {"SALARY", "FINANCIAL_AMOUNT", "FINANCIAL_METRIC", "INTERNAL_PROJECTION"}


def surroundings(text: str, start: int, end: int, *, opens_message: bool = True) -> tuple[str, str]:
    """The text on either side. A message begins as a new line does."""
    before = text[max(start - _REACH, 0) : start]
    return ("\n" + before if opens_message and start <= _REACH else before), text[end : end + _REACH]


def means_value(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    """Whether `written`, which has the key of the known `value`, is that value here."""
    key = key_of(written)
    if key.isdigit():
        return means_number(entity_type, value, before, written, after)
    if _CONTRACTION.match(after) or len(key) == 1:
        return False
    if entity_type == "MEDICAL" and value.isupper() and len(key) <= 4:
        return written.isupper() or (len(key) > 2 and not is_ordinary_word(key))
    if entity_type not in _INTRODUCES or not all(map(_is_ambiguous, key.split())):
        return True
    return before.endswith("@") or _means_name(entity_type, value, before, written, after)


def means_number(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    digits = len(key_of(written))
    if digits >= 7:
        return True
    if _DIGITS_BEFORE.search(before) or _DIGITS_AFTER.match(after):
        return False
    if entity_type == "AGE":
        return _means_age(before, after)
    if entity_type in _MONEY_TYPES:
        if "%" in value:
            return "%" in written or after.lstrip().startswith(("%", "percent"))
        priced = _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(after) or _BEFORE_AMOUNT.search(before)
        return bool(priced or (not written.isdigit() and not _COUNTS_SOMETHING.match(after)))
    if digits >= 5:
        return (written.isdigit() or written == value) and not _CURRENCY_BEFORE.search(before)
    return bool(_BEFORE_LABELLED.search(before))


def means_short_secret(before: str, written: str, after: str) -> bool:
    """Whether a few digits, or a dictionary word, that equal a blocked value are that value here."""
    if not any(character.isdigit() for character in written):
        return bool(_BEFORE_SECRET.search(before)) or not (before + after).strip()
    if _CURRENCY_BEFORE.search(before) or _DIGITS_BEFORE.search(before) or _DIGITS_AFTER.match(after):
        return False
    if re.search(r"[.,:/]", written) or _BEFORE_OTHER_NUMBER.search(before):
        return False
    if _BEFORE_SECRET.search(before) or not (before + after).strip():
        return True
    return len(written) >= 3 and not (_YEAR.fullmatch(written) or _COUNTS_SOMETHING.match(after))


def _is_ambiguous(word: str) -> bool:
    return word.isalpha() and word.isascii() and (len(word) <= 2 or is_ordinary_word(word))


def _means_age(before: str, after: str) -> bool:
    if _AFTER_AGE.match(after):
        return True
    if _BEFORE_AGE.search(before):
        return not _COUNTS_SOMETHING.match(after) or bool(_after("years|yrs").match(after))
    return bool(_LOOSELY_BEFORE_AGE.search(before) and _CLAUSE_ENDS.match(after))


def _means_name(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    key = key_of(written)
    if key in _MONTHS and (_BEFORE_MONTH.search(before) or re.match(r" \d", after) or re.search(r"\d \Z", before)):
        return False
    shouted = written.isupper() and (before[-12:] + after[:12]).isupper()
    if written[:1].islower() or shouted:
        return _means_name_without_capital(entity_type, value, before, written, after)
    if " " in key or not _SENTENCE_START.search(before) or _INTRODUCES[entity_type].search(before):
        return True
    asks = key in _MODALS and _QUESTION.match(after) and not _ACTS.match(after)
    return not (asks or _OBJECT.match(after))


def _means_name_without_capital(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    key = key_of(written)
    if " " in key and (written == value or entity_type == "PERSON"):
        return True
    introduced = _INTRODUCES[entity_type].search(before)
    if key in _MODALS:
        return bool(introduced and not _OBJECT.match(after)) or bool(_POSSESSIVE.match(after) or _ACTS.match(after))
    if introduced:
        return True
    if _DETERMINER.search(before) or _OBJECT.match(after):
        return False
    # Someone who typed the name without a capital once will do so again.
    return bool(
        _POSSESSIVE.match(after) or _ACTS.match(after) or (written == value and not _BEFORE_VERB.search(before))
    )

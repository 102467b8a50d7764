"""Whether a short or dictionary-word value is meant where it stands: Will the customer, or "Will this work?"."""

import re

from engine.detection.lexicon import is_ordinary_word
from engine.detection.regions import is_region
from engine.masking.everyday import means_everyday_word
from engine.masking.senses import means_special_category
from engine.masking.spellings import FAMILIES, Family, identities, is_number_in_words
from engine.masking.tokens import TITLE, key_of
from engine.values.entities import NAMED_TYPES, SPECIAL_CATEGORIES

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
_WHERE = _before(
    r"(?:liv(?:es?|ed|ing)|resid(?:es?|ent|ing)|based|located|born|work(?:s|ed|ing)?|licen[sc]ed|legal|laws?) in"
    r"|(?:state|laws?|resident) of|(?:moved|moving|relocat(?:ed|ing)|emigrat(?:ed|ing)) to"
)
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_OWNS = re.compile(r"(?: (?:and|or|&) \w+| [A-Z]\w+)?['’][sS]\b")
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
_SUM_OR_TIME = re.compile(r"\d{1,3}(?:[,.]\d{3})+|\d+[.,]\d\d?|\d\d?(?::\d\d)+")
_BEFORE_REFERENCE = re.compile(
    r"(?:\b(?:order|ticket|error|port|sku|room|suite|version|build|page|flight|ref)"
    r"|\b(?:order|ticket|case|invoice|reference|tracking|error) (?:number|no\.?|id|code)(?: is|:)?) #?\Z"
    r"|#\Z|(?-i:\b(?!USD|EUR|GBP|PIN|PAY|CV[VC])[A-Z]{2,4}-)\Z",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r" ?%(?![0-9a-f]{2})|[ -](?:points?|miles?|km|kg|mg|ml|[kmgt]b|ms|seconds|minutes|hours|days|steps|units"
    r"|items|parcels|users|customers|people|employees|visitors|orders|calls|requests|rows|records|words|characters)\b",
    re.IGNORECASE,
)
_BEFORE_YEAR = re.compile(
    r"(?:\b(?:in|since|until|year|(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:[ucie][a-z]{0,5}|ruary|ober)?"
    r"\.?(?: \d\d?\w{0,2},?)?) |(?<!\d)\d\d?[/.-])\Z",
    re.IGNORECASE,
)
_AFTER_YEAR = re.compile(r"-\d\d-\d\d")
_ABOUT_AGE = _after(r"(?:(?:years?|yrs?) )?(?:is )?(?:too (?:old|young)|(?:old|young) enough)|(?:st|nd|rd|th) birthday")


def surroundings(text: str, start: int, end: int, *, opens_message: bool = True) -> tuple[str, str]:
    """The text on either side. A message begins as a new line does."""
    before = text[max(start - _REACH, 0) : start]
    return ("\n" + before if opens_message and start <= _REACH else before), text[end : end + _REACH]


def means_value(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    """Whether `written`, which has the key of the known `value`, is that value here."""
    key = key_of(written)
    if key.isdigit():
        return means_number(entity_type, value, before, written, after)
    if FAMILIES.get(entity_type) is Family.AGE and is_number_in_words(written):
        return _means_age(before, after)
    if _CONTRACTION.match(after) or len(key) == 1:
        return False
    if entity_type in SPECIAL_CATEGORIES:
        return means_special_category(entity_type, key, before, after)
    if entity_type == "MEDICAL" and value.isupper() and len(key) <= 4:
        return written.isupper() or (len(key) > 2 and not is_ordinary_word(key))
    # A customer called Georgia may live there too.
    if entity_type == "PERSON" and _WHERE.search(before) and not _OWNS.match(after) and is_region(written):
        return False
    # The name in anna.koch@example.com is a part of that value.
    named = "PERSON" if entity_type in ("EMAIL_ADDRESS", "USERNAME") and value.istitle() else entity_type
    if named in NAMED_TYPES and means_everyday_word(named, value, before, written, after):
        return False
    if entity_type not in _INTRODUCES or not all(map(_is_ambiguous, key.split())):
        return True
    return before.endswith("@") or _means_name(entity_type, value, before, written, after)


def means_number(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    """A distinctive number is the value unless it is clearly something else. A short one needs a sign that it is."""
    digits, family = len(key_of(written)), FAMILIES.get(entity_type)
    if digits >= 7:
        return True
    if _is_part_of_a_number(before, written, after):
        return False
    if family is Family.SUM and "%" in value:
        return "%" in written or after.lstrip().startswith(("%", "percent"))
    if family in (Family.SUM, Family.AGE):
        return means_spelling(entity_type, "".join(identities(entity_type, written)), before, written, after)
    # The end of a phone number and a year of birth are only parts, which many share.
    if digits < 4 or (digits == 4 and family):
        return bool(_BEFORE_LABELLED.search(before)) and not _is_among_digits(before, after)
    is_sum_or_time = _CURRENCY_BEFORE.search(before) or (written != value and _SUM_OR_TIME.fullmatch(written))
    is_other = digits == 4 and not _BEFORE_LABELLED.search(before) and is_another_number(before, written, after)
    return not (is_sum_or_time or is_other)


def means_spelling(entity_type: str, identity: str, before: str, written: str, after: str) -> bool:
    """Whether `written`, which can be read as a known value's `identity`, is that value here."""
    family = FAMILIES[entity_type]
    if family is Family.AGE:
        return not _is_among_digits(before, after) and _means_age(before, after)
    if family is not Family.SUM or identity.endswith("%"):
        return True
    if _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(after):
        return True
    if len(identity.partition(".")[0]) >= 4:
        return not is_another_number(before, written, after)
    is_priced = _BEFORE_AMOUNT.search(before) or (
        _SUM_OR_TIME.fullmatch(written) and not _COUNTS_SOMETHING.match(after)
    )
    return bool(is_priced) and not _is_among_digits(before, after)


def is_another_number(before: str, written: str, after: str) -> bool:
    """Whether the text says outright that the number is a count, a reference or a year."""
    if _UNIT.match(after) or (written.lower() == "401k" and not _BEFORE_AMOUNT.search(before)):
        return True
    is_year = _YEAR.fullmatch(written) and (_BEFORE_YEAR.search(before) or _AFTER_YEAR.match(after))
    return bool(is_year or (written.isdigit() and _BEFORE_REFERENCE.search(before)))


def may_be_a_code(before: str, written: str, after: str) -> bool:
    """Whether digits that are as many as a security code's could be that code."""
    if _CURRENCY_BEFORE.search(before) or _is_part_of_a_number(before, written, after):
        return False
    if _BEFORE_SECRET.search(before):
        return True
    return not (_CURRENCY_AFTER.match(after) or is_another_number(before, written, after))


def _is_among_digits(before: str, after: str) -> bool:
    return bool(_DIGITS_BEFORE.search(before) or _DIGITS_AFTER.match(after))


def _is_part_of_a_number(before: str, written: str, after: str) -> bool:
    """Beside a dash, a slash or a cell's comma it is still itself: 55000-61000, 61000/12."""
    opens_with_a_group = re.match(r"\d{3}(?!\d)", written) and re.search(r"(?<!\d)\d{1,3},\Z", before)
    goes_on = re.match(r"\.\d" if written.isdigit() and len(written) > 3 else r"\.\d|,\d{3}(?!\d)", after)
    return bool(opens_with_a_group or goes_on or re.search(r"\d\.\Z", before))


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
    if _AFTER_AGE.match(after) or _ABOUT_AGE.match(after):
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

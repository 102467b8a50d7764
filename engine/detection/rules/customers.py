"""Numbers that a business, an employer or a school knows a person or their device by."""

import re

from stdnum import imei

from engine.detection.lexicon import zipf
from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, END, FIELD, START, UNIT, Rule, is_not_date
from engine.detection.rules.words import IS

_NUMBER = r"(?:ids?|identifier|numbers?|num|nbr|nr|no|#)"
_PEOPLE = (
    r"member|customer|cust|client|subscriber|employee|emp|staff|worker|personnel|associate|contractor|candidate"
    r"|applicant|student|pupil|learner|guest|passenger|travell?er|tenant|resident|borrower|investor|donor|user|player"
    r"|driver|rider|guarantor|teacher|nurse|provider|agent|claimant|seller|(?:policy|card|account) holder"
)
_BONDS = (
    r"membership|loyalty|rewards?|club|points|miles|mileage|bonus|library|payroll|badge|policy|loan|mortgage|pension"
    r"|annuity|superannuation|contract|agreement|lease|tenancy|subscription|application|enrol?lment|matriculation|roll"
    r"|registration|reg|licen[cs]e|certificate|certification|permit|bar|device|handset|sim|meter"
)
_IN_OTHER_LANGUAGES = "kunde|kundin|vertrag|contrat+o?|cliente|socio|abonne|klant|polis|vin"
# These name the number by themselves.
_NAMES = (
    r"imei\d?|imsi|meid|iccid|eid|udid|esn|serial|s/n|mac address|(?:licen[cs]e|number) plate|mpan|mprn"
    r"|(?-i:VIN)|vin (?:number|no|is)|(?:my|the|his|her) vin"
    r"|frequent (?:fl[iy]er|travell?er)|ffn|ktn|npi|dea|nmls|crd|gmc|nmc|cif"
)
CUSTOMER = (
    rf"(?:{_PEOPLE}|{_BONDS})(?:'s)?(?: (?:card|plan|scheme|program|programme|account))? "
    rf"(?:{_NUMBER}|ref|reference)|(?:{_PEOPLE}|membership) code|{_NAMES}"
)

_GROUP = r"[a-z0-9]{1,24}(?:[-/._][a-z0-9]{1,24}){0,6}"
# One run of letters and digits, perhaps after a prefix in capitals, and any further groups of digits.
NUMBER = (
    rf"{START}(?:(?-i:(?!ID|NO|IS)[A-Z]{{1,4}}) (?=\d{{3}}))?(?=[a-z/._-]{{0,16}}\d){_GROUP}"
    rf"(?:(?<=\d)(?: \d{{2,8}}(?![,:]\d)){{1,5}}(?: \d(?! ?\w))?)?{END}(?!,\d{{3}}\b|@){UNIT}"
)
_PLATE = rf"{START}(?-i:(?=[A-Z -]{{0,8}}\d)(?=[\d -]{{0,6}}[A-Z])[A-Z\d]{{1,4}}(?:[ -][A-Z\d]{{1,4}}){{1,2}}){END}"
_ASIDE = rf" (?:[a-z']{{1,12}} ){{1,4}}?(?:{IS}):? "
_SCHEME = r"(?-i:[A-Z][a-z]{1,12}(?:\s&\s|\s)?[A-Z][a-z]{1,12})|(?:his|her|my|their)(?:\s(?-i:[A-Z])[a-z]{1,16}){1,2}"
_A_THING = (
    rf"(?:{AFTER_REFERENCE}|\b(?:phone|mobile|cell|fax|contact|flight|work|home|new|old|the|a) \w{{0,6}}\W{{0,4}})"
)


def is_number(value: str) -> bool:
    count = sum(map(str.isdigit, value))
    is_long = count >= 4 or (count >= 2 and len(value) >= 6 and not re.search("[a-z]{3}", value))
    return is_long and is_not_date(value) and not re.fullmatch(r"(?:19|20)\d\d(?:[-/]\d{2,4})?|\d+\.\d\d?", value)


def _is_distinctive(value: str) -> bool:
    """Whether it could be no count, sum or product, as the "5000" of "pension 5000" could."""
    count = sum(map(str.isdigit, value))
    return (
        is_number(value) and count >= (4 if value[0].isalpha() else 6) and not value.endswith("000") and not zipf(value)
    )


RECOGNIZERS = (
    Recognizer(
        "customer number",
        Rule("CUSTOMER_ID", NUMBER, 0.88, CUSTOMER, check=is_number),
        Rule("CUSTOMER_ID", NUMBER, 0.88, labels.CUSTOMER, check=is_number),
        Rule("CUSTOMER_ID", _PLATE, 0.88, "kennzeichen|immatricul(?:ation|ee?)|matricula|targa|kenteken|placa"),
        Rule(
            "CUSTOMER_ID",
            NUMBER,
            0.8,
            f"{CUSTOMER}|{labels.CUSTOMER}",
            _ASIDE,
            unless=AFTER_REFERENCE,
            check=_is_distinctive,
        ),
        Rule(
            "CUSTOMER_ID",
            NUMBER,
            0.8,
            rf"{_PEOPLE}|{_BONDS}|{_IN_OTHER_LANGUAGES}",
            r"(?: card)?[ :(#]{1,3}",
            check=_is_distinctive,
        ),
        Rule("CUSTOMER_ID", NUMBER, 0.8, "(?:his|her|my|their) id", check=_is_distinctive),
        Rule(
            "CUSTOMER_ID", NUMBER, 0.78, after=r"\b(?!gift|post)[a-z]{3,12}card\b", check=_is_distinctive, needs="card"
        ),
        Rule("CUSTOMER_ID", NUMBER, 0.8, "sn", rf"(?:{FIELD}| )", check=_is_distinctive),
        # A scheme by its own name: "SkyMiles number", "her Nectar number".
        Rule(
            "CUSTOMER_ID",
            NUMBER,
            0.78,
            after=rf"\b(?:{_SCHEME}) {_NUMBER}(?![a-z])",
            unless=_A_THING,
            check=_is_distinctive,
            needs=rf" {_NUMBER}[^a-z]",
        ),
        Rule("CUSTOMER_ID", r"\b(?:emp|cust|cand|mem|mbr|stu|pol)[-_]?\d{4,12}(?:-\w{1,8}){0,2}\b", 0.8),
        needs=r"\d",
    ),
    Recognizer(
        "device number",
        Rule("CUSTOMER_ID", rf"{START}(?:35|86|01|99)\d{{13}}{END}", 0.7, unless=AFTER_REFERENCE, check=imei.is_valid),
        Rule("CUSTOMER_ID", r"(?<![\w:])[0-9a-f]{2}(?::[0-9a-f]{2}){5}(?![\w:])", 0.8, needs=r":\w\w:\w\w:"),
        needs=r"\d",
    ),
)

"""Ways to reach someone: e-mail, phone, network, handle and street."""

import ipaddress
import re
from collections.abc import Callable

import phonenumbers

from engine.detection.language import frequency_anywhere
from engine.detection.lexicon import is_ordinary_word, us_states, zipf
from engine.detection.rules import labels
from engine.detection.rules.credentials import is_noun_or_unknown
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import (
    AFTER_REFERENCE,
    END,
    FIELD,
    START,
    UNIT,
    WRAP,
    Rule,
    is_not_date,
    only_digits,
)
from engine.detection.rules.states import is_state
from engine.detection.rules.words import IS, Words

_EXTENSION = r"(?: ?(?:x|ext\.?) ?\d{1,5})?"
_DIALLED = rf"(?:\+ ?|\(|{START})(?:0xx)?\d(?:[ ()./-]{{0,3}}\d){{6,14}}{_EXTENSION}{END}{UNIT}"
_AT = r"(?: ?[\[({]at[\])}] ?| at | ?@ ?)"
_DOT = r"(?: ?[\[({]dot[\])}] ?| dot )"
_HANDLE = r"(?<![\w@.-])[a-z][\w.-]{1,38}[a-z0-9](?![\w@]|\.\w)"
_ACCOUNT = "account|user|konto|compte|cuenta|conta"
_WHOSE_HANDLE = Words(
    en=f"{_ACCOUNT}|posted by|(?:login|sign in) (?:by|of|for)|reset(?: done)? for",
    de="(?:zitat|beitrag|anmeldung|gepostet) von",
    fr="(?:publié|posté) par|connexion de",
    es="publicado por|acceso de",
    it="(?:inviato|postato) da|accesso di",
    nl="geplaatst door|login van",
    pt="postado por|login de",
)
_LOCKED = "(?:is )?locked|gesperrt|verrouille|bloque|bloquead[oa]|bloccat[oa]|gelockt|geblokkeerd"

_STREET = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|terrace|parkway|pkwy|highway|hwy|crescent|plaza|nagar"
    "|(?-i:Drive|Dr|Court|Ct|Place|Pl|Way|Close|Circle|Square|Trail|Gardens|Grove|Row|Loop|Mews)"
)
_FLAT = r"(?:apt|apartment|flat|suite|ste|unit)\.? ?#?\d{1,5}[a-z]?\b"
_STREET_WORD = (
    r"(?!(?:the|a|an|to|of|on|in|for|and|or|is|at|from|with|by|my|per|down|days?|minutes?|miles?|mc?g)\b)[\w'.]{1,20}"
)
_FOREIGN_STREET = r"rue|calle|avenida|rua|via|viale|piazza|chemin|ul\."
_NO_STREET = (
    "(?:sitz|park|stell|arbeits|steck|lager|fenster|speicher)platz|(?:onder|snel|rue?ck|hin|um|fu(?:ss|ß)|post)weg"
)
_NAME = r"(?-i:[A-Z][\w'-]{1,24})"


def _is_phone(value: str) -> bool:
    try:
        number = phonenumbers.parse(re.sub(r"^00", "+", value), "US")
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_valid_number(number) or (value[0] == "+" and phonenumbers.is_possible_number(number))


def _is_ip(value: str) -> bool:
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    is_netmask = value.startswith("255.")
    return not (address.is_loopback or address.is_unspecified or is_netmask) and len(only_digits(value)) > 2


def _is_handle(value: str) -> bool:
    return not all(is_ordinary_word(part) or is_state(part) for part in value.split("-"))


def _is_no_word(value: str) -> bool:
    return bool(re.search(r"[\d_.]", value)) and value.lower() != "n.o"


def _is_built_like_one(value: str) -> bool:
    """As "c.roussel", "lbruni01" and "capivara_zen" are, but not "amazon.de" or "office365"."""
    parts = re.fullmatch(r"[a-z]\.[a-z]{4,}\d*|[a-z]+_[a-z\d]+|([a-z]{4,})\d{1,4}", value)
    return parts is not None and (not parts[1] or _is_unknown(parts[1]))


def _is_unknown(value: str) -> bool:
    return value.isalpha() and value.islower() and not zipf(value) and not frequency_anywhere(value)


def _is_national(*regions: str) -> Callable[[str], bool]:
    def check(value: str) -> bool:
        is_sum = only_digits(value).endswith("0000")
        numbers = (phonenumbers.parse(only_digits(value), region) for region in regions)
        return not is_sum and any(map(phonenumbers.is_valid_number, numbers))

    return check


_SOME_DIGITS = r"\d\d\d|\d[^a-z\d]+\d"
_EMAILS = Recognizer(
    "e-mail address",
    Rule(
        "EMAIL_ADDRESS", r"(?<![\w.%+-])\w[\w.%+'-]{0,63}+(?:@|%40)[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.[a-z]{2,24}\b", 1
    ),
    Rule("EMAIL_ADDRESS", r"(?<![\w.%+-])\w[\w.+-]{0,63}%40[\w.-]{1,63}\.[a-z]{2,24}\b", 0.9),
    Rule("EMAIL_ADDRESS", r"(?<![\w.+-])[\w.+-]{1,64}+ ?@ ?(?:gmail|yahoo|hotmail|outlook|icloud)(?:[., ]{0,2}com)?\b"),
    Rule(
        "EMAIL_ADDRESS",
        rf"(?<![\w.+-])[\w.+-]{{1,64}}+(?:(?:{_DOT}| underscore | dash )\w{{1,30}}){{0,2}}"
        rf"(?:{_AT}[\w-]{{1,40}}(?:{_DOT}[a-z]{{2,20}}){{1,3}}| ?[\[(]at[\])] ?[\w.-]{{1,60}}\.[a-z]{{2,10}})\b",
        needs=r"[ \[({]dot[ \])}]|[\[(]at[\])]",
    ),
    Rule(
        "EMAIL_ADDRESS",
        r"(?<![\w.+-])(?:[a-z]{1,30}[._\d][\w.]{0,30}\w at [\w-]{1,40}(?:\.[a-z]{2,10}){1,2}"
        r"|\w{2,40} at (?:gmail|yahoo|hotmail|icloud)\.com)\b",
        needs=r" at [\w-]+\.[a-z]",
    ),
    needs="@|%40",
)
_PHONES = Recognizer(
    "phone number",
    Rule(
        "PHONE_NUMBER",
        rf"(?:(?:\+|{START})(?:00)?1[ .-]?)?(?:\(\d{{3}}\) ?|(?:{START}|(?<=1[.-]))\d{{3}}[ .-])"
        rf"\d{{3}}[ .-]\d{{4}}{_EXTENSION}{END}",
        unless=AFTER_REFERENCE,
        needs=r"\d{3}[ .-]\d{4}",
    ),
    # Wrapped by a mail program or a page. Only once, since a column of figures is no phone number.
    Rule(
        "PHONE_NUMBER",
        rf"(?:\([2-9]\d\d\)|{START}[2-9]\d\d)(?:{WRAP}[2-9]\d\d[ .-]|[ .-][2-9]\d\d{WRAP})\d{{4}}{END}",
        0.7,
        unless=AFTER_REFERENCE,
        needs=r"\d\)?[ -]?\r?\n[> ]*\d",
    ),
    Rule(
        "PHONE_NUMBER", rf"(?<![\w+])(?:\+ ?|00)\d(?:[ ().-]{{0,3}}\d){{7,14}}{_EXTENSION}{END}", 0.9, check=_is_phone
    ),
    Rule("PHONE_NUMBER", rf"{START}1?[2-9]\d{{9}}{END}{UNIT}", 0.6, unless=f"{AFTER_REFERENCE}|[#=]", check=_is_phone),
    Rule(
        "PHONE_NUMBER",
        rf"(?:\(|{START})0\d{{1,4}}\)?(?:[ -]\d{{2,8}}){{1,4}}{END}",
        0.6,
        unless=rf"{AFTER_REFERENCE}|\d ",
        check=lambda value: 10 <= len(only_digits(value)) <= 12 and is_not_date(value.split()[0]),
    ),
    # As they are written within a country. A bare run of digits counts only as a mobile's, with its leading zero.
    *(
        Rule(
            "PHONE_NUMBER",
            rf"(?:{shape}){END}(?! \d\d|,\d\d\b){UNIT}",
            0.7,
            unless=rf"{AFTER_REFERENCE}|\d |[#=]|[$€£] ",
            check=_is_national(*regions.split()),
        )
        for regions, shape in (
            ("FR", rf"{START}0[1-9](?:\.\d\d){{4}}"),
            ("DE AT CH BE IT", rf"{START}0[1-9]\d{{0,3}} ?/ ?\d{{2,3}}(?:[ .-]?\d){{4,7}}"),
            ("BE IT", rf"{START}0[1-9]\d?(?: \d{{2,3}} \d\d \d\d| \d{{3}} \d{{3}})"),
            ("DE FR NL GB", rf"{START}0(?:1[5-7]\d{{8,9}}|[67]\d{{8,9}})"),
            ("ES PT", rf"{START}[26-9]\d(?:\d[ .]\d{{3}}[ .]\d{{3}}|\d(?:[ .-]\d\d){{3}}| \d{{3}} \d\d \d\d)"),
            ("IT", rf"{START}3\d\d[ /.-](?:\d{{6,7}}|\d\d \d\d \d{{3}}|\d{{3}} \d\d \d\d|\d{{4}} \d{{3}})"),
            ("MX AR", rf"{START}(?:11|33|55|56|81) \d{{4}}[ -]\d{{4}}"),
            ("BR", rf"(?:\([1-9]\d\) ?|{START}[1-9]\d )(?:9 ?\d{{4}}[ -]?|[2-5]\d{{3}}-)\d{{4}}"),
        )
    ),
    Rule("PHONE_NUMBER", _DIALLED, 0.85, labels.PHONE, check=lambda value: is_not_date(value.split()[0])),
    needs=_SOME_DIGITS,
)
# A mobile's with no grouping and no zero looks like any number, so it must stand in prose and count nothing.
BARE_MOBILES = Recognizer(
    "ungrouped mobile number",
    *(
        Rule(
            "PHONE_NUMBER",
            rf"(?<![^\s(])(?:{shape})(?=[.,;!?)]?(?:\s|\Z))(?! \d\d){UNIT}(?! (?:rows|bytes|records|lines|views)\b)",
            0.6,
            unless=rf"{AFTER_REFERENCE}|[\d#=\"$€£]:? |\b(?:id|size|total|count|pid|codigo|codice|n[o°])\W{{1,3}}",
            check=_is_national(*regions.split()),
            needs=r"\d\d\d\d\d\d\d\d\d",
        )
        for regions, shape in (("ES PT", r"[67]\d{8}|9[1236]\d{7}"), ("IT", r"3[2-9]\d{8}"), ("BR", r"[1-9]{2}9\d{8}"))
    ),
)
_IP_ADDRESSES = Recognizer(
    "IP address",
    Rule(
        "IP_ADDRESS",
        r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
        0.9,
        unless=r"\b(?:version|ver|build|firmware|release|section|v)(?: is| to)?[ .:=\"]{0,4}|[a-z]/(?<!//)",
        check=_is_ip,
    ),
    Rule(
        "IP_ADDRESS", r"(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:])", 0.9, check=_is_ip, needs=":[0-9a-f]*:"
    ),
    needs=_SOME_DIGITS,
)
_HANDLES = Recognizer(
    "username",
    Rule(
        "USERNAME",
        r"(?<=@)(?<![\w.]@)[a-z_][\w.]{1,30}\w(?![\w(/])",
        0.75,
        check=lambda value: _is_handle(value) and value.lower() not in {"everyone", "here", "param"},
        needs="@",
    ),
    Rule("USERNAME", _HANDLE, 0.8, labels.USERNAME.english, rf"(?:{FIELD}| (?:is|was):? [\"'`]?)", check=_is_handle),
    Rule("USERNAME", _HANDLE, 0.8, labels.USERNAME, rf"(?:{FIELD}| (?:{IS}):? [\"'`]?)", check=_is_no_word),
    Rule(
        "USERNAME",
        _HANDLE,
        0.8,
        rf"{labels.USERNAME}|user|(?:logged|logs|signed|signs) in as",
        rf"(?:{FIELD}| [\"'`]?)",
        check=_is_no_word,
    ),
    Rule("USERNAME", _HANDLE, 0.8, _WHOSE_HANDLE, " ", check=_is_built_like_one),
    Rule("USERNAME", _HANDLE, 0.8, f"{_ACCOUNT}|{labels.USERNAME}", " ", rf"(?= (?:{_LOCKED})\b)", check=_is_unknown),
    Rule("USERNAME", _HANDLE, 0.8, "(?:get|set|unlock|enable|disable) ad(?:user|account)", " (?:-identity )?"),
    Rule("USERNAME", _HANDLE, 0.8, "uname|u/n", " ", check=_is_handle),
    Rule("USERNAME", _HANDLE, 0.8, "user name", rf"(?:{FIELD}| is )", r"(?=[.,]|\n|\Z)", check=is_noun_or_unknown),
    Rule("USERNAME", _HANDLE, 0.8, r"linkedin\.com/in|(?:twitter|instagram|facebook)\.com|[:\s]/users", "/"),
)
_STREETS = Recognizer(
    "street address",
    Rule(
        "LOCATION",
        rf"{START}(?:{_FLAT},?\s{{1,2}})?\d{{1,6}}[a-z]?,? (?:{_STREET_WORD} ){{1,3}}(?:{_STREET})\b"
        rf"(?: (?-i:[NS][EW]?|[EW])\b)?(?:\.?,?\s{{1,2}}{_FLAT})?",
        0.8,
        unless=rf"{AFTER_REFERENCE}|\d:",
        needs=rf" (?:{_STREET})\b",
    ),
    Rule(
        "LOCATION",
        rf"\b(?:\d{{1,4}},? )?(?:{_FOREIGN_STREET})(?<!(?-i:via))"
        rf"(?: de| la| du| des){{0,2}}(?: {_NAME}){{1,3}},? \d{{1,4}}\b",
        needs=rf"\b(?:{_FOREIGN_STREET}) ",
    ),
    Rule(
        "LOCATION",
        rf"\b(?!{_NO_STREET})[a-z-]{{3,30}}(?:strasse|straße|straat|gasse|gatan|vej|weg|platz)"
        rf" \d{{1,4}}[a-z]?\b{UNIT}",
        needs=r"(?:e|t|n|j|g|z) \d",
    ),
    Rule("LOCATION", r"\bp\.? ?o\.? box \d{1,6}\b", needs="box "),
    Rule("LOCATION", r"\b(?:apt|apartment|suite)\.? ?#?\d{1,5}[a-z]?\b", 0.6, needs="apt|apartment|suite"),
    needs=r"\d",
)
_POSTCODES = Recognizer(
    "postcode",
    Rule(
        "LOCATION",
        r"\b(?-i:[A-Z]{2}),? \d{5}(?:-\d{4})?\b",
        0.8,
        unless=r"(?:^|[^,a-z]|(?-i:\b[a-z]{1,20})) ?",
        check=lambda value: value[:2] in us_states(),
        needs=r"\d{5}",
    ),
    Rule(
        "LOCATION",
        r"\b(?-i:[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b(?<![GMT]B)",
        0.75,
        needs=r"[a-z]\d",
    ),
    Rule(
        "LOCATION",
        rf"{START}(?:\d{{4}} ?(?-i:[A-Z]{{2}})|\d{{4,7}}(?:-\d{{3,4}})?"
        rf"|[a-z]{{1,2}}\d[a-z\d]? ?\d[a-z]{{2}}|[a-z]\d[a-z] ?\d[a-z]\d){END}",
        label=labels.POSTCODE,
    ),
    needs=r"\d",
)
_COORDINATES = Recognizer(
    "coordinates",
    Rule("LOCATION", r"(?<![\d.])-?\d{1,2}\.\d{4,8}, ?-?\d{1,3}\.\d{4,8}(?!\d)", 0.7, needs=r"\.\d{4}"),
)
RECOGNIZERS = (_EMAILS, _PHONES, BARE_MOBILES, _IP_ADDRESSES, _HANDLES, _STREETS, _POSTCODES, _COORDINATES)

"""Ways to reach someone: e-mail, phone, network, handle and street."""

import ipaddress
import re

import phonenumbers

from engine.detection.lexicon import is_ordinary_word, us_states
from engine.detection.rules.rule import AFTER_REFERENCE, END, FIELD, START, UNIT, Rule, is_not_date, only_digits

_PHONE = (
    r"phone|telephone|tel|ph|mobile|mob|cell|cellphone|fax|whatsapp|landline|area code|contact|callback"
    r"|(?:call|called|calling|text|ring|reach|reached|dial)"
    r"(?: (?:me|him|her|them|us|back)){0,2}(?: (?:at|on|from))?"
    r"|(?:my|his|her|their|your|home|work|office) number"
)
_EXTENSION = r"(?: ?(?:x|ext\.?) ?\d{1,5})?"
_DIALLED = rf"(?:\+ ?|\(|{START})\d(?:[ ().-]{{0,3}}\d){{6,14}}{_EXTENSION}{END}{UNIT}"
_AT = r"(?: ?[\[({]at[\])}] ?| at | ?@ ?)"
_DOT = r"(?: ?[\[({]dot[\])}] ?| dot )"
_USER = r"user (?:name|id)|login(?: name| id)?|handle|screen name|gamertag|nickname|instagram|discord|skype|telegram"
_HANDLE = r"(?<![\w@.-])[a-z][\w.-]{1,38}[a-z0-9](?![\w@]|\.\w)"

_STREET = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|terrace|parkway|pkwy|highway|hwy|crescent|plaza|nagar"
    "|(?-i:Drive|Dr|Court|Ct|Place|Pl|Way|Close|Circle|Square|Trail|Gardens|Grove|Row|Loop|Mews)"
)
_FLAT = r"(?:apt|apartment|flat|suite|ste|unit)\.? ?#?\d{1,5}[a-z]?\b"
_STREET_WORD = r"(?!(?:the|a|an|to|of|on|in|for|and|or|is|at|from|my|per|down|days?|minutes?|miles?)\b)[\w'.]{1,20}"
_FOREIGN_STREET = r"rue|calle|avenida|rua|via|viale|piazza|chemin|ul\."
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
    return not all(is_ordinary_word(part) for part in value.split("-"))


RULES = (
    Rule(
        "EMAIL_ADDRESS", r"(?<![\w.%+-])\w[\w.%+'-]{0,63}+(?:@|%40)[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.[a-z]{2,24}\b", 1
    ),
    Rule("EMAIL_ADDRESS", r"(?<![\w.%+-])\w[\w.+-]{0,63}%40[\w.-]{1,63}\.[a-z]{2,24}\b", 0.9),
    Rule("EMAIL_ADDRESS", r"(?<![\w.+-])[\w.+-]{1,64}+ ?@ ?(?:gmail|yahoo|hotmail|outlook|icloud)(?:[., ]{0,2}com)?\b"),
    Rule(
        "EMAIL_ADDRESS",
        rf"(?<![\w.+-])[\w.+-]{{1,64}}+(?:{_DOT}\w{{1,30}}){{0,2}}"
        rf"(?:{_AT}[\w-]{{1,40}}(?:{_DOT}[a-z]{{2,20}}){{1,3}}| ?[\[(]at[\])] ?[\w.-]{{1,60}}\.[a-z]{{2,10}})\b",
    ),
    Rule(
        "PHONE_NUMBER",
        rf"(?:(?:\+|{START})(?:00)?1[ .-]?)?(?:\(\d{{3}}\) ?|(?:{START}|(?<=1[.-]))\d{{3}}[ .-])"
        rf"\d{{3}}[ .-]\d{{4}}{_EXTENSION}{END}",
        unless=AFTER_REFERENCE,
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
    Rule("PHONE_NUMBER", _DIALLED, 0.85, _PHONE, check=lambda value: is_not_date(value.split()[0])),
    Rule(
        "IP_ADDRESS",
        r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
        0.9,
        unless=r"\b(?:version|ver|build|firmware|release|section|v)(?: is| to)?[ .:=\"]{0,4}|[a-z]/(?<!//)",
        check=_is_ip,
    ),
    Rule("IP_ADDRESS", r"(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:])", 0.9, check=_is_ip),
    Rule(
        "USERNAME",
        r"(?<=@)(?<![\w.]@)[a-z_][\w.]{1,30}\w(?![\w(/])",
        0.75,
        check=lambda value: _is_handle(value) and value.lower() not in {"everyone", "here", "param"},
    ),
    Rule("USERNAME", _HANDLE, 0.8, _USER, rf"(?:{FIELD}| (?:is|was):? [\"'`]?)", check=_is_handle),
    Rule(
        "USERNAME",
        _HANDLE,
        0.8,
        rf"{_USER}|user|(?:logged|logs|signed|signs) in as",
        rf"(?:{FIELD}| [\"'`]?)",
        check=lambda value: bool(re.search(r"[\d_.]", value)),
    ),
    Rule("USERNAME", _HANDLE, 0.8, r"linkedin\.com/in|(?:twitter|instagram|facebook)\.com|/home|[:\s]/users", "/"),
    Rule(
        "LOCATION",
        rf"{START}(?:{_FLAT},?\s{{1,2}})?\d{{1,6}}[a-z]?,? (?:{_STREET_WORD} ){{1,3}}(?:{_STREET})\b"
        rf"(?: (?-i:[NS][EW]?|[EW])\b)?(?:\.?,?\s{{1,2}}{_FLAT})?",
        0.8,
        unless=rf"{AFTER_REFERENCE}|\d:",
    ),
    Rule(
        "LOCATION",
        rf"\b(?:\d{{1,4}},? )?(?:{_FOREIGN_STREET})(?<!(?-i:via))"
        rf"(?: de| la| du| des){{0,2}}(?: {_NAME}){{1,3}},? \d{{1,4}}\b",
    ),
    Rule("LOCATION", r"\b[a-z-]{3,30}(?:strasse|straße|straat|gasse|gatan|vej|weg|platz) \d{1,4}[a-z]?\b"),
    Rule("LOCATION", r"\bp\.? ?o\.? box \d{1,6}\b"),
    Rule("LOCATION", r"\b(?:apt|apartment|suite)\.? ?#?\d{1,5}[a-z]?\b", 0.6),
    Rule(
        "LOCATION",
        r"\b(?-i:[A-Z]{2}),? \d{5}(?:-\d{4})?\b",
        0.8,
        unless=r"(?:^|[^,a-z]|(?-i:\b[a-z]{1,20})) ?",
        check=lambda value: value[:2] in us_states(),
    ),
    Rule("LOCATION", r"\b(?-i:[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b(?<![GMT]B)", 0.75),
    Rule(
        "LOCATION",
        rf"{START}(?:\d{{4,7}}(?:-\d{{3,4}})?|[a-z]{{1,2}}\d[a-z\d]? ?\d[a-z]{{2}}|[a-z]\d[a-z] ?\d[a-z]\d){END}",
        label=r"zip(?: code)?|post(?:al)? code|eircode|plz",
    ),
    Rule("LOCATION", r"(?<![\d.])-?\d{1,2}\.\d{4,8}, ?-?\d{1,3}\.\d{4,8}(?!\d)", 0.7),
)

"""Secrets of several parts: backup codes and passphrases."""

import re
from collections.abc import Iterator
from itertools import takewhile

from engine.detection.language import frequency_anywhere
from engine.detection.lexicon import is_ordinary_word, parts_of_speech
from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import END, START, UNIT, is_not_date
from engine.detection.rules.states import is_state, looks_inflected
from engine.detection.rules.stretch import Stretch, each
from engine.detection.rules.words import AND, IS, REFERENCES, Words

_BACKUP_CODES = Words(
    en="(?:back up|recovery|scratch|emergency|rescue|2fa|mfa|two factor|one time) (?:verification )?(?:codes?|keys)",
    de="(?:wiederherstellungs|sicherungs|ersatz|notfall) codes?",
    fr="codes? de (?:secours|récupération|sauvegarde)",
    es="códigos? de (?:respaldo|recuperación|reserva de acceso|emergencia)",
    it="codic[ei] di (?:backup|recupero|riserva|emergenza)",
    nl="(?:herstel|reserve|nood) codes?",
    pt="códigos? de (?:backup|recuperação|emergência)",
)
_CODE = (
    rf"{START}(?>\d{{4}} \d{{4}}(?: \d{{4}}(?! \d))?|\d{{3}} \d{{3}}|(?=[a-z-]{{0,20}}\d)[a-z\d][a-z\d-]{{4,46}}[a-z\d]"
    rf"|[a-z]{{4}}(?:-[a-z]{{4}}){{1,5}}|[a-z]{{5}}(?:-[a-z]{{5}}){{1,4}}|(?-i:[A-Z]{{8,16}})){END}{UNIT}"
)
_JOINT = rf"(?>(?:[\s,;|/*`\"'•\[\]-]|(?:{AND}|or|&) |\d\d?[.)] ){{1,24}})"
_WORD = r"[a-z]{1,20}\d{0,4}|\d{1,6}"
# From this frequency up, a word holds a sentence together and so ends the phrase.
_GRAMMAR = 5.9
_ABOUT_A_PASSWORD = re.compile(
    r"(?:char(?:acter)?|letter|digit|symbol|number|day|week|month|year|time|minute|hour|link|page|field|email)s?"
    r"|long|short|fine|okay|working|somewhere|again|today|yesterday|morning|night"
)


def _is_code(code: re.Match[str]) -> bool:
    words = re.findall("[A-Za-z]{3,}", code[0])
    is_wording = words and all(map(is_ordinary_word, words)) and not re.search(r"\d\d\d|[a-z]\d|\d[a-z]", code[0])
    return is_not_date(code[0]) and not is_wording


def _is_thing(word: str) -> bool:
    if is_state(word) or word.endswith("ly"):
        return False
    parts = parts_of_speech().get(word)
    return "noun" in parts if parts else not (looks_inflected(word) or word.endswith(("ed", "ing")))


def _passphrase(stretch: str) -> Iterator[tuple[int, int]]:
    """Words that name things and make no sentence: "purple monkey staple", but not "still causing trouble"."""
    found = re.finditer(r"\w+", stretch)
    run = list(takewhile(lambda word: word[0].isdigit() or frequency_anywhere(word[0].lower()) < _GRAMMAR, found))
    words = [word[0].lower() for word in run]
    while words and not _is_thing(words[-1]):
        words.pop()
    if len(words) < 2 or re.fullmatch(r"\d.*|.{3,}(?:ed|ing|ly)", words[0]):
        return
    if is_state(words[0]) and len(words) < 4:
        return
    if not any(map(_ABOUT_A_PASSWORD.fullmatch, words)) and 3 * sum(map(_is_thing, words)) >= 2 * len(words):
        yield 0, run[len(words) - 1].end()


RECOGNIZERS = (
    Recognizer(
        "backup codes",
        Stretch(
            "CREDENTIAL",
            rf"{_CODE}(?:{_JOINT}{_CODE}){{0,23}}",
            0.9,
            _BACKUP_CODES,
            rf"(?:(?!\b(?:{REFERENCES})\b)[^\d.?!]|\b\d\d?[.)]? |\.(?=\n)){{0,48}}?",
            opens=rf"(?:{_CODE}{_JOINT}){{0,24}}[\s\S]{{1,48}}",
            parts=each(f"(?i){_CODE}", _is_code),
        ),
    ),
    Recognizer(
        "passphrase",
        Stretch(
            "CREDENTIAL",
            rf"\b(?:{_WORD})(?:[ -](?:{_WORD})\b|\.(?:{_WORD})\b){{1,23}}",
            0.85,
            f"{labels.PASSWORD}|(?:seed|recovery|secret) (?:phrase|words)|mnemonic",
            rf"(?:(?: (?:for|on|to)(?: [\w.'-]{{1,30}}){{1,3}}?)? (?:{IS}|are)(?: now)?:?| ?[:=]| (?:set|changed) to) ",
            opens=r"[a-z][a-z\d .-]{0,400}",
            parts=_passphrase,
        ),
    ),
)

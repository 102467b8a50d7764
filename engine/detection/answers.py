"""Read a short message as the answer to what came before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from engine.detection.lexicon import is_first_name, is_ordinary_word
from engine.detection.rules import blocked, credentials, customers, labels, national, person, security_answers
from engine.detection.rules.contact import BARE_MOBILES
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, END, START, UNIT, Rule, code, digits, is_not_date
from engine.detection.rules.ruleset import RuleSet
from engine.detection.rules.words import AND, ENDING, IS, NUMBER, REFERENCES, WHOSE, Words
from engine.values.entities import Entity
from engine.values.normalise import normalise

_LONGEST_ANSWER = 120
_QUESTION_TAIL = 400
_QUESTIONS_READ = 3
_SCORE = 0.74
_ASIDES = Words(
    en="yes|yeah|yep|sure|ok|okay|oh|sorry|it|it's|its|that|that's|they|they're|are|he|she|said|says|gave|me|i|think"
    "|here|you|go|one|last|four|digits|ends?|ending|in|with|thanks|please|am|im|i'm|name|this|would|be|meant"
    "|actually|company|sir|digit|4|hi|hello",
    de="ja|klar|gerne?|natürlich|also|hier|bitte|danke|ich|bin|glaube|sie|er|am|jahre|alt|brutto|netto",
    fr="oui|bien|sûr|voici|voilà|alors|merci|je|j'ai|crois|suis|ans|bruts?|nets?",
    es="sí|claro|vale|pues|aquí|gracias|creo|que|tengo|años|son|brutos|netos",
    it="sì|certo|ecco|allora|grazie|credo|ho|anni|sono|lordi|netti",
    nl="ja|hoor|natuurlijk|dat|dank|bedankt|ik|ben|denk|jaar|op",
    pt="sim|claro|aqui|está|obrigad[oa]|acho|tenho|anos|em",
)
_PADDING = f"{_ASIDES}|{IS}|{WHOSE}|{NUMBER}|{AND}|{ENDING.others}"
_SMALL_TALK = re.compile(rf"\b(?:{_PADDING})(?![\w'])|\b(?:{_ASIDES.english})\b", re.IGNORECASE)
# A reference needs only a mention. The others are as often part of a complaint, so they must be asked for.
_MEASURE = r"(?:error|version|port|model|year|amount|quantity|price|total)\b"
_HARMLESS_QUESTION = re.compile(
    r"\b(?:(?:order|ticket|invoice|tracking|reference|booking|confirmation|case|how (?:many|much|long))\b"
    rf"|(?:{REFERENCES.others})s?(?:nummer|code)?\b|(?:wie ?viele?|combien|cuant[oa]s?|quant[oaie]s?|hoeveel)\b"
    rf"|{_MEASURE}(?=[^.!\n]{{0,80}}\?| (?:code|number))"
    rf"|(?:what|which|tell me|send|give|share|provide|enter|confirm)\b[^.?!\n]{{0,24}}\b{_MEASURE})",
    re.IGNORECASE,
)
_MONEY_MATTER = re.compile(
    r"\b(?:account|balance|bank|card|claim|insur|loan|polic|transfer|rout|charge|bill|ssn"
    r"|credit|statement|verif|my address"
    r"|konto|karte|ue?berweis|banq|virement|cuenta|tarjeta|bonifico|rekening|cartao|saldo)",
    re.IGNORECASE,
)
_BARE_NUMBER = Rule(
    "ACCOUNT_NUMBER",
    rf"{START}(?:(?!(?:and|its|was|the|are|for|is|it|no|ok|on|at|to|or|use|try|yes|pls)\b)"
    rf"[a-z]{{2,3}} \d{{9,11}}|\d{{4,20}}){END}{UNIT}",
    _SCORE,
    unless=rf"{AFTER_REFERENCE}|#|\d[:,]|[a-z][_-]",
    check=blocked.could_identify,
    recognizer="bare number",
)
_BARE_CARD = replace(_BARE_NUMBER, entity_type="CREDIT_CARD", value=rf"{START}[2-9]\d{{14,15}}{END}")
_HOW_OLD = Words(
    en="how old|age", de="wie alt", fr="quel âge", es="cuántos años", it="quanti anni", nl="hoe oud", pt="quantos anos"
)
_PAY = rf"[$€£]?\d(?:[\d,.]| \d){{1,9}}[\dk]{END}(?! ?%)"
# Asked, not just mentioned, as it is in "How do I change my security question?"
_SECURITY_QUESTION = (
    rf"(?:{labels.SECURITY_ANSWER}|(?:{labels.ANSWER})[^.?!]*(?:{labels.SECURITY_QUESTION})"
    rf"|(?:{labels.SECURITY_QUESTION})(?:\s(?:{IS}))?\s?[:,.-])[^.?!]*\?"
    rf"|(?:confirm|give|tell|provide|enter|need)[^.?!]*(?:{labels.SECURITY_ANSWER})"
)
_PLAIN_ANSWER = rf"(?<!\w')\b(?!(?:{_PADDING})\b){security_answers.ANSWER}"
_ALREADY_ANSWERED = re.compile(r"[^.?!\n]{0,24}?(?:\d{3}|\[[A-Z])|(?: is|:) [A-Z][a-z]")


def _is_name(value: str) -> bool:
    return all(is_first_name(word) or not is_ordinary_word(word) for word in value.split()) and value.istitle()


def _question(entity_type: str, label: str, value: str) -> Rule:
    return Rule(entity_type, f"(?:{value}){UNIT}", _SCORE, label, unless=AFTER_REFERENCE, check=is_not_date)


@cache
def _questions() -> RuleSet:
    return RuleSet(
        Recognizer(
            "answer to a question",
            _question("US_SSN", blocked.SSN, rf"{digits(9, 9)}|{digits(4, 4)}"),
            Rule(
                "NATIONAL_ID",
                national.NUMBER,
                _SCORE,
                labels.NATIONAL_ID,
                unless=AFTER_REFERENCE,
                check=national.is_number,
            ),
            _question(
                "CREDIT_CARD",
                f"card|{labels.CARD_NUMBER}|karte|carte|tarjeta|kaart|cartao",
                rf"{digits(12, 19)}|{digits(4, 4)}",
            ),
            _question("ACCOUNT_NUMBER", f"{labels.ACCOUNT}|{blocked.CONTRACT}", digits(4, 23)),
            _question("ACCOUNT_NUMBER", labels.ACCOUNT_OR_BILL, digits(6, 23)),
            _question("CARD_SECURITY_CODE", f"{labels.SECURITY_CODE}|{labels.ON_THE_BACK}", digits(3, 6)),
            _question("CREDENTIAL", labels.ONE_TIME_CODE, digits(4, 8)),
            Rule("CREDENTIAL", r"(?<!\S)\S{3,119}[^\s.,]", _SCORE, labels.PASSWORD, check=credentials.looks_secret),
            Rule("CREDENTIAL", _PLAIN_ANSWER, _SCORE, _SECURITY_QUESTION, check=security_answers.is_answer),
            _question(
                "PHONE_NUMBER",
                f"phone|mobile|cell|(?:contact|callback|best) number|telephone|{labels.PHONE.others}",
                digits(7, 15),
            ),
            _question("LOCATION", labels.POSTCODE, digits(4, 9)),
            _question("PASSPORT", labels.PASSPORT, code(6, 12)),
            _question("US_DRIVER_LICENSE", labels.LICENCE, code(5, 20)),
            _question("HEALTH_ID", labels.HEALTH, f"{digits(6, 20)}|{code(5, 20)}"),
            Rule(
                "CUSTOMER_ID",
                customers.NUMBER,
                _SCORE,
                f"{customers.CUSTOMER}|{labels.CUSTOMER}",
                check=customers.is_number,
            ),
            _question(
                "TRANSACTION_ID", f"transaction (?:id|number|reference)|{labels.TRANSACTION.others}", code(6, 66)
            ),
            _question("AGE", f"{_HOW_OLD}|{labels.AGE.others}", rf"{START}\d\d?{END}"),
            Rule(
                "SALARY",
                _PAY,
                _SCORE,
                f"salary|income|earn|{labels.PAY.others}",
                unless=AFTER_REFERENCE,
                check=is_not_date,
            ),
            Rule("DATE_OF_BIRTH", person.DATE, _SCORE, f"{labels.BORN}|(?:vous|tu) nee?|(?:e|sei) nat[oa]|naciste"),
            Rule(
                "USERNAME",
                r"\b[a-z][\w.-]{2,38}\w",
                _SCORE,
                "user name|benutzername|nom d'utilisateur|nombre de usuario|nome (?:utente|de usuario)|gebruikersnaam",
                check=lambda word: not is_ordinary_word(word),
            ),
            Rule(
                "PERSON",
                rf"\b{person.WORD}(?: {person.WORD}){{0,3}}",
                0.6,
                "(?:your|his|her|their|full|'s) name",
                check=_is_name,
            ),
        )
    )


def read_as_answer(text: str, previous: Sequence[str], findings: list[Entity]) -> list[Entity]:
    """The findings, plus the values that an earlier message asked for, less the guesses that it explains away."""
    kept = [found for found in findings if found.entity_type != "IDENTIFIER"]
    if len(text) > _LONGEST_ANSWER:
        return kept
    earlier = [normalise(message[-_QUESTION_TAIL:]).text for message in previous]
    claimed = [found for found in kept if found.score > _SCORE]
    for question in reversed(earlier[-_QUESTIONS_READ:]):
        answers = [found for found in _answers(text, question) if not _overlaps(found, claimed)]
        is_answer = answers and _says_little_else(text, answers + kept)
        if is_harmless := _HARMLESS_QUESTION.search(question):
            kept = [found for found in kept if found in claimed or re.search("[A-Za-z]", text[found.start : found.end])]
        if is_answer:
            return [found for found in kept if not _is_explained(text, found, answers)] + answers
        if is_harmless:
            return kept
    return kept + _unasked_numbers(text, earlier, findings)


def _unasked_numbers(text: str, earlier: list[str], findings: list[Entity]) -> list[Entity]:
    """With no question in sight, a bare number is an account's if a name comes with it or money is the subject."""
    kept = [found for found in findings if found.entity_type != "IDENTIFIER"]
    claimed = [found for found in kept if found.score > _SCORE]
    contacts = [found for found in kept if found.entity_type in {"LOCATION", "PHONE_NUMBER"}]
    # Many an account number and SSN is some country's mobile too.
    mobiles = [found for found in contacts if found.recognizer == BARE_MOBILES.name]
    contacts = [found for found in contacts if not _overlaps(found, mobiles, within=True)]
    guessed = [
        replace(found, entity_type="ACCOUNT_NUMBER")
        for found in findings
        if found.entity_type == "IDENTIFIER" and blocked.could_identify(text[found.start : found.end])
    ]
    numbers = [found for found in (*guessed, *_BARE_NUMBER.find(text)) if not _overlaps(found, claimed)]
    numbers = [found for found in numbers if not _overlaps(found, contacts, within=True)]
    if not numbers or not _says_little_else(text, findings + numbers):
        return []
    if earlier and (cards := list(_BARE_CARD.find(text))):
        return cards + [found for found in numbers if not _overlaps(found, cards)]
    names_holder = any(found.entity_type in {"PERSON", "US_SSN"} for found in kept)
    # In an opening message, "Dell 5420" is more likely a product.
    may_name_holder = earlier and (
        any(found.entity_type == "ORGANIZATION" for found in kept)
        or any(is_first_name(word) or not is_ordinary_word(word) for word in re.findall("[A-Za-z]{3,}", text))
    )
    return numbers if names_holder or may_name_holder or any(map(_MONEY_MATTER.search, earlier)) else []


def _answers(text: str, question: str) -> Iterator[Entity]:
    """Where two things were asked that one value would fit, it answers the later."""
    harmless = max((match.end() for match in _HARMLESS_QUESTION.finditer(question)), default=0)
    last_sentence = max(question.rstrip(".?! \n").rfind(mark) for mark in ".?!")
    asked = [
        (label.span(), rule)
        for rule in _questions().named_in(question)
        for label in rule.labels_in(question)
        if not _ALREADY_ANSWERED.match(question, label.end())
        and (label.end() > harmless or (label.start() > last_sentence and label[0].lower() not in {"account", "card"}))
    ]
    # In "su número de cuenta", the longer label is meant and not "su número".
    asked = [(at, rule) for at, rule in asked if not any(at[0] < start < at[1] < end for (start, end), _ in asked)]
    found: list[Entity] = []
    # "The last four of the SSN on the account" asks for the SSN: a bare "account" or "card" is the weakest cue.
    asked.sort(key=lambda ask: (ask[1].entity_type in {"ACCOUNT_NUMBER", "CREDIT_CARD"}, -ask[0][0]))
    for _, rule in asked:
        found += [answer for answer in rule.find_unlabelled(text) if not _overlaps(answer, found)]
    yield from found


def _is_explained(text: str, guess: Entity, answers: list[Entity]) -> bool:
    """Whether a guess holds an answer and no more than the words that lead up to one."""
    rest = (
        " " if any(each.start <= at < each.end for each in answers) else text[at]
        for at in range(guess.start, guess.end)
    )
    return _overlaps(guess, answers) and not re.search(r"\w", _SMALL_TALK.sub("", "".join(rest)))


def _says_little_else(text: str, findings: list[Entity]) -> bool:
    rest = "".join(" " if any(each.start <= at < each.end for each in findings) else c for at, c in enumerate(text))
    return len(re.findall(r"\w+", _SMALL_TALK.sub("", rest).replace("'s", ""))) <= 1


def _overlaps(found: Entity, others: list[Entity], *, within: bool = False) -> bool:
    if within:
        return any(other.start <= found.start and found.end <= other.end for other in others)
    return any(other.start < found.end and found.start < other.end for other in others)

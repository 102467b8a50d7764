"""Dates of birth as people word them, with the label before the date, after it, or some words away."""

from engine.detection.rules import labels
from engine.detection.rules.rule import END, START, Rule, named_afterwards
from engine.detection.rules.words import IS, Words

_BEFORE_A_DATE = Words(
    en="as|on|to|be|reads?",
    de="am|im|(?:ist|wäre|lautet|auf) der|auf den|wäre",
    fr="le|en|un",
    es="el(?: día)?|ser",
    it="il|nel|essere",
    nl="op|moet",
    pt="em|a|aos|dia|para",
)
# Of a person. An anniversary or a "cumple" by itself is as often a contract's.
_BIRTHDAY = Words(
    en="came into the world",
    de="geburtstag",
    fr="(?:[mst]on|leur|votre) anniversaire|venue? au monde|vu le jour"
    "|anniversaire de (?:m[ao]n?|s[ao]n?|notre) (?:fil(?:s|le)|femme|mari|mère|père|enfant)",
    es="cumpl(?:o|e|en) (?:los )?años|(?:mi|su|tu) cumple|vino al mundo",
    it="compi(?:o|e|ono) gli anni|venut[oa] al mondo",
    nl="jarig",
    pt="(?:faz|faço|fazem) (?:anos|aniversário)|(?:meu|seu) aniversário|veio ao mundo"
    "|aniversário d(?:el[ea]|[oa] (?:meu|minha))",
)
_BORN_AFTERWARDS = "geboren|zur welt|auf die welt|geburtstag|jarig|ter wereld"
_NAME = r"(?-i:[A-Z])[\w'-]{1,30}"
_WHOLE = r"(?=\d\d?[./-]\d\d?[./-]\d\d|\d\d?\.? (?:de )?[a-z]{3,10}\.? (?:de )?\d{4})"
_PLACE = rf"(?:'s-)?{_NAME}(?: (?:[a-z']{{1,5}} ?){{0,2}}{_NAME}){{0,3}}(?: \(\w\w\))?"
# Without its accent, "né le" is also the start of "je ne le vois pas".
_NEGATION = r"\b(?:je|tu|il|elle|on|nous|vous|ils|elles|qui) ne le [a-z].*"
_OF_A_THING = r"\b(?:wein|[a-z]{0,9}wagen|auto|modell|vin[oi]|champagner|whisky|riesling|flaschen?)\b.{0,20}"


def rules(date: str) -> list[Rule]:
    """`date` is the expression for any date."""

    def born(label: str = "", gap: str = "", *, value: str = date, **more: str) -> Rule:
        return Rule("DATE_OF_BIRTH", value, 0.85, label, gap, check=None, **more)

    return [
        Rule("DATE_OF_BIRTH", date, 0.9, labels.BORN),
        born(
            f"{labels.BORN}|{_BIRTHDAY}", rf"[^\d.\n]{{0,40}}? (?:(?:{IS}|{_BEFORE_A_DATE}) ?:? |l')", unless=_NEGATION
        ),
        born("nat[oaie] l", "'"),
        # A place or a maiden name comes between: "Nata a Bari, 09/06/1967", "née Dupont le 12/03/1985".
        born(
            f"{labels.BORN}|(?-i:[Nn]at[oa])|nee",
            rf"(?::| in| te| en| em)? {_PLACE}(?:,| le| il|\s{{1,2}}(?:il|le|am|op|el|em):)? {_WHOLE}",
        ),
        # The signs and abbreviations of registers.
        born(
            after=rf"{_NAME},? \(?(?:[*°] ?|n\. il |(?-i:DN)[:.]? )",
            value=_WHOLE + date,
            needs=r"[*°] ?\d|n\. il |dn[:.]? \d",
        ),
        born("(?-i:DN|FN)", ": ?", value=_WHOLE + date),
        born("jahrgang|jg|classe", r"\.? ", value=rf"{START}19\d\d{END}", unless=_OF_A_THING),
        born(
            then=rf"(?= (?:(?:in|te) {_PLACE} |(?:in|te) (?:[\w-]{{1,30}} ){{1,2}})?(?:{_BORN_AFTERWARDS})\b)",
            needs=_BORN_AFTERWARDS,
        ),
        born(
            then=named_afterwards(labels.BORN),
            needs="d.?o.?b|birth|b.{0,2}day|born|gebu|gebo|naiss|nac|nasc",
        ),
        Rule("DATE_OF_BIRTH", rf"(?<=\bb\. ){date}(?<=19\d\d)", 0.8, needs=r"b\. "),
    ]

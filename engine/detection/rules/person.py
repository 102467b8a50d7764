"""Names, employers, birth dates, ages and origins, where the words around them leave no doubt."""

import calendar

from babel import Locale

from engine.detection.lexicon import is_first_name, is_ordinary_word
from engine.detection.rules import births, labels
from engine.detection.rules.number_words import SPELT
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import END, FIELD, START, Rule
from engine.detection.rules.words import AND, IS, LANGUAGES, Words, unaccented

MONTHS = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in calendar.month_name[1:]) + "|sept"
_ORDINAL = "first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]{3,5}teen|twentie|thirtie)th"
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|(?:(?:twenty|thirty)[ -])?(?:{_ORDINAL}))"


def _months(width: str) -> str:
    names = (name for language in LANGUAGES for name in Locale(language).months["format"][width].values())
    return unaccented("|".join(sorted({name.lower().rstrip(".") for name in names})))


_SPELT_DAY = rf"(?=[a-z]{{3}})(?:(?:er|drit|sieb|ach)s?ten?|(?:{SPELT.others})(?:s?ten?)?)"
# A short name needs its year, since "set", "ago" and "out" are words too.
_IN_ANY_LANGUAGE = (
    rf"(?:\d\d?(?:er|\.?[o°]|\.)?|premier|prim(?:o|ero|eiro)|{_SPELT_DAY})[ /-]?(?:de )?"
    rf"(?:(?:{_months('wide')}|jae?nner)(?:,?[ /-](?:del? )?\d{{4}}|[ /-](?:del )?'?\d\d)?"
    rf"|(?:{_months('abbreviated')})\.?(?:[ /-](?:del? )?\d{{4}}|[/-]\d\d))|(?:{_months('wide')}) (?:del? )?\d{{4}}"
)
DATE = (
    rf"{START}(?:\d{{1,4}}(?P<mark>[-./ ]|\. | [-/] )\d\d?(?P=mark)\d{{1,4}}|\d{{8}}|(?:[0-3]\d(?<!00)){{2}}\d\d"
    rf"|(?!\d\d?\.?[ /-]?(?:{MONTHS})\b(?! de))(?:{_IN_ANY_LANGUAGE})"
    rf"|{_DAY}\.?[ /-]?(?:of )?(?:{MONTHS})\.?(?:,?[ /-]?\d{{4}}|[ /-]?'?\d\d)?"
    rf"|(?:{MONTHS})[/-]\d\d?[/-]\d{{2,4}}|\d{{4}}[ /-](?:{MONTHS})[ /-]\d\d?"
    rf"|(?:{MONTHS})\.? (?:\d{{4}}|(?:the )?{_DAY}(?:,? \d{{4}})?)|\d\d?/\d\d?|(?:19|20)\d\d)(?:(?=T\d)|{END})"
)

WORD = r"(?-i:[A-Z])[^\W\d_]{0,24}(?:(?:-|'(?!s\b))[^\W\d_]{1,24}){0,2}\b"
_ANY_WORD = r"[^\W\d_]{1,24}(?:(?:-|'(?!s\b))[^\W\d_]{1,24}){0,2}\b"
_COMPANY = (
    r"Inc|LLC|LLP|Ltd|PLC|Corp|Corporation|GmbH|Pty|Holdings|Hospital|Clinic|University|Credit Union"
    r"|(?:Road|Street|Lane|Park|House) Surgery|(?:Medical|Health) Cent(?:re|er)|(?:Primary|Elementary) School"
)
_NOT_OPENER = r"(?!(?:the|at|to|from|for|our|my|a|an|in|dear|hi|call|contact|ask|and|is|i|with)\b)"
_PEOPLES = (
    r"(?:(?:african|asian|native|mexican)[ -]american|hispanic|latin[oax]|caucasian|(?:south |east )?asian|african"
    r"|pacific islander|indigenous|aboriginal|arab|jewish|middle eastern|biracial|mixed[ -]race)\b"
)
_SOMEONE_IS = (
    r"i'm|i am|s?he's|(?:s?he|customer|cust|patient|caller|client|candidate|applicant|who|wife|husband|mother|father|"
    r"son|daughter) (?:is|was)"
)
_YEARS = rf"{START}(?:1[01]\d|[1-9]\d?)"
_ANY_YEARS = rf"(?:{_YEARS}|\b(?:{SPELT})\b)"
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_ENDS_CLAUSE = r"(?=\s{0,2}(?:[,;!?)]|\.(?!\d)|\n|\Z)| (?:and|with|but|now|so|from|who|next|this|last)\b)"
_YEARS_WORD = Words(en="years", de="jahren?", fr="ans", es="años", it="anni", nl="jaar", pt="anos")
_CLAUSE_END = rf"\s{{0,2}}(?:[;!?)]|[.,](?!\d)|\n|\Z)| (?:{AND})\b"
# Not "10 años de experiencia".
_IN_YEARS = (
    rf"(?= ?(?:{_YEARS_WORD})\b"
    r"(?! (?:d[ei] (?!edad|idade|eta)|d'(?!age|eta)"
    r"|(?:como|com[eo]|comme|en|na|no|con|com) (?:cliente?|la empresa)|\w+ndo\b)))"
)
_HAS_YEARS = Words(
    en="aged",
    de="im alter von",
    fr="j'ai|(?:il|elle|qui|fils|fille|mère|père|mari|femme|cliente?) a|j'aurai",
    es="tengo|tiene|tenía|a los|cumpl(?:o|e|í|ió)",
    it="ho|ha|avev[oa]|compi(?:o|e|uto)",
    nl="leeftijd van",
    pt="tenho|tem|tinha|aos|fiz|fez|faço",
)
_IS_YEARS = (
    "ich (?:bin|werde)|bin|(?:er|sie|sohn|tochter|mutter|vater|kund(?:e|in)|bewerber(?:in)?) (?:ist|wird)"
    "|ik (?:ben|word)|(?:hij|zij|ze|zoon|dochter|moeder|vader|klant|sollicitant) (?:is|wordt)"
)
_JUST = "jetzt|schon|erst|deja|ya|solo|gia|quasi|casi|nu|al|pas|ja|so"
_SOMEONE = Words(
    en="patient",
    de="patientin|kund(?:e|in)|mann|frau|kind|sohn|tochter",
    fr="homme|femme|patiente|cliente?|enfant|fils|fille|garçon|mère|père|candidate?|ado|assurée?|petite?",
    es="hombre|mujer|varón|paciente|clienta|niñ[oa]|hij[oa]|madre|padre|señora?|chic[oa]|joven|candidat[oa]"
    "|asegurad[oa]|abuel[oa]|adolescente|bebé|titular",
    it="uomo|donna|paziente|bambin[oa]|figli[oa]|ragazz[oa]|signor[ae]|assicurat[oa]|nonn[oa]",
    nl="man|vrouw|klant|zoon|dochter|jongen|meisje|moeder|vader",
    pt="homem|mulher|utente|doente|criança|filh[oa]|menin[oa]|mãe|pai|senhora?|segurad[oa]|avó",
)
_YEARS_OLD = (
    r"(?= (?:jahre alt|jaar oud|anos de (?:edad|idade)|anni di eta)\b|enne\b"
    r"|[ -]?(?:jae?hrig|jarig)(?:e[mnrs]?)?\b"
    r"(?! (?:garantie|laufzeit|jubil|best[ae]|erfahrung|vertrag|contract|looptijd|\w{0,12}(?:frist|bindung|periode))))"
)
_NOT_SOMEONE = r"\b(?:(?:account|laptop|car|phone|device|card|it|house) is|it's|be|least|under|over) "
_NO_OTHER_UNIT = r"(?![ -](?:days?|weeks?|hours?|hundred|thousand)\b)"
_A_SPELL = r"\b(?:for|did|spent|after|seit|depuis|pendant|hace|durante|da|sinds|al|ha) "
# Without its accent, the Portuguese "há 30 anos" opens as the Italian "ha 30 anni" does.
_NOT_AGO = r"(?!(?<=\bha )[\w ]{1,24} anos\b)"
_A_LIMIT = r"\b(?:minim|maxim|mindest|legal|limite)\D{0,16}"
_A_THING = (
    r"\b(?:auto|wagen|gerae?t|haus|handy|laptop|router|konto|vertrag|garant\w{2,3}|huis|toestel|ketel|\w{0,9}schrank"
    r"|\w{0,9}ma[sc]{1,2}hine|voiture|maison|appareil|coche|casa|movil|empresa|prod[uo][ct]?to|isso"
    r"|macchina|azienda|carro|contrat+o?|cuenta|conta|conto|es|het"
    r"|mindestens|minstens|ab|vanaf|unter|onder|ue?ber)\b(?:,? \w{1,8}){0,2}[ ,(]{1,2}"
)


def _is_name(value: str) -> bool:
    return all(is_first_name(word) or not is_ordinary_word(word) for word in value.split())


RECOGNIZERS = (
    Recognizer("date of birth", *births.rules(DATE)),
    Recognizer(
        "labelled name",
        Rule(
            "PERSON",
            WORD,
            0.8,
            "mr|mrs|ms|mx|miss|dr|prof",
            r"(?<!(?-i:MS|DR))\.? ",
            "",
            r"\d[\w ]{0,30} dr\.? ",
            _is_name,
        ),
        Rule(
            "PERSON",
            rf"\b{WORD}(?: {WORD}){{1,2}}",
            0.85,
            r"(?:my|his|her|their|'s) name(?: is|'s)",
            " ",
            check=_is_name,
        ),
        Rule(
            "PERSON", rf"\b{_ANY_WORD}", 0.8, r"(?:my|his|her|your) (?:full |first |last )?name", " is ", check=_is_name
        ),
        Rule(
            "PERSON",
            rf"\b{_ANY_WORD}(?: {WORD}){{0,3}}",
            0.8,
            labels.NAME_FIELD,
            FIELD,
            then=r"(?![:=])",
            check=_is_name,
        ),
        # A table's heading, or the label in a form's first column.
        Rule("PERSON", rf"\b{WORD}(?: {WORD}){{1,2}}", 0.8, "customer|client|patient|caller", r"\t", check=_is_name),
    ),
    Recognizer(
        "company",
        Rule(
            "ORGANIZATION",
            rf"\b{_NOT_OPENER}(?:{WORD},? (?:& )?){{1,4}}(?-i:{_COMPANY})\b",
            0.8,
            check=lambda value: "," not in value.rsplit(maxsplit=1)[0][:-1],
            needs=f"(?-i:{_COMPANY})",
        ),
        Rule(
            "ORGANIZATION",
            rf"\b{_NOT_OPENER}{WORD}(?: (?:of |& )?{WORD}){{0,3}}(?<! I)",
            0.65,
            r"(?:banks?|banking|insured) with|work(?:s|ed|ing)? at|employed (?:at|by)|employer is",
            " ",
        ),
    ),
    Recognizer(
        "age",
        Rule(
            "AGE",
            _YEARS,
            0.85,
            then=r"(?=[ -]?(?:(?:years?|yrs?)[ -](?:old|young|of age)|y/?o|y\.o)\b)",
            unless=_NOT_SOMEONE,
            needs=r"\d[ -]?y",
        ),
        Rule(
            "AGE",
            rf"\b(?:{SPELT.english})(?=[ -]years?[ -](?:old|of age)\b)",
            unless=_NOT_SOMEONE,
            needs="years?[ -]o",
        ),
        Rule("AGE", rf"\b(?:{SPELT.english})\b", 0.85, "aged|age of|age", ":? (?:is )?", _NO_OTHER_UNIT, _A_LIMIT),
        Rule(
            "AGE",
            rf"\b(?=[a-z]{{3,5}}t(?:y|een))(?:{SPELT.english})",
            0.8,
            rf"{_SOMEONE_IS}|turned|turning|turns",
            " (?:now |only |just |almost )?",
            then=_ENDS_CLAUSE,
            needs=r"ty\b|teen\b",
        ),
        Rule(
            "AGE",
            rf"\b(?:{SPELT.others})",
            then=_YEARS_OLD,
            unless=rf"{_A_THING}|\bzum ",
            needs="[a-z] (?:jahre alt|jaar oud|anos de|anni di)|[a-z](?:jae?hrig|jarig)",
        ),
        Rule(
            "AGE", rf"\b(?:(?:early|mid|late)[ -])?(?:[2-9]0'?s|{_TENS[:-1]}ies)\b", 0.8, "in (?:my|his|her|their)", " "
        ),
        Rule("AGE", rf"{_YEARS}{END}", 0.85, "age/(?:sex|gender)", FIELD),
        Rule("AGE", _YEARS, 0.76, "at", " ", r"(?=(?: years)?, (?:i|s?he)\b)", r"\w at ", needs=r"at \d+(?: years)?, "),
        # As clinical notes open: "34F w/ asthma", "pt is a 67M, hx of".
        Rule(
            "AGE",
            rf"{START}[1-9]\d",
            0.85,
            then=r"(?= ?[mf](?:,? (?:w/|with|hx|h/o|c/o|s/p|pmh|presents|presenting|pt|patient|dx)(?![a-z])))",
            unless=r"\b(?:seat|gate|row|flat|apt|unit|room|size|raised|of|to) ",
            needs=r"\d ?[mf]\b",
        ),
        Rule(
            "AGE",
            r"[1-9]\d",
            0.85,
            r"pt|patient|cust|customer|caller|client|i|i'm|me|s?he|s?he's|wife|husband|son|daughter|mom|mum|dad|partner",
            r"(?: is| am)?(?: an?)?[ ,:(\[]{1,3}",
            r"(?=[ /]?[mf]\b| ?(?:fe)?male\b)",
            needs=r"\d[ /]?[mf]",
        ),
        Rule("AGE", r"(?:\A|(?<=\n))[1-9]\d(?=(?-i:[MF])(?:,|\Z| from\b))", 0.8, needs=r"\d[mf]\b"),
        Rule(
            "AGE",
            rf"{_YEARS}{END}",
            0.85,
            labels.AGE.english,
            rf"(?:{FIELD}| (?:is |of )?)",
            unless=r"(?:minimum|legal) age \D{0,4}",
        ),
        Rule(
            "AGE",
            _YEARS,
            0.8,
            rf"{_SOMEONE_IS}|turned|turning|turns",
            " (?:now |only |just |almost )?",
            then=_ENDS_CLAUSE,
            needs=r"(?:[msgdwt]|ly) \d",
        ),
        Rule("AGE", rf"{_YEARS}{END}", 0.85, labels.AGE, FIELD, r"(?! ?(?:min|h\b|hours|days))", _A_LIMIT),
        Rule("AGE", _ANY_YEARS, 0.85, labels.AGE, rf" (?:(?:{IS}|de|di|von|van) )?", _IN_YEARS, _A_LIMIT),
        Rule("AGE", _YEARS, 0.85, labels.AGE, rf" (?:{IS.others}) ", f"(?={_CLAUSE_END})", _A_LIMIT),
        Rule("AGE", _ANY_YEARS, 0.85, _HAS_YEARS, rf" {_NOT_AGO}(?:(?:{_JUST}) )?", _IN_YEARS, _A_THING),
        Rule(
            "AGE",
            _ANY_YEARS,
            0.8,
            _IS_YEARS,
            rf" (?:(?:{_JUST}) )?",
            rf"(?= (?:jahre|jaar)\b(?! (?!alt|oud|und|en)\w)|{_CLAUSE_END})",
        ),
        Rule("AGE", _ANY_YEARS, 0.85, _SOMEONE, r"(?: \w{1,20})??(?:,? (?:de|di|van|von)|,|) \(?", _IN_YEARS, _A_SPELL),
        Rule("AGE", _YEARS, 0.85, then=_YEARS_OLD, unless=_A_THING, needs=r"\d[ -]?(?:j|an|enne)"),
        # After a name: "Mme Roux (67 ans)", "Özdemir, 58 J.,".
        Rule(
            "AGE",
            _YEARS,
            0.8,
            after=r"(?-i:[A-Z][a-z]{1,24})(?:, | \()",
            gap="",
            then=rf"(?= (?:{_YEARS_WORD}|j\.|jr)(?:[,.)]|\Z))",
            unless=_A_THING,
            needs=r"\d (?:an|j)",
        ),
    ),
    Recognizer(
        "ethnicity",
        Rule("ETHNICITY", _PEOPLES, 0.75, rf"{_SOMEONE_IS}|as|being", " (?:an? |half )?", needs=_PEOPLES),
        # In a list of traits, after the age: "47, Hispanic, lives alone".
        Rule("ETHNICITY", rf"(?<=\b\d\d, ){_PEOPLES}", 0.75, then=_ENDS_CLAUSE, needs=r"\d\d, "),
        Rule(
            "ETHNICITY",
            r"(?:black|white)\b",
            0.75,
            rf"{_SOMEONE_IS}|identif(?:y|ies) as",
            " (?:an? )?",
            needs="black|white",
        ),
        Rule(
            "ETHNICITY",
            rf"\b{WORD}",
            0.75,
            then="(?= (?:descent|heritage|ancestry))",
            unless=r"(?:^|[.!?] )",
            needs="descent|heritage|ancestry",
        ),
        Rule("ETHNICITY", rf"\b{_ANY_WORD}(?: {WORD})?", 0.8, labels.ORIGIN, FIELD),
    ),
)

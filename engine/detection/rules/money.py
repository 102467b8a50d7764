"""Pay, large sums, and a company's own figures and plans."""

import re

from engine.detection.lexicon import jobs
from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, FIELD, START, Rule
from engine.detection.rules.words import IS, Words

_CODES = "usd|eur|gbp|cad|aud|chf|inr|jpy|cny|sar|aed|nzd|sek|zar|mxn|brl"
_SIGN = rf"(?:(?:\br(?=\$))?[$£¥₠-₿] ?|\b(?:{_CODES}|rs\.?) ?)"
_NUMBER = (
    r"(?:\d{1,3}(?:[,.']\d{3}){1,4}|\d{1,2}(?:,\d\d){1,3},\d{3}"
    r"|\d{1,3}(?: \d{3}){1,3}(?:(?<=000)|(?=(?:,\d\d)? ?(?:€|eur|chf|brut|net)))|\d{1,12})(?:[.,]\d\d?)?(?!\d)"
)
_SCALE = (
    r"(?:(?:k|mm?|bn?)\b| k(?=€)| ?(?:thousand|million|billion|grand|lpa|lakhs?|crores?"
    r"|mila?|mio|million(?:s|en)|millones|milioni|miljoen|milhoes)\b)"
)
_CURRENCY = rf" ?(?:[€£$](?!\d)|(?:{_CODES}|dollars?|euros?|pounds|bucks|rupees|franken|francs|pesos|dolares|reais)\b)"
_MONEY = rf"(?:{_SIGN}{_NUMBER}{_SCALE}?|{START}(?<!\d,){_NUMBER}{_SCALE}?{_CURRENCY})"
_SUM = rf"(?:{_MONEY}|{START}(?<!\d,)(?!401k|(?:19|20)\d\d\b){_NUMBER}{_SCALE}?(?![\w%/-]))"
_FIGURE = rf"(?:{_MONEY}|{START}-?{_NUMBER}(?: ?%| percent\b|x\b|{_SCALE}))"
_SAME_CLAUSE = r"(?:[^\d.;!?\n$€£]|\b(?:q[1-4]|h[12]|fy ?\d{2,4}|20\d\d)\b){0,40}?"
_ROUGHLY = Words(
    en="of|at|to|about|around|only|just|now|roughly|over|under|currently|expectations?|range|offer|me|him|her|a|be",
    de="von|beträgt|liegt|bei|ca|etwa|rund|nur|brutto|netto|ich|er|sie|monatlich|jährlich|aktuell",
    fr="de|environ|bruts?|nets?|annuel(?:le)?s?|mensuel(?:le)?s?|actuel|souhaité",
    es="de|unos|solo|brutos?|netos?|anual(?:es)?|mensual(?:es)?|base|son",
    it="di|circa|lord[oa]|nett[oa]|annu[oa]|mensile|attuale",
    nl="van|bedraagt|ongeveer|zo'n|bruto|netto|ik|hij|zij",
    pt="de|cerca|uns|brut[oa]|líquid[oa]|anual|mensal|atual",
)
_ABOUT = rf"(?:[\s:=\"'~(]{{1,4}}(?:{IS}|{_ROUGHLY})\b(?:(?<=ca)\.)?){{0,4}}[\s:=\"'~(]{{1,4}}"

_TO = r"(?: ?[-–/] ?| (?:to|and|bis|und|a|et|y|e|tot|en) )"
_BETWEEN = rf"{_ABOUT}(?:(?:between|from|zwischen|entre|tra|fra|da|dai|tussen) )?"
# The lower end has no scale of its own, so it is no value without the upper.
_SHORT_RANGE = (
    rf"(?:{_SIGN}|{START})\d{{1,3}}(?:[.,]\d)?{_TO}{_SIGN}?\d{{1,3}}(?:[.,]\d|[., ]000)?{_SCALE}?(?:{_CURRENCY})?(?!\w)"
)
_NOT_MONEY = r"(?! (?:points|miles|calls|requests|punkte|meilen|puntos|millas|punti|punten|pontos|milhas))"
_LOWER_END = rf"(?!(?:19|20)\d\d\b)(?=\d[\d,. ]{{3}}|\d{{1,3}}k){_NUMBER}{_SCALE}?(?:{_CURRENCY})?"
_EARNS = f"{labels.PAY}|makes?|making"
_CODE_NAME = r"(?-i:[A-Z][\w-]{2,24}(?: [A-Z][\w-]{2,24}){0,2})"
_DEAL = (
    rf"\b(?:(?:acquisition of|merger with|acquire|merge with|sale to|takeover of) {_CODE_NAME}"
    r"|(?:layoffs? of|lay off) \d{1,6}%?)"
)
_SCALES = {"k": 1e3, "t": 1e3, "g": 1e3, "l": 1e5, "m": 1e6, "c": 1e7, "b": 1e9}


def _is_large(value: str) -> bool:
    parts = re.search(rf"(?i)(\d[\d,.]*?)(?:[.,]\d\d?)?(?![\d,.]*\d)({_SCALE})?", re.sub(r"[ '](?=\d)", "", value))
    if parts is None:
        return False
    scale = _SCALES[parts[2].strip()[0].lower()] if parts[2] else 1
    return max(int(re.sub(r"\D", "", parts[1])), 0.1) * scale >= 1000


def _ends_large(value: str) -> bool:
    return _is_large(re.split(_TO, value)[-1])


RECOGNIZERS = (
    Recognizer(
        "large amount",
        Rule(
            "FINANCIAL_AMOUNT",
            _MONEY,
            0.76,
            check=_is_large,
            needs=rf"[$£¥₠-₿]|{_CODES}|rs\.? ?\d|dollar|euro|pounds|bucks|rupees|fran[ck]|pesos|dolares|reais",
        ),
        Rule(
            "FINANCIAL_AMOUNT",
            _SUM,
            0.75,
            labels.AMOUNT,
            _ABOUT,
            then=r"(?! (?:times|users|customers|points|items|people))",
            unless=AFTER_REFERENCE,
            check=lambda value: _is_large(value) and not re.fullmatch(r"\d{8,}", value),
        ),
        needs=r"\d",
    ),
    Recognizer(
        "salary",
        Rule(
            "SALARY",
            _SUM,
            0.85,
            labels.PAY,
            _BETWEEN,
            _NOT_MONEY,
            "",
            _is_large,
        ),
        Rule("SALARY", _SHORT_RANGE, 0.86, _EARNS, _BETWEEN, _NOT_MONEY, check=_ends_large),
        Rule("SALARY", _SUM, 0.85, _EARNS, rf"{_BETWEEN}(?:{_SIGN})?{_LOWER_END}{_TO}", _NOT_MONEY, check=_is_large),
        Rule(
            "SALARY", _MONEY, 0.85, then=rf"(?= (?:de|di|aan) (?:{labels.PAY.others})\b)", needs=" (?:de|di|aan) [prs]"
        ),
        Rule("SALARY", rf"{START}{_NUMBER} ?lpa\b", needs="lpa"),
        Rule("SALARY", _SUM, 0.85, "makes?|making", _ABOUT, _NOT_MONEY, "", _is_large),
        Rule(
            "SALARY",
            _SUM,
            0.85,
            "cobro|cobra|touche|prendo|recebo",
            " ",
            "(?=.{0,8}(?:net|brut|lord|liquid))",
            "",
            _is_large,
        ),
        Rule("SALARY", _MONEY, 0.85, f"salary|wages?|hourly rate|earns?|{labels.PAY.others}", _ABOUT),
        Rule("SALARY", _MONEY, 0.85, "makes?|making|paid", _ABOUT, then=r"(?= ?(?:/|an |per )(?:hr|hour))"),
        Rule(
            "SALARY",
            _MONEY,
            0.85,
            then=r"(?= (?:(?:annual|yearly|monthly|base|in) ){0,2}(?:salary|income|wages?)\b)",
            needs="salary|income|wage",
        ),
        Rule(
            "SALARY",
            _MONEY,
            0.8,
            then=r"(?= ?(?:annually|yearly|(?:/|a |per )(?:year|yr|annum)|pa|p\.a)\b)",
            check=_is_large,
            needs=r"annually|yearly|(?:/|a |per )(?:year|yr|annum)|p\.?a\b",
        ),
        needs=r"\d",
    ),
    Recognizer(
        "financial metric",
        Rule("FINANCIAL_METRIC", _FIGURE, 0.86, labels.METRIC, _SAME_CLAUSE),
        Rule(
            "FINANCIAL_METRIC",
            _FIGURE,
            0.86,
            then=rf"(?= (?:in |of )?(?:annual |quarterly )?(?:{labels.METRIC})\b)",
            needs=rf" (?:{labels.METRIC})\b",
        ),
        Rule("FINANCIAL_METRIC", r"\d\d? months", 0.8, "runway", _ABOUT),
        needs=r"\d",
    ),
    Recognizer(
        "projection",
        Rule(
            "INTERNAL_PROJECTION",
            _FIGURE,
            0.88,
            labels.FORECAST,
            _SAME_CLAUSE,
            then=r"(?! (?:chance|of rain|humidity))",
        ),
        needs=r"\d",
    ),
    Recognizer(
        "confidential matter",
        Rule("CONFIDENTIAL_DATA", _CODE_NAME, 0.85, "code named?", rf"(?:{FIELD}| (?:is )?[\"']?)"),
        Rule(
            "CONFIDENTIAL_DATA",
            r"\b(?-i:Project (?!Manage|Lead|Plan|Name|Team|Status|Setting)[A-Z][a-z]{2,24})\b",
            0.8,
            check=lambda value: value.split()[1].lower() not in jobs(),
            needs="(?-i:Project )",
        ),
        Rule(
            "CONFIDENTIAL_DATA",
            r"\w(?:[^.!?\n\"]|\.\d){8,200}",
            0.75,
            labels.CONFIDENTIAL,
            r"(?:[\])]:?| ?:| -) {1,2}(?!(?:this|the information|the contents?) (?:e-?mail|message|in|of|contained))",
        ),
        Rule(
            "CONFIDENTIAL_DATA",
            _DEAL,
            0.85,
            r"confidential|unannounced|secret|planned|planning|plans?|pending|upcoming|talks",
            r" (?:to )?",
        ),
        Rule(
            "CONFIDENTIAL_DATA",
            _DEAL,
            0.85,
            then=r"(?=[^.\n]{0,30}\b(?:confidential|secret|nda|not (?:yet )?public)\b)",
            needs=r"confidential|secret|nda\b|public",
        ),
    ),
)

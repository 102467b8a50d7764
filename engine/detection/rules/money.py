"""Pay, large sums, and a company's own figures and plans."""

import re

from engine.detection.lexicon import jobs
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, FIELD, START, Rule

_CODES = "usd|eur|gbp|cad|aud|chf|inr|jpy|cny|sar|aed|nzd|sek|zar|mxn|brl"
_SIGN = rf"(?:[$£¥₠-₿] ?|\b(?:{_CODES}|rs\.?) ?)"
_NUMBER = r"(?:\d{1,3}(?:[,.]\d{3}){1,4}|\d{1,2}(?:,\d\d){1,3},\d{3}|\d{1,12})(?:[.,]\d\d?)?(?!\d)"
_SCALE = r"(?:(?:k|mm?|bn?)\b| ?(?:thousand|million|billion|grand|lakhs?|crores?)\b)"
_CURRENCY = rf" ?(?:[€£$](?!\d)|(?:{_CODES}|dollars?|euros?|pounds|bucks|rupees)\b)"
_MONEY = rf"(?:{_SIGN}{_NUMBER}{_SCALE}?|{START}(?<!\d,){_NUMBER}{_SCALE}?{_CURRENCY})"
_SUM = rf"(?:{_MONEY}|{START}(?<!\d,)(?!401k|(?:19|20)\d\d\b){_NUMBER}{_SCALE}?(?![\w%/-]))"
_FIGURE = rf"(?:{_MONEY}|{START}-?{_NUMBER}(?: ?%| percent\b|x\b|{_SCALE}))"
_SAME_CLAUSE = r"(?:[^\d.;!?\n$€£]|\b(?:q[1-4]|h[12]|fy ?\d{2,4}|20\d\d)\b){0,40}?"
_ABOUT = (
    r"(?:[\s:=\"'~(]{1,4}(?:is|was|of|at|to|about|around|only|just|now|roughly|over|under|currently|expectations?"
    r"|range|offer|me|him|her|a|be)\b){0,4}[\s:=\"'~(]{1,4}"
)

_PAY = r"salary|salaries|wages?|income|compensation|comp|base pay|take home|paycheck|earn(?:s|ed|ing)?|ctc|pension"
_METRIC = (
    r"revenues?|arr|mrr|nrr|gmv|arpu|ebitda|ebit"
    r"|(?:gross|net|operating|profit) (?:margin|profit|loss|income)|margins?|profits?"
    r"|burn(?: rate)?|churn|turnover|valuation|eps|cash flow|cac|ltv|(?:net|quarterly|annual|q[1-4]) sales|earnings"
)
_FORECAST = r"forecast(?:s|ed|ing)?|project(?:ed|ing|ions?)|we (?:project|expect|anticipate)|guidance|outlook is"
_TARGET = r"(?:q[1-4]|h[12]|fy \d{2,4}|revenue|sales|next year's) (?:target|budget|plan)"
_CODE_NAME = r"(?-i:[A-Z][\w-]{2,24}(?: [A-Z][\w-]{2,24}){0,2})"
_DEAL = (
    rf"\b(?:(?:acquisition of|merger with|acquire|merge with|sale to|takeover of) {_CODE_NAME}"
    r"|(?:layoffs? of|lay off) \d{1,6}%?)"
)
_SCALES = {"k": 1e3, "t": 1e3, "g": 1e3, "l": 1e5, "m": 1e6, "c": 1e7, "b": 1e9}


def _is_large(value: str) -> bool:
    parts = re.search(rf"(?i)(\d[\d,.]*?)(?:[.,]\d\d?)?(?![\d,.]*\d)({_SCALE})?", value)
    if parts is None:
        return False
    scale = _SCALES[parts[2].strip()[0].lower()] if parts[2] else 1
    return max(int(re.sub(r"\D", "", parts[1])), 0.1) * scale >= 1000


RECOGNIZERS = (
    Recognizer(
        "large amount",
        Rule(
            "FINANCIAL_AMOUNT",
            _MONEY,
            0.76,
            check=_is_large,
            needs=rf"[$£¥₠-₿]|{_CODES}|rs\.? ?\d|dollar|euro|pounds|bucks|rupees",
        ),
        Rule(
            "FINANCIAL_AMOUNT",
            _SUM,
            0.75,
            r"balance|amount|owes?|owed|debt|loan|mortgage|transferred|wired|deposited|withdrew|charged|refund of",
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
            rf"{_PAY}|makes?|making",
            _ABOUT,
            r"(?! (?:points|miles|calls|requests))",
            "",
            _is_large,
        ),
        Rule("SALARY", _MONEY, 0.85, r"salary|wages?|hourly rate|earns?", _ABOUT),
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
        Rule("FINANCIAL_METRIC", _FIGURE, 0.86, _METRIC, _SAME_CLAUSE),
        Rule(
            "FINANCIAL_METRIC",
            _FIGURE,
            0.86,
            then=rf"(?= (?:in |of )?(?:annual |quarterly )?(?:{_METRIC})\b)",
            needs=rf" (?:{_METRIC})\b",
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
            f"{_FORECAST}|{_TARGET}",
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
            r"confidential|internal(?: use)? only|under nda|trade secret|embargoed|not yet public"
            r"|do not (?:share|distribute)",
            r"(?:[\])]:?|:| -) {1,2}(?!(?:this|the information|the contents?) (?:e-?mail|message|in|of|contained))",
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

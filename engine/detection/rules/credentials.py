"""Passwords, keys and tokens."""

import re

from engine.detection.lexicon import is_ordinary_word, parts_of_speech
from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, END, FIELD, START, UNIT, Rule, jointed
from engine.detection.rules.states import is_state, looks_inflected
from engine.detection.rules.words import AND, IS, WHOSE

# Issuers mark their keys, so these need no label.
KEY_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_"),
    *("github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "hf_", "npm_"),
    *("pypi-", "shpat_", "SG.", "eyJ", "hooks.slack.com/services/"),
)
KEY_BLOCK = r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY"

_IS = r"(?: (?:for|on|to|of|he|she|they|i)(?: [\w@.'-]{1,40}){1,3}?)?(?:'s| (?:is|was|(?:\w{2,8} )?(?:to|as)))(?: now)?"
_SAYS = rf"(?:{FIELD}(?:« ?|„)?|(?:{_IS}| (?:{IS}))[:\s]{{1,3}}[\"'`*]{{0,2}}|:?\s{{1,3}}(?:- )?[\"'`]?)"
# "La contraseña que me dieron es", "Passwort auf", but not past the end of the clause.
_ASIDE = rf",?(?: (?!(?:{AND})\b)[\w@'-]{{1,40}}(?:\.\w{{2,9}})?,?){{0,6}}?"
_OPENS = r" ?:? {1,2}(?:[\"'`„]|« ?)?"
_IS_AFTER_ASIDE = rf"{_ASIDE} (?:{IS}|auf|naar|ta|esta|ficou)(?: (?:jetzt|nun|maintenant|ahora|ora|nu|agora))?{_OPENS}"
_CHANGED = r"chang(?:e|er)|modifie|remplace|cambi(?:e|o|ado|ato|ar)|modificato|troquei|trocou|mudei|mudou|alterei"
_INTO = rf" (?:en|par|pour|a|por|in|con|para|pra){_OPENS}"
_QUALIFIED = (
    r" (?:(?:nuev|nuov|nov|provisori|provvisori|temporane)a|actual|atual|attuale|actuel|provisoire|temporal"
    r"|(?:gewijzigd|veranderd|geae?ndert) in|habe? ich|heb ik)"
)
_STRONG = "".join(rf"(?=[^\s=]{{0,40}}(?-i:{kind}))" for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$%&*+_]"))
# Without its accent "è" is "and", as it is after a verb's object: "troquei a senha e continua".
_AND_NOT_IS = r"\w(?<!que)(?<!che)(?<!ma)(?<!mas)(?<!\be) l?a (?:mia |minha )?(?:senha|password|palavra.passe) e "
_IS_IN_ANY = rf" (?:{IS}) ?:? "
# A table's bar, an arrow, or the end of an XML tag.
_POINTS = r"""["'*`]{0,2} {0,30}(?:\||[-=]{0,2}>|→) {0,30}["'`*]{0,2}"""
_AFTER_USER = rf"(?:{FIELD}| (?:(?:is|are):? )?)[\w@.+-]{{2,64}} / "
# A quotation mark closes it, unless a letter or digit follows.
_TOKEN = (
    r"""(?<![^\s:="'`*|>→«„])[^\s"'`\[<*{|>«„](?:[^\s"`]|["`](?=\w)){1,4096}?"""
    r"""(?=[.,;:)'*}|\\»]{0,3}(?:\s|["`](?!\w)|\Z)|&\w{1,30}=|</)"""
)


def looks_secret(value: str) -> bool:
    """Whether it has a mix of characters that no word, link, count or mask has."""
    if re.fullmatch(
        r"(?i)https?://.*|\d{1,3}(?:\+|-\d{1,3}|-[a-z]+|x)?|[x\W]+|2fa|\d\d:\d\d.*|\d{4}-\d\d-\d\d(?:T.*)?", value
    ):
        return False
    return bool(re.search(r"\d|[!@#$%^&*+=~_].|[a-z][A-Z].*[A-Z]", value)) and len(value) >= 4


def is_noun_or_unknown(value: str) -> bool:
    """Whether a last word is the value, as in "is sunshine", and not its state, as in "is wrong"."""
    word = value.lower()
    if not word.isalpha() or is_state(word) or word.endswith(("ed", "ing")):
        return False
    parts = parts_of_speech().get(word, "")
    return len(word) > 4 and (not is_ordinary_word(word) or ("noun" in parts and "ad" not in parts))


def _is_mixed(value: str) -> bool:
    """Whether it is surely a password, though it stands some way from the word."""
    is_something_else = re.fullmatch(r"(?i)[^@]+@[\w-]+\.[\w.]+|\d+[a-z]{1,7}|[a-z]+\d\d?|\w+(?:[./]\w+)+", value)
    return len(value) >= 6 and looks_secret(value) and bool(re.search("[A-Za-z]", value)) and not is_something_else


def _is_chosen(value: str) -> bool:
    """Whether it is what a password was changed to, and not the program that it was changed in."""
    return _is_mixed(value) and not value.endswith("365")


def _is_key(value: str) -> bool:
    return len(value) >= 8 and looks_secret(value)


def _is_not_heading(value: str) -> bool:
    """In a table's header the next cell is another heading, such as last_login."""
    return not re.fullmatch(r"(?i)[a-z]+(?:_[a-z]+)+", value)


_OPEN_SECRET = r"""[^\s"'`]{1,200}[\s"'`]?[a-z]{0,3}|(?<=["'`])[^"'`\n]{1,100}|(?<=:\s)[a-z ]{1,310}"""
_PASSWORDS = Recognizer(
    "password",
    Rule("CREDENTIAL", _TOKEN, 0.9, labels.PASSWORD, _SAYS, check=looks_secret),
    Rule("CREDENTIAL", _TOKEN, 0.9, "pass", FIELD, check=looks_secret),
    Rule(
        "CREDENTIAL",
        _TOKEN,
        0.9,
        labels.PASSWORD,
        _POINTS,
        check=lambda text: looks_secret(text) and _is_not_heading(text),
    ),
    Rule("CREDENTIAL", rf"(?<= / ){_TOKEN}", 0.85, "login|creds|credentials", _AFTER_USER, check=looks_secret),
    Rule("CREDENTIAL", _TOKEN, 0.85, labels.PASSWORD, _IS_AFTER_ASIDE, unless=AFTER_REFERENCE, check=_is_mixed),
    Rule("CREDENTIAL", _TOKEN, 0.85, labels.PASSWORD, rf"{_QUALIFIED}{_OPENS}", check=_is_mixed),
    Rule(
        "CREDENTIAL",
        _TOKEN,
        0.85,
        rf"(?:{_CHANGED})(?:\s\w{{1,5}}){{0,2}}\s(?:{labels.PASSWORD})",
        _INTO,
        check=_is_chosen,
    ),
    Rule(
        "CREDENTIAL", _STRONG + _TOKEN, 0.85, labels.PASSWORD, _ASIDE + _OPENS, unless=AFTER_REFERENCE, check=_is_mixed
    ),
    Rule(
        "CREDENTIAL",
        r"\b[a-z]{5,64}",
        0.8,
        labels.PASSWORD,
        rf"(?:{FIELD}|{_IS_IN_ANY})",
        then=rf"(?=[.,;!]|\r?\n|\Z| (?:{AND})\b)",
        unless=_AND_NOT_IS,
        check=lambda value: is_noun_or_unknown(value) and not looks_inflected(value),
    ),
    Rule(
        "CREDENTIAL",
        r"\b[a-z]{5,64}",
        0.8,
        labels.PASSWORD.english,
        rf"(?:{FIELD}|(?:{_IS})(?<! to)[: ]{{1,2}})",
        then=r"(?=[.,;!]?(?:\r?\n|\Z)|[.,;!&]| (?:and|but|so)\b)",
        check=is_noun_or_unknown,
    ),
    # A capital in the middle of a sentence marks a word as quoted: "the password is Fluffy".
    Rule(
        "CREDENTIAL",
        r"\b(?-i:[A-Z][a-z]{2,30}(?:[A-Z][a-z]{1,30}){0,4})\b",
        0.8,
        labels.PASSWORD,
        rf"(?:{FIELD}|{_IS}[: ]{{1,2}}|{_IS_IN_ANY})",
        then=r"(?![:='-])",
        unless=r"(?<!set)(?<!changed)(?<!updated) to |\b(?-i:Is|Was) ",
        check=lambda value: not is_state(value) and not value.endswith(("ed", "ing")),
    ),
    Rule(
        "CREDENTIAL",
        r"""(?<=["'`])[^"'`\n\[<*][^"'`\n]{2,99}""",
        0.85,
        labels.PASSWORD,
        rf"(?:{FIELD}|(?:{_IS}| (?:{IS})):? [\"'`])",
        then="[\"'`]",
    ),
    Rule(
        "CREDENTIAL",
        r"\b[a-z]{2,12}(?: [a-z]{2,12}){2,23}",
        0.85,
        "pass phrase|(?:seed|recovery) (?:phrase|words)|phrase (?:secrete|de recuperation)|herstelzin"
        "|frase (?:semilla|de recuperac(?:ion|ao)|di recupero)|wiederherstellungsphrase",
        rf"(?:| (?:{IS})) ?:\s{{1,3}}",
    ),
    opens=_OPEN_SECRET,
)

# Not among the rules for a streamed reply, which would have to hold back every word for them.
LABELLED_AFTERWARDS = Recognizer(
    "password named afterwards",
    Rule(
        "CREDENTIAL",
        r"""(?<![^\s"'`])[^\s"'`\[]{4,64}""",
        then=rf"""(?=["'`]? (?:{IS}|as) (?:(?:{WHOSE}|a) ){{1,2}}(?:new |old |temp )?{jointed(labels.PASSWORD)}\b)""",
        check=looks_secret,
        needs=" (?:pass|kennw|mot de|contras|wachtw|senha|palavra)",
    ),
    Rule(
        "CREDENTIAL",
        r"""(?<![^\s"'`])[^\s"'`\[]{6,64}""",
        then=rf"""(?=["'`]? (?:als|comme|com[eo]|de) (?:n\w{{3,6}} )?{jointed(labels.PASSWORD)}\b)""",
        check=_is_chosen,
        needs=" (?:pass|kennw|mot de|contras|wachtw|senha|palavra)",
    ),
    Rule(
        "CREDENTIAL",
        _TOKEN,
        0.85,
        labels.PASSWORD,
        rf"(?: \w{{2,9}})? (?:in|zu){_OPENS}",
        then="(?=.? (?:geae?ndert|gewijzigd|veranderd))",
        check=_is_chosen,
    ),
)

RECOGNIZERS = (
    _PASSWORDS,
    Recognizer(
        "labelled key",
        Rule("CREDENTIAL", _TOKEN, 0.9, labels.KEY, _SAYS, check=_is_key),
        Rule(
            "CREDENTIAL", _TOKEN, 0.9, labels.KEY, _POINTS, check=lambda text: _is_key(text) and _is_not_heading(text)
        ),
        opens=_OPEN_SECRET,
    ),
    Recognizer(
        "one-time code",
        Rule("CREDENTIAL", rf"{START}\d{{3,5}}[ -]?\d{{1,5}}{END}{UNIT}", 0.85, labels.ONE_TIME_CODE),
    ),
    Recognizer(
        "key with a known prefix",
        Rule(
            "CREDENTIAL",
            rf"(?<![\w-])(?-i:{'|'.join(map(re.escape, KEY_PREFIXES))})[\w.+/=-]{{14,4096}}[\w=]",
            0.95,
            check=lambda value: bool(re.search(r"\d|[A-Z]", value[4:])),
            needs="|".join(map(re.escape, KEY_PREFIXES)),
        ),
    ),
    Recognizer(
        "password in a URL or command",
        Rule(
            "CREDENTIAL", r"[^\s/@]{1,200}", 0.95, then=r"(?=@[\w\[])", label=r"[a-z]{2,20}://[^\s/:@]{0,64}", gap=":"
        ),
        Rule("CREDENTIAL", r"[^\s/@\"']{4,200}", 0.9, r"curl[^\n]{0,12}\s(?:-u|--user)", r" [\w.@-]{1,64}:"),
    ),
    Recognizer(
        "private key",
        Rule(
            "CREDENTIAL",
            rf"(?-i:{KEY_BLOCK})(?:(?!-----(?:END|BEGIN))[\s\S]){{0,13000}}(?:-----END[A-Z ]{{0,40}}-{{0,5}})?",
            1,
            needs="-----BEGIN",
        ),
    ),
)

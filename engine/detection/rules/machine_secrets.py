"""Secrets in logs, requests, links and command lines."""

import re
from itertools import pairwise

from engine.detection.lexicon import is_ordinary_word
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import FIELD, Rule
from engine.detection.rules.stretch import Stretch, each
from engine.detection.rules.words import IS, Words

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_TOKEN = r"(?<![\w.~+/%-])[\w~+/%-][\w.~+/%:|!-]{6,4000}+(?<![.:|!])={0,2}"
_OPEN_TOKEN = r"[^\s\"']{1,400}"
_SECRET_NAME = (
    r"(?:php|j|asp)?sess(?:ion)?(?: (?:id|key))?|sid|auth(?: (?:key|code|ticket))?|authentication|jwt|[cx]srf"
    r"|api key|subscription key|(?:app|client|master|functions) key|signature|sig|hmac|remember me"
)
_SCHEME = r"basic|bearer|token|negotiate|ntlm|api-?key|key|ssws|splunk|bot|jwt|oauth"
_SIGNS_IN = Words(
    en="reset|verify|verification|confirm(?:ation)?|activat(?:e|ion)|magic|invit(?:e|es|ation|ations)|recover(?:y)?"
    "|unlock|unsubscribe|log in|sign in|o?auth|sso|callback|password|token|one time",
    de="zurücksetzen|passwort|bestätig(?:en|ung)|aktivier(?:en|ung)|einladung",
    fr="réinitialis(?:er|ation)|mot de passe|confirmer|activer|connexion",
    es="restablecer|recuperar|contraseña|verificar|confirmar|activar",
    it="reimposta|recupero|verifica|conferma|attiva",
    nl="herstel(?:len)?|wachtwoord|bevestig(?:en)?|activeren",
    pt="redefinir|senha|ativar|convite",
)
_LINK = r"[^\s\"'<>]{1,2000}"
_IN_LINK = each(
    r"(?:([\w.-]{1,40}+)=)?((?>(?:[\w~+-]|\.(?=\w))+)={0,2})",
    lambda part: (
        not re.search(r"(?i)^utm_|(?:request|trace|order|client|tenant|correlation)_?id$", part[1] or "")
        and len(part[2]) >= (8 if part[1] else 12)
        and (_looks_random(part[2]) or re.fullmatch(r"(?i)code|key|token|otp", part[1] or ""))
    ),
)
# In quotes or not, but no variable, placeholder or further option.
_ARGUMENT = r"""(?:"([^"$\n][^"\n]{0,200})"|'([^'\n]{1,200})'|([^\s"'`$<\[*{-][^\s`]{0,200}))"""
# Up to the end of the command, so that the next one on the line is read by itself.
_OPTIONS = r"""-(?>(?:"[^"\n]{0,200}(?:"|\Z)|'[^'\n]{0,200}(?:'|\Z)|(?!, | ?(?:; |&& |\| ))[^\n]|(?<=\\)\n){1,2000})"""
# Each program with what stands before its password.
_PROGRAMS = {
    # After "-p " comes the database's name, unless it was meant as the password.
    r"mysql[a-z]{0,8}|mariadb(?:-dump)?|7za?|(?:un)?rar": r"-p(?: (?=\S{0,40}[\d!@#]))?",
    "htpasswd": r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,200} \S{1,64} ",
    r"sshpass|mongo[a-z]{0,8}|(?:docker|podman|az|oc|cf|registry) login|cqlsh": "-p ?",
    r"sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool": "-P ?",
    "redis-cli": "-a ",
    r"ldap[a-z]{3,6}": "-w ?",
    "curl": r"""(?:-[uU] ?|--(?:proxy-)?user[ =])["']?[\w.@\\-]{0,64}:""",
    "smbclient": r"-U ?[\w.@\\/-]{1,64}%",
    "openssl": r"(?:-pass(?:in|out|word)? pass:|-k )",
    "keytool": "-(?:store|key)pass ",
}


def _looks_random(value: str) -> bool:
    """Whether a program made it up. A slug, a date, a version or a file's name changes its kind of character seldom."""
    if re.search(_UUID, value, re.IGNORECASE):
        return True
    runs = (re.sub(r"[A-Z][a-z]{2,}", "a", run) for run in re.findall(r"[A-Za-z\d]{6,}", value))
    kinds = ([(character.isdigit(), character.isupper()) for character in run] for run in runs)
    return any(sum(left != right for left, right in pairwise(run)) >= 3 for run in kinds)


def _is_token(value: str) -> bool:
    is_mixed = len(value) >= 12 and bool(re.search(r"[A-Za-z]\d|\d[A-Za-z]{2}", value))
    return not re.match(r"https?:|/|\d{4}-\d\d-\d\d", value) and (is_mixed or _looks_random(value))


def _is_secret_cookie(cookie: re.Match[str]) -> bool:
    name, value = cookie[1].lower(), cookie[2]
    if name in {"expires", "path", "domain", "max-age", "samesite", "name"} or value.startswith("["):
        return False
    is_named = re.search(r"sess|sid\b|auth|token|jwt|login|remember|[cx]srf", name) and len(value) >= 6
    return bool(is_named and value != "deleted") or _is_token(value) or (value.isalpha() and len(value) >= 20)


def _password_of(program: str, option: str) -> Rule:
    return Stretch(
        "CREDENTIAL",
        _OPTIONS,
        0.9,
        program,
        r"(?:\.exe)?(?: [^\s-]\S{0,200}){0,3} ",
        opens=rf"(?:-|{_OPTIONS})(?: ?[,;&|]{{1,2}})?",
        # The first only, since the program may run another that has its own -p.
        parts=lambda options: [*each(rf"(?<!\S){option}{_ARGUMENT}")(options)][:1],
    )


RECOGNIZERS = (
    Recognizer(
        "cookie",
        Stretch(
            "CREDENTIAL",
            r"[\w.$-]{1,100}=[^\n]{1,8000}",
            0.9,
            r"cookies?|curl",
            rf"""(?:(?<!curl)(?:{FIELD}| (?:(?:{IS}) )?["'`]?)|(?<=curl)[^\n]{{0,120}}?\s-b ["']?)""",
            opens=r"[\w.$-]{1,100}(?:=[^\n]{0,8000})?",
            parts=each(
                r"""(?i)(?:^|; ?|cookie[:=] ?)([\w.$-]{1,100})=\\?"?([^\s;,"'`\\]*[^\s;,"'`\\.])""", _is_secret_cookie
            ),
        ),
        # As a HAR file and a client's cookie jar list them.
        Stretch(
            "CREDENTIAL",
            r"[\[{][^\]]{1,8000}",
            0.9,
            "cookies",
            FIELD,
            opens=r"[\[{][^\]]{0,8000}",
            parts=lambda jar: each(
                r"""([\w.$-]{1,100})\\?["']: ?\\?["']([^\s"'\\]+)(?=\\?["'](?!:))""", _is_secret_cookie
            )(jar if jar[0] == "[" else jar.partition("}")[0]),
        ),
    ),
    Recognizer(
        "secret in a header or parameter",
        Rule("CREDENTIAL", _TOKEN, 0.9, _SECRET_NAME, FIELD, check=_is_token),
        Rule(
            "CREDENTIAL",
            _TOKEN,
            0.9,
            r"x-[a-z-]{0,24}(?:auth|key|token|secret)[a-z-]{0,12}",
            rf"""(?:{FIELD}|["'], ?["'])""",
            check=_is_token,
        ),
        Rule(
            "CREDENTIAL",
            r"[a-z]{12,200}\b",
            0.9,
            "token|secret|api key",
            "=",
            check=lambda value: not is_ordinary_word(value),
        ),
        Rule("CREDENTIAL", _TOKEN, 0.9, "key", "=", unless=r"(?<![?&])key=", check=_is_token),
        Rule("CREDENTIAL", _TOKEN, 0.9, "authori[sz]ation", FIELD, check=_is_token),
        Rule(
            "CREDENTIAL",
            _TOKEN,
            0.9,
            "authori[sz]ation",
            rf"{FIELD}(?:{_SCHEME}) ",
            check=lambda value: not re.fullmatch(r"[A-Z_]+|[a-z]{1,14}", value),
        ),
        Rule("CREDENTIAL", _TOKEN, 0.9, "digest", r" [^\n]{0,120}?response=\\?\"?", check=_is_token),
        opens=_OPEN_TOKEN,
    ),
    Recognizer(
        "link that signs in",
        Stretch("CREDENTIAL", _LINK, 0.9, _SIGNS_IN, r"[\w.-]{0,24}[/?#&]", parts=_IN_LINK),
        Stretch(
            "CREDENTIAL",
            _LINK,
            0.9,
            _SIGNS_IN,
            r"(?:[ -]?(?:link|url)|(?<=reset)| (?:your|my|his|her|their) (?:account|e-?mail))[^\n./]{0,40}?\s?https?://[\w.:-]{1,80}/",
            parts=_IN_LINK,
        ),
        opens=_LINK,
        needs="[/?]",
    ),
    Recognizer(
        "password on a command line",
        *(_password_of(program, option) for program, option in _PROGRAMS.items()),
        Stretch(
            "CREDENTIAL",
            _ARGUMENT,
            0.9,
            r"--(?:[a-z]{2,8}-)?(?:pass(?:word|wd|phrase)?|secret|token)|convertto-securestring(?: -string)?",
            r"(?:=| (?!(?:option|flag|argument|switch|is|and|or|to|in|on|with)\b))",
            parts=each(f"^{_ARGUMENT}"),
        ),
        Stretch(
            "CREDENTIAL",
            _ARGUMENT,
            0.9,
            r"(?-i:PGPASSWORD|SSHPASS|MYSQL_PWD|PASS|PASSWD|PASSWORD|SECRET)",
            "=",
            parts=each(f"^{_ARGUMENT}"),
        ),
        Rule("CREDENTIAL", r"[^\s/*\[]\S{2,100}", 0.9, "net use", r" [^\n]{1,100}?/user:\S{1,64} "),
        Rule("CREDENTIAL", r"[^\s@/]{3,100}", 0.9, "sqlplus|expdp|impdp", r"(?: -\w)? \w{1,30}/"),
        opens=r"""\S{1,200}|["'][^"'\n]{0,200}""",
    ),
)

# Not among the rules for a streamed reply, which would have to hold back every value for them.
NAMED_AFTERWARDS = Recognizer(
    "secret named afterwards",
    Rule(
        "CREDENTIAL",
        _TOKEN,
        0.9,
        after=r'"value": ?"',
        gap="",
        then=r'",\s{0,40}"(?:name|key)": ?"[\w.-]{0,40}?(?:auth|token|secret|api-?key|sess|sid\b|password)',
        check=_is_token,
        needs='"value"',
    ),
)

"""The user's name in the path of a home folder."""

import re

from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import Rule

_NOBODY = re.compile(
    r"(?i)public|shared|default(?: user)?|all users|guest|admin(?:istrator)?|root|user(?:name)?|you|me|your.?\w*|name"
    r"|ubuntu|ec2-user|runner|node|app|git|jenkins|vagrant|deploy|www(?:-data)?|site|linuxbrew|pi|\d+|.*\.(?:html?|php)"
)
_FOLDERS = r"users|benutzer|utilisateurs|usuarios|utenti|gebruikers|documents and settings|homes?\$?|profiles\$"
_NAME = r"[^\W_](?:[\w.'-]{0,38}\w)?"


def _is_somebody(name: str) -> bool:
    return len(name) > 1 and not _NOBODY.fullmatch(name)


RECOGNIZER = Recognizer(
    "user name in a path",
    Rule(
        "USERNAME",
        rf"{_NAME}(?: {_NAME}){{1,2}}(?=\\)|{_NAME}",
        0.8,
        after=rf"\\(?:{_FOLDERS})\\{{1,4}}",
        gap="",
        check=_is_somebody,
        needs=r"\\",
    ),
    # Not the /home/ of a web address.
    Rule(
        "USERNAME",
        rf"{_NAME}(?: {_NAME}){{1,2}}(?=/)|{_NAME}",
        0.8,
        after=r"(?:(?-i:/Users)|(?:(?<![\w.-])|/var|/usr|/export|/mnt|/nfs)/home|\bc:?/users)/",
        gap="",
        check=_is_somebody,
        needs="/users/|/home/",
    ),
    Rule("USERNAME", r"(?<=[\s/]~)[a-z][\w.-]{1,30}(?=/)", 0.8, check=_is_somebody, needs="~"),
)

"""What logs and command lines are full of, and identifies nobody: versions, times, sizes and programs' names."""

import re

from engine.values.entities import Entity
from engine.values.progress import Stage, steps

_QUAD = r"\d{1,3}(?:\.\d{1,5}){3}"
_FIELD = r"""[\s"':=(]{1,5}"""
_SOFTWARE = (
    r"(?:version|ver|build|firmware|fw|release|revision|driver|kernel|bios|sdk|runtime|assembly|patch|hotfix|plugin"
    r"|chrome|chromium|edge|firefox|safari|outlook|windows|java|\.net|treiber|pilote|versione|versie|versao)s?"
)
_TIME = (
    r"epoch|unix(?: ?time)?|time(?:stamp)?|ts|[mca]time|iat|exp|nbf|expires|expiry|since|until|created|updated|modified"
)
_SIZE = r"size|length|bytes|offset|limit|max|count|total|memory|heap|rss|pid|inode|seq|duration|elapsed|uptime"
_UNITS = r"bytes?|octets?|bits?|[kmgt]i?b|[mnu]s|(?:milli|micro|nano)?seconds|rows|records|packets"
_EPOCH = r"1[0-9]\d{8}(?:\d{3}){0,3}(?:\.\d{1,9})?(?!\d)"
_MACHINE = re.compile(
    "|".join(
        (
            rf"(?:{_SOFTWARE})(?: (?:is|was|to|from|update))?{_FIELD}v?({_QUAD}(?: (?:to|->) v?{_QUAD})?)",
            rf"\b(?:upgrad|downgrad|updat|install)(?:ed|e|ing)? (?:from |to )?v?({_QUAD}(?: (?:to|->) v?{_QUAD})?)",
            rf"(?:[a-z]==|[a-z]-(?={_QUAD}\.(?:jar|zip|exe|msi|tar|tgz|nupkg|dmg)\b))({_QUAD})",
            rf"\b({_QUAD})-(?:alpha|beta|rc|snapshot)",
            rf"(?:(?<![a-z])(?:{_TIME})|[a-z](?:_at|_time|(?-i:At|Time)))(?: is| was| of)?{_FIELD}({_EPOCH})",
            rf"(?:^|\[)({_EPOCH})(?=\]| +(?-i:\[?[A-Z]{{4,5}}\b))",
            rf"(?:(?<![a-z])(?:{_SIZE})|(?-i:Size|Length|Bytes))(?: is| was| of)?{_FIELD}(\d{{6,20}})\b",
            rf"\b(\d{{6,20}}|\d{{1,3}}(?:[ ,.]\d{{3}}){{2,5}}) ?(?:{_UNITS})\b",
            r"\b(214748364[78]|429496729[56])\b",
            # A program's name, and the options straight after it.
            r"(?:^|[$`] ?|sudo )((?-i:[a-z][a-z\d_-]{2,20}"
            r"(?: --[a-z-]{2,30}| -[a-zA-Z](?= )|(?: -[a-zA-Z]\S{0,40}){2,6})))",
        )
    ),
    re.IGNORECASE | re.MULTILINE,
)
_LOOKALIKES = {"IP_ADDRESS", "PHONE_NUMBER", "LOCATION", "PERSON", "ORGANIZATION", "AGE", "CUSTOMER_ID"}
_REACH = 64


def without_machine_text(text: str, findings: list[Entity]) -> list[Entity]:
    return [
        found
        for found in steps(findings, Stage.CONTEXT)
        if found.entity_type not in _LOOKALIKES or not _is_machine_text(text, found)
    ]


def _is_machine_text(text: str, found: Entity) -> bool:
    # A guess may take in the number's label, as in "epoch 1766764800".
    first = next((at for at in range(found.start, found.end) if text[at].isdigit()), None)
    if " -" in text[found.start : found.end + 2]:
        first = found.start
    if first is None:
        return False
    value = text[found.start : found.end]
    # One number in a million is a whole count of megabytes by chance.
    if 9 <= len(value) <= 20 and value.isdecimal() and int(value) % 2**20 == 0:
        return True
    matches = _MACHINE.finditer(text, max(0, found.start - _REACH), found.end + _REACH)
    spans = (match.span(match.lastindex or 0) for match in matches)
    return any(start <= first and found.end <= end for start, end in spans)

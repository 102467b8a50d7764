"""The parts of a postal address that have a shape."""

import re

from engine.detection import lexicon

POSTCODE = r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{5}-\d{3,4}|\d{3} \d{2,3}|\d{2}-\d{3}|\d{4,6}"
_SHORT_OR_FOREIGN = re.compile(
    r"st|rd|ave?|ln|dr|ct|pl|blvd|pkwy|hwy|[ns][ew]|rue|calle|avenida|rua|via|viale|piazza|chemin|nagar"
    r"|\w*(?:strasse|straße|straat|gasse|gatan|weg|platz)"
)


def is_street_word(word: str) -> bool:
    word = word.lower()
    return word in lexicon.street_endings() or bool(_SHORT_OR_FOREIGN.fullmatch(word))

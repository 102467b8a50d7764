"""Words in each language that CAMP reads. All are always live, since one message may mix languages."""

import re
import unicodedata
from typing import Self

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
# A keyboard without these letters spells them out.
_SPELT_OUT = str.maketrans({"ä": "(?:ae?)", "ö": "(?:oe?)", "ü": "(?:ue?)", "ß": "(?:ß|ss)"})


class Words(str):
    """An expression that matches any of the languages' alternatives, which may be written with their accents."""

    __slots__ = ("by_language",)
    by_language: dict[str, str]

    def __new__(cls, *, en: str, de: str, fr: str, es: str, it: str, nl: str, pt: str) -> Self:
        by_language = dict(zip(LANGUAGES, map(unaccented, (en, de, fr, es, it, nl, pt)), strict=True))
        words = super().__new__(cls, "|".join(dict.fromkeys(by_language.values())))
        words.by_language = by_language
        return words


def unaccented(expression: str) -> str:
    """The expression for the text as rules read it, which has no accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", expression.translate(_SPELT_OUT)))

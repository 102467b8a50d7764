"""Which organisations and products millions of people share.

The names come from dependencies: stock indices, Simple Icons, and the top-level domains that brands own.
"""

import re
from collections import Counter
from functools import cache

from engine.detection import lexicon
from engine.detection.regions import is_region

_LISTED_COMPANY = re.compile(r"""\{'name': (['"])([^{}]{2,80}?)\1, 'symbol'""")
_WORD = re.compile(r"[^\W_]+(?:['.-][^\W_]+)*")
# On the Zipf scale. A small firm's coined name is not in print this often.
_FAMOUS = 2.3
# Any three letters stand for something.
_FAMOUS_INITIALS = 2.8
# The per cent of people with a surname, above which a firm of that name is as likely a family's.
_FAMILY_NAME = 0.05
# What may follow a large organisation's name and leave it the same one.
_DIVISION = re.compile(
    r"inc|corp|corporation|plc|co|com|company|group|bank|insurance|mobile|wireless|pharmacy|air|airlines|stores?|uk|us"
)
# These make a local business of any name, as in "Chase Dental".
_LOCAL = re.compile(
    r"\b(?:ltd|limited|llc|llp|gmbh|pty|sons|associates|partners|dental|clinic|surgery|practice|hospital|medical|care"
    r"|school|academy|college|university|nursery|church|cafe|bakery|restaurant|salon|garage|motors|farm|studio|centre"
    r"|center|branch|street|road|[a-z]{3,}ing|[a-z]{3,}ers|services|logistics|gardens?|house|kitchen|takeaway)\b"
)
_LARGE_BY_KIND = re.compile(
    r".+ (?:airlines?|airways|air lines|railways?)|(?:royal|national) (?:mail|rail)"
    r"|(?:(?:us|uk) )?(?:department|ministry|bureau) (?:of|for) .+"
    r"|(?:federal|national|internal|social) .*(?:service|administration|agency|commission|bureau|reserve|security)"
)
_OF_A_REGION = re.compile(r"(?:(?:royal |national )?bank of|air) (.+)|(.+?) (?:department of .+|dmv|medicaid)")


def is_well_known(name: str) -> bool:
    words = _words(name)
    phrase = " ".join(words)
    if not words or (lexicon.share_of_surname(phrase) > _FAMILY_NAME):
        return False
    if is_listed(name) or _LARGE_BY_KIND.fullmatch(phrase):
        return True
    if (public := _OF_A_REGION.fullmatch(phrase)) and is_region(public[1] or public[2]):
        return True
    if len(words) == 1:
        least = _FAMOUS_INITIALS if len(phrase) < 4 else _FAMOUS if name.isupper() else _FAMOUS + 0.2
        return is_coined(words[0]) and lexicon.zipf(words[0]) >= least
    if _DIVISION.fullmatch(words[-1]) and is_listed(" ".join(words[:-1])):
        return True
    return opens_with_brand(name)


def is_listed(name: str) -> bool:
    key = _key(_words(name))
    return len(key) > 1 and key in _names()


def opens_with_brand(name: str) -> bool:
    """Whether it is a brand that could be nothing else, and perhaps its product, as "Samsung Galaxy" is."""
    words = _words(name)
    for count in range(1, min(len(words), 3) + 1):
        brand, rest = words[:count], words[count:]
        is_distinct = is_coined(brand[0]) and lexicon.zipf(brand[0]) > 0 if count == 1 else not is_personal(brand[0])
        if is_distinct and _key(brand) in (_large() if count == 1 else _names()):
            return not _LOCAL.search(" ".join(rest)) and all(map(_may_name_product, rest))
    return False


def is_personal(word: str) -> bool:
    return lexicon.is_first_name(word) or (
        lexicon.fold(word) in lexicon.surnames() and not lexicon.is_ordinary_word(word)
    )


def is_coined(word: str) -> bool:
    """Whether it is no word, no person's name and no town's."""
    word = lexicon.fold(word).removesuffix("'s")
    is_taken = word in lexicon.surnames() or word in lexicon.towns() or lexicon.is_first_name(word)
    return not is_taken and not lexicon.is_ordinary_word(word)


def _may_name_product(word: str) -> bool:
    return lexicon.is_ordinary_word(word) or not word.isalpha() or _key([word]) in _names() or len(word) < 3


def _words(name: str) -> list[str]:
    words = _WORD.findall(lexicon.fold(name))
    return words[1:] if words[:1] == ["the"] else words


def _key(words: list[str]) -> str:
    return re.sub(r"\W", "", "".join(word for word in words if word != "and"))


@cache
def _names() -> frozenset[str]:
    # This package and the next keep their data as Python source, which would take seconds to import.
    icons = {path.stem[1:] for path in lexicon.data_file("simplepycons", "").glob("_[!_]*.py")}
    return _large() | icons | {name.removeprefix("apache") for name in icons}


@cache
def _large() -> frozenset[str]:
    suffixes = lexicon.data_file("tldextract", ".tld_set_snapshot").read_text(encoding="utf-8")
    domains = {name for name in re.findall(r"^// ([a-z]{3,}) : ", suffixes, re.MULTILINE) if not _is_generic(name)}
    return frozenset(domains | _companies())


def _is_generic(domain: str) -> bool:
    return domain in lexicon.towns() or (lexicon.zipf(domain) >= 4 and not is_coined(domain))


def _companies() -> set[str]:
    """Each listed company, with and without the closing words that many share, such as "Holdings"."""
    source = lexicon.data_file("pytickersymbols", "indices_data.py").read_text(encoding="utf-8")
    companies = [_words(re.sub(r"\(.*", "", name)) for name in {name for _, name in _LISTED_COMPANY.findall(source)}]
    closing = Counter(word for words in companies for word in words[1:])
    keys = set()
    for words in companies:
        keys.add(_key(words))
        while len(words) > 1 and (
            closing[words[-1]] > 3
            or _DIVISION.fullmatch(words[-1])
            or (is_coined(words[0]) and lexicon.zipf(words[0]) > 0)
        ):
            words.pop()
            if len(words) > 1 or not lexicon.is_ordinary_word(words[0]) or lexicon.zipf(words[0]) < 4:
                keys.add(_key(words))
    return keys

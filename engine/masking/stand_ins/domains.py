"""The domain of a made-up e-mail address: a reserved one, with the real one's fault if it has any."""

import re
from functools import cache
from random import Random
from string import ascii_lowercase

from engine.detection.lexicon import data_file, zipf

_RESERVED_ENDINGS = ("com", "org", "net")
_PRIVATE_ENDINGS = {"test", "example", "invalid", "local", "internal"}
# Millions share these, so a slip in one says nothing about the person. A short name is one slip from some firm's.
_LONG_PROVIDERS = (
    "gmail",
    "googlemail",
    "hotmail",
    "outlook",
    "yahoo",
    "icloud",
    "protonmail",
    "comcast",
    "btinternet",
)
_PROVIDERS = (*_LONG_PROVIDERS, "aol", "live", "msn", "gmx", "proton", "yandex", "verizon")
# Countries' endings that are one slip from "com".
_NEARLY_COM = {".co", ".cm", ".om"}
# "Grail" and "cloud" are words, and so may be firms.
_WORD_ZIPF = 2.5
_LABEL = re.compile(r"[\w-]+")


def domain_like(random: Random, domain: str) -> str:
    if _is_mistyped_provider(domain.lower()):
        return domain
    ending = random.choice(_RESERVED_ENDINGS)
    labels, marks = _LABEL.findall(domain.lower()), _LABEL.split(domain)
    if len(labels) < 2:
        return f"{marks[0]}example{ending}{marks[-1]}" if labels else domain
    if not _is_ending(labels[-1]):
        ending = labels[-1] if labels[-1] in _slips(*_RESERVED_ENDINGS) else "con"
    joint = next((mark for mark in marks[1:-1] if mark != "."), ".")
    return f"{marks[0]}example{joint}{ending}{marks[-1]}"


def _is_mistyped_provider(domain: str) -> bool:
    """Whether it is a public provider's, with nothing of its own but the mistake."""
    parts = re.fullmatch(r"([a-z0-9]+?)((?:[., ]{1,2}[a-z]{1,4}){1,2}\.?|com|co\.uk|net|\.?)", domain)
    if not parts:
        return False
    name, ending = parts.groups()
    *inner, last = _LABEL.findall(ending) or [""]
    if inner and inner[0] not in {"co", "com"}:
        return False
    if name not in _PROVIDERS:
        return name in _slips(*_LONG_PROVIDERS) and zipf(name) < _WORD_ZIPF
    is_sound = bool(re.fullmatch(r"(?:\.[a-z]+)+", ending)) and _is_ending(last) and ending not in _NEARLY_COM
    return not is_sound or (name == "gmail" and ending != ".com")


def _is_ending(label: str) -> bool:
    return label in _PRIVATE_ENDINGS or label in _top_level_domains() or label.startswith("xn--")


@cache
def _top_level_domains() -> frozenset[str]:
    # tldextract would build a tree of every suffix to list them.
    listed = data_file("tldextract", ".tld_set_snapshot").read_text(encoding="utf-8")
    public = listed.partition("===BEGIN PRIVATE DOMAINS===")[0].splitlines()
    return frozenset(line.split()[0].rpartition(".")[2] for line in public if line.strip() and line[0] != "/")


@cache
def _slips(*words: str) -> frozenset[str]:
    """The words with one letter dropped, added, changed or swapped with the next."""
    cuts = [(word[:cut], word[cut:]) for word in words for cut in range(len(word) + 1)]
    letters = ("", *ascii_lowercase, "0", "1")
    return frozenset(
        {head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)}
        | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    )

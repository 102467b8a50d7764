"""Which language a text is in, and whether a passage of it is in one that the detector does not read.

Word frequencies settle nearly every text. py3langid is loaded for the first one that they do not.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from threading import Lock
from typing import Any

from engine.detection.lexicon import words_by_frequency

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
# A script that is none of ours, in a language that cannot be told.
UNDETERMINED = "und"

# On the Zipf scale, where 3 is once in a million words and 6 is once in a thousand.
_KNOWN = 3.5
_FREQUENT = 5.3
# By this much, summed over its words, a text must fit another language better than English.
_CLEAR_LEAD = 2.0
# A sentence with this share of known words is in one of ours, whatever its likeness to Galician or Afrikaans.
_COVERED = 0.75
_FEWEST_WORDS = 3
# For a language without a word list, where the classifier's guess has nothing to confirm it.
_FEWEST_UNCONFIRMED = 7
# A line of Portuguese or Spanish often passes for it.
_FEWEST_GALICIAN = 10
_LONGEST_PASSAGE = 40
_CONFIDENT = 0.5
_LIST_NAMES = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
# What the classifier makes of jargon, dummy text and clipped notes in our own languages.
_LOOKALIKES = {"zxx", "la", "pcm", "an", "ext", "lij", "vec", "wa", "oc", "gcf", "gcr", "lb", "fy", "vo", "eo"}

_LATIN = "a-zA-ZªºÀ-ÖØ-öø-ɏəḀ-ỿ"
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc\u3400-\u9fff\uff66-\uff9f"
_SPACED = "\u0386-\u060b\u0620-\u065f\u066e-\u0dff\u10a0-\u139f\u1f00-\u1fff\u200c\u200d\uac00-\ud7af"
# Not a part of an address, a path, a code or a key.
_WORD = re.compile(rf"(?<![^\s(¿¡*,;])[{_LATIN}]+(?:['’-][{_LATIN}]+){{0,3}}(?=[.,;!?…)*]{{0,4}}(?:\s|\Z)|,[^\W\d])")
_PARTICLES = re.compile(r"\b(?:(?:de|del|della|di|da|dos|du|van|von|ter) )(?:(?:la|los|de[nr]?) )?(?=[A-ZÀ-Þ])")
_JOINT = re.compile("['’-]")
_BREAK = re.compile(r"[.!?:](?=\s)|[\n\t|\"“”„«»()\[\]]| [-–—] ")
_SHOUTED = re.compile(rf"(?:\b[{_LATIN}]+ ){{4}}")
_OTHER_SCRIPT = re.compile(f"[{_UNSPACED}{_SPACED}](?:[ \\d]{{0,24}}[{_UNSPACED}{_SPACED}]){{0,200}}")
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_HAN = re.compile("[\u3400-\u9fff]")
_HIRAGANA = re.compile("[\u3041-\u3096]")
_LATIN_LETTER = re.compile(f"[{_LATIN}]")

_loading = Lock()


def language_of(texts: Iterable[str]) -> str:
    """That of the first text that shows one of LANGUAGES clearly, or else English."""
    for text in texts:
        # A rarer word with a capital may be a name, which tells where somebody is from and not what is written.
        words = [
            key
            for word in _words(_PARTICLES.sub("", text))
            if frequency_anywhere(key := word.casefold()) >= (_KNOWN if word.islower() else _FREQUENT)
        ]
        fits = {code: _fit(words, code) for code in LANGUAGES}
        best = max(fits, key=fits.__getitem__)
        rivals = (fits[code] for code in (LANGUAGES[1:] if best == "en" else ("en",)))
        # "pizza funghi" is no Italian yet.
        has_grammar = any(_frequencies(best).get(word, 0) >= _FREQUENT for word in words)
        if has_grammar and fits[best] - max(rivals) >= _CLEAR_LEAD:
            return best
    return "en"


def unread_languages(text: str) -> tuple[str, ...]:
    """The codes of the languages, other than LANGUAGES, in which a passage of the text is written."""
    found = Counter([*_in_other_scripts(text), *filter(None, map(_foreign_language, _strange_passages(text)))])
    # Short passages of one language are put down to its neighbours now and then.
    return tuple(code for code, count in found.items() if count * 4 > max(found.values()))


def language_names(codes: Sequence[str]) -> str:
    """As in "Polish and Turkish". Empty for none."""
    from babel import Locale

    known = {**Locale("en").languages, UNDETERMINED: None} if codes else {}
    names = list(dict.fromkeys(known.get(code) or "an unknown language" for code in codes))
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def frequency_anywhere(word: str, languages: Iterable[str] = LANGUAGES) -> float:
    """Its highest in any of the languages, or 0 for a word that is rare in all."""
    return max(_frequencies(code).get(word, 0.0) for code in languages)


def _words(text: str) -> list[str]:
    words = _WORD.findall(unicodedata.normalize("NFC", text))
    return [part for word in words for part in ((word,) if word.isalpha() else _JOINT.split(word))]


def _fit(words: Sequence[str], code: str) -> float:
    table = _frequencies(code)
    return sum(table.get(word, _KNOWN) - _KNOWN for word in words)


def _share_known(words: Sequence[str], code: str) -> float:
    return sum(map(_frequencies(code).__contains__, words)) / len(words)


def _strange_passages(text: str) -> Iterator[list[str]]:
    """The words of each run of sentences that none of our languages accounts for, without what may be names."""
    passage: list[str] = []
    for sentence in _BREAK.split(text):
        words = _words(sentence.lower() if sentence.isupper() and _SHOUTED.search(sentence) else sentence)
        if len(words) > 1 and words[1].islower():
            words[0] = words[0].lower()
        words = [word for word in words if word.islower()]
        for start in range(0, len(words), _LONGEST_PASSAGE):
            keys = [word.casefold() for word in words[start : start + _LONGEST_PASSAGE]]
            is_ours = any(_share_known(keys, code) >= _COVERED for code in LANGUAGES)
            passage += [] if is_ours else keys
            # A whole sentence ends a passage, since the next may be in another language.
            is_whole = len(keys) >= (_FEWEST_WORDS if is_ours else _FEWEST_UNCONFIRMED)
            if passage and (is_whole or len(passage) >= _LONGEST_PASSAGE):
                yield passage
                passage = []
    yield passage


def _foreign_language(words: list[str]) -> str | None:
    distinct = list(dict.fromkeys(words))
    if sum(len(word) > 1 for word in distinct) < _FEWEST_WORDS:
        return None
    code: str
    code, confidence = _classifier().classify(" ".join(words))
    if code in LANGUAGES or code in _LOOKALIKES:
        return None
    if not (table := _frequencies(_LIST_NAMES.get(code, code))):
        fewest = _FEWEST_GALICIAN if code == "gl" else _FEWEST_UNCONFIRMED
        return code if confidence >= _CONFIDENT and len(distinct) >= fewest else None
    # Names, drugs and commands look foreign too, but come without a language's little words.
    ours = max(LANGUAGES, key=lambda other: _fit(distinct, other))
    little = [word for word in distinct if table.get(word, 0) >= max(_FREQUENT, _frequencies(ours).get(word, 0) + 1)]
    lead = _fit(distinct, _LIST_NAMES.get(code, code)) - _fit(distinct, ours)
    is_confirmed = any(len(word) > 1 for word in little) and lead >= max(1.5 * _CLEAR_LEAD, len(distinct) / 3)
    return code if is_confirmed else None


def _in_other_scripts(text: str) -> Iterator[str]:
    runs = [] if text.isascii() else _OTHER_SCRIPT.findall(text)
    is_alone = bool(runs) and len(runs) <= 2 and not _LATIN_LETTER.search(text)
    passages = [run for run in runs if _is_more_than_a_name(run, is_alone=is_alone)]
    for start in range(0, len(passages), 8):
        code, _ = _classifier().classify(" ".join(passages[start : start + 8]))
        yield UNDETERMINED if code in LANGUAGES or code in _LOOKALIKES else {"wuu": "zh", "yue": "zh"}.get(code, code)


def _is_more_than_a_name(run: str, *, is_alone: bool) -> bool:
    """`is_alone` says that the message has little else."""
    if len(set(run)) < 4:
        return False
    if _UNSPACED_LETTER.search(run):
        longest = max(run.split(), key=len)
        is_han = len(_HAN.findall(run)) * 2 > len(run.replace(" ", ""))
        return len(_HIRAGANA.findall(run)) >= 4 or len(longest) >= (6 if is_han else 14) - 2 * is_alone
    words = [word for word in run.split() if len(word) > 1 and not word.isdigit()]
    lower = sum(map(str.islower, words))
    if lower or any(map(str.istitle, words)):
        return lower >= 2 - is_alone
    return len(words) >= 4 - 2 * is_alone


@cache
def _frequencies(code: str) -> dict[str, float]:
    """Empty for a language that has no list."""
    return dict(words_by_frequency(code, rarest=_KNOWN))


def _classifier() -> Any:
    with _loading:
        return _load_classifier()


@cache
def _load_classifier() -> Any:
    from engine.detection.language_model import load_classifier

    return load_classifier()

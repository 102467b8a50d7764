"""Which of a question's words say what it is about."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

MOST_WORDS = 100
# Letters and digits only, so that nothing typed can be search syntax.
WORD = re.compile(r"[^\W_]+")
COURTESIES = frozenset({"hi", "hello", "hey", "dear", "thanks", "thank", "ok", "okay", "yes", "help", "need", "want"})
# They are in most messages and most articles, whatever the subject.
DESK_WORDS = frozenset(
    {"customer", "customers", "ask", "asks", "asked", "asking", "tell", "told", "says", "said", "wants", "needs"}
    | {"write", "writes", "wrote", "draft", "reply", "answer", "summarise", "summarize", "know"}
)
# They may stand inside a phrase without changing its subject: "call her back".
GRAMMAR = frozenset(
    WORD.findall(
        """a an the this that these those i me my we us our you your he him his she her it its they them their s t
        am is are was were be been do does did has have had can could will would should may must please
        how what when where which who why and or but if of to for with from at by as"""
    )
)


def telling_words(question: str) -> list[str]:
    """Of a long text, those at its two ends, which is where people put what they ask."""
    distinct, common = dict.fromkeys(WORD.findall(question.lower())), _common_words()
    words = [word for word in distinct if 1 < len(word) <= 40 and word not in common]
    return words if len(words) <= MOST_WORDS else words[: MOST_WORDS // 2] + words[-MOST_WORDS // 2 :]


def named_in_common_words(question: str, titles: Iterable[tuple[int, str]]) -> list[int]:
    """The ids of the titles that the question names in words too common to search for, such as "Top up"."""
    asked = WORD.findall(question.lower())
    phrases, as_typed = _phrases(asked), f" {' '.join(asked)} "
    phrases_and_words = phrases.union(word.removesuffix("s") for word in asked)

    def is_named(title: list[str]) -> bool:
        if phrases.intersection(title) or _phrases(title) & phrases_and_words:
            return True
        subject = _subject(title)
        is_asked = subject[0] in asked if len(subject) == 1 else f" {' '.join(title)} " in as_typed
        return bool(title) and is_asked and _common_words().issuperset(title)

    return [key for key, title in titles if is_named(WORD.findall(title.lower()))]


def _subject(words: list[str]) -> list[str]:
    return [word for word in words if not (word in GRAMMAR or word in COURTESIES or word in DESK_WORDS)]


def _phrases(words: list[str]) -> set[str]:
    """Neighbouring common words, run together so that "call backs" meets "callback"."""
    common = _common_words()
    singular = (word if word in common else word.removesuffix("s") for word in _subject(words))
    return {first + second for first, second in pairwise(singular) if first in common and second in common}


@cache
def _common_words() -> frozenset[str]:
    # Imported late, so that a process which only serves pages does not load spaCy.
    from spacy.lang.en.stop_words import STOP_WORDS

    stems_of_negations = {f"{word}n" for word in ("do", "does", "did", "is", "was", "are", "has", "have", "could")}
    stop_words = {part for word in STOP_WORDS for part in WORD.findall(word)}
    return COURTESIES | DESK_WORDS | stems_of_negations | stop_words

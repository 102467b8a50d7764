"""Writing one value the way another was written: the same letter case, separators and grouping."""

import re
from itertools import pairwise

from engine.masking.spans import splice
from engine.masking.tokens import Token, key_of, tokenise, words_of
from engine.values.escapes import unescaped
from engine.values.normalise import normalise

_PUNCTUATION_COUNTS = {"EMAIL_ADDRESS", "USERNAME", "IP_ADDRESS"}
_AMOUNTS = {"SALARY", "FINANCIAL_AMOUNT", "FINANCIAL_METRIC", "INTERNAL_PROJECTION", "AGE"}
_DECIMAL_POINT = re.compile(r"(?<=\d)[.,](?=\d{1,2}(?!\d))")


def is_same_value(entity_type: str, text: str, other: str) -> bool:
    """For two texts with one key: whether the separators leave them the same, as 1/11 and 11/1 are not."""
    if text == other:
        return True
    if entity_type in _PUNCTUATION_COUNTS and ("@" in other or len(tokenise(other)) > 1):
        return _unescaped(text) == _unescaped(other)
    if entity_type == "DATE_OF_BIRTH" and len(key_of(text)) < 8:
        return words_of(text) == words_of(other)
    if entity_type in _AMOUNTS:
        return key_of(_DECIMAL_POINT.sub("p", text)) == key_of(_DECIMAL_POINT.sub("p", other))
    return True


def cased(word: str, like: str) -> str:
    if like.isupper() and len(like) > 1:
        return word.upper()
    if like.islower():
        return word.lower()
    return word.title() if like[:1].isupper() and (word.islower() or word.isupper()) else word


def in_same_style(text: str, source: str, target: str) -> str:
    """`text` is `source` written in some way. Write `target` in that way."""
    if text == source:
        return target
    written, old, new = tokenise(text), tokenise(source), tokenise(target)
    if not (written and old and new):
        return target
    # O'Hara is two tokens, and its stand-in one.
    runs = (
        (written, old, new)
        if len(old) == len(new)
        else map(_with_apostrophes, (text, source, target), (written, old, new))
    )
    ours, theirs, others = runs
    if len(ours) == len(theirs) == len(others) and _separators(source, theirs) == _separators(target, others):
        words = zip(_words(text, ours), _words(source, theirs), _words(target, others), strict=True)
        replacements = (word if seen == was else cased(word, seen) for seen, was, word in words)
        return splice(text, ((at.start, at.end, word) for at, word in zip(ours, replacements, strict=True)))
    seen, was, word = _core(text, written), _core(source, old), _core(target, new)
    if _is_code(old, new):
        word = fill(seen, "".join(_words(target, new)))
    if _case(seen) != _case(was):
        word = word.capitalize() if "@" in word and _case(seen) == (False, False) else cased(word, seen)
    return text[: written[0].start] + word + text[written[-1].end :]


def fill(template: str, characters: str) -> str:
    """Put the characters in the places of the template's letters and digits."""
    edits, used = [], 0
    for token in tokenise(template):
        edits.append((token.start, token.end, characters[used : used + len(token.key)]))
        used += len(token.key)
    return splice(template, edits)


def _with_apostrophes(text: str, tokens: list[Token]) -> list[Token]:
    words = tokens[:1]
    for token in tokens[1:]:
        if text[words[-1].end : token.start] in ("'", "’") and token.key != "s":
            words[-1] = words[-1]._replace(end=token.end)
        else:
            words.append(token)
    return words


def _is_code(old: list[Token], new: list[Token]) -> bool:
    """Whether the two have letters and digits in the same places, as a number and its stand-in do."""
    old_shape, new_shape = ([character.isdigit() for token in run for character in token.key] for run in (old, new))
    return old_shape == new_shape and any(old_shape)


def _case(text: str) -> tuple[bool, bool]:
    return text.islower(), text.isupper()


def _core(text: str, tokens: list[Token]) -> str:
    return text[tokens[0].start : tokens[-1].end]


def _words(text: str, tokens: list[Token]) -> list[str]:
    return [text[token.start : token.end] for token in tokens]


def _separators(text: str, tokens: list[Token]) -> list[str]:
    return [text[left.end : right.start] for left, right in pairwise(tokens)]


def _unescaped(text: str) -> str:
    text = unescaped(text).replace("\\", "")
    tokens = tokenise(text)
    return normalise(_core(text, tokens) if tokens else text).text.casefold()

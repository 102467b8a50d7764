"""Places and organisations: the naming words change, and words such as "Street" or "Bank" stay."""

from collections.abc import Callable, Iterator, Set
from functools import cache
from importlib import import_module
from itertools import groupby, pairwise
from random import Random

from engine.detection.lexicon import is_ordinary_word
from engine.masking.pairs import Kind, Pair
from engine.masking.spans import splice
from engine.masking.stand_ins.codes import scramble
from engine.masking.stand_ins.people import name_words, surname
from engine.masking.stand_ins.source import Draw, StandInSource
from engine.masking.tokens import Token, words_of

_STREETS = {*words_of("st street ave avenue rd road blvd boulevard ln lane dr drive ct court way close place terrace")}
_ADDRESS_WORDS = {*_STREETS, *words_of("apt apartment flat unit suite ste floor po box n s e w of the in")}
_COMPANY_WORDS = {
    *words_of("inc llc ltd plc gmbh corp corporation co company group of the and s bank credit union insurance"),
    *words_of("health hospital clinic medical center centre university college school services"),
}
_TOWN_ENDINGS = ("ton", "ville", "field", "ford", "bury", "port", "dale", "wick")


@cache
def _states(attribute: str) -> tuple[str, ...]:
    return tuple(getattr(import_module("faker.providers.address.en_US").Provider, attribute))


def _town(random: Random) -> str:
    return surname(random) + random.choice(_TOWN_ENDINGS)


def _state(random: Random) -> str:
    return random.choice([state for state in _states("states") if " " not in state])


def location(source: StandInSource, place: str) -> list[Pair]:
    def draw_for(word: str, following: str) -> Draw:
        if word.title() in _states("states"):
            return _state
        if word in _states("states_abbr"):
            return lambda random: random.choice(_states("states_abbr"))
        return surname if following in _STREETS else _town

    return _renamed(source, place, _ADDRESS_WORDS, draw_for)


def organisation(source: StandInSource, name: str) -> list[Pair]:
    return _renamed(source, name, _COMPANY_WORDS, lambda word, following: surname)


def _renamed(source: StandInSource, text: str, kept: Set[str], draw_for: Callable[[str, str], Draw]) -> list[Pair]:
    words = name_words(text)
    changing = [word for word in words if word.key not in kept] or words
    following = {word: after.key for word, after in pairwise(words)}
    made = {}
    for word in changing:
        real = text[word.start : word.end]
        made[word] = source.word(real, _like(real) if _is_code(word) else draw_for(real, following.get(word, "")))

    def pair(run: list[Token], kind: Kind) -> Pair:
        start, end = run[0].start, run[-1].end
        edits = ((word.start - start, word.end - start, made[word]) for word in run if word in made)
        return Pair(text[start:end], splice(text[start:end], edits), kind)

    whole = Pair(text, splice(text, ((word.start, word.end, made[word]) for word in changing)))
    return [whole, *(pair(run, kind) for run, kind in _parts(text, words, made.keys(), following))]


def _parts(
    text: str, words: list[Token], changed: Set[Token], following: dict[Token, str]
) -> Iterator[tuple[list[Token], Kind]]:
    """What may be written alone: "Austin", "Elm St", "14 Elm", "Apt 3B", a postcode."""
    for word, after in pairwise(words):
        numbered = _is_code(after) or (_is_code(word) and after in changed)
        if "\n" in text[word.end : after.start]:
            continue
        if numbered or (word in changed and after.key in _STREETS):
            yield [word, after], Kind.PSEUDONYM
    yield from (([word], Kind.PSEUDONYM) for word in words if _is_code(word) and len(word.key) >= 5)

    def run_of(word: Token) -> int | None:
        is_name = word in changed and not _is_code(word)
        return text.count(",", 0, word.start) + text.count("\n", 0, word.start) if is_name else None

    for number, group in groupby(words, run_of):
        run = list(group)
        if number is not None and len(run) > 1:
            yield run, Kind.PSEUDONYM
        for word in run if number is not None else ():
            alone = len(run) == 1 and following.get(word) not in _STREETS
            distinctive = alone or (len(word.key) > 3 and not is_ordinary_word(word.key))
            if len(word.key) > 2:
                yield [word], Kind.PSEUDONYM if distinctive else Kind.RESTORE_ONLY


def _is_code(word: Token) -> bool:
    return any(character.isdigit() for character in word.key)


def _like(code: str) -> Draw:
    return lambda random: scramble(random, "".join(filter(str.isalnum, code)))

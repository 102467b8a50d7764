"""Places and organisations: the naming words change, and words such as "Street" or "Bank" stay."""

import re
from collections.abc import Iterator, Set
from itertools import groupby, pairwise

from engine.detection.language import frequency_anywhere
from engine.detection.lexicon import is_ordinary_word
from engine.masking.pairs import Kind, Pair
from engine.masking.spans import splice
from engine.masking.stand_ins.codes import scramble
from engine.masking.stand_ins.geography import regions_named, towns
from engine.masking.stand_ins.people import name_words, surname, unless_other_words
from engine.masking.stand_ins.postcodes import POSTCODE, postcode
from engine.masking.stand_ins.source import Draw, StandInSource, WouldMislead
from engine.masking.stand_ins.towns import town
from engine.masking.tokens import Token, key_of, words_of

_STREETS = {
    *words_of("st street ave avenue rd road blvd boulevard ln lane dr drive ct court way close place terrace"),
    *words_of("crescent parkway pkwy highway hwy circle square trail gardens grove row loop mews plaza nagar"),
    *words_of("strasse str allee platz weg gasse straat laan plein"),
}
_STREETS_BEFORE = {
    *words_of("rue calle avenida rua via viale piazza chemin ul impasse quai paseo avda camino carretera corso vicolo"),
    *words_of("piazzale travessa praca largo estrada alameda"),
}
_STREET_ENDING = re.compile(
    r"(?<=\w{3})(?:stra(?:ss|ß)e|str|straat|gasse|gatan|vej|weg|platz|allee|damm|ufer|laan|gracht|plein|kade|singel)\Z",
    re.IGNORECASE,
)
_ADDRESS_WORDS = {
    *_STREETS,
    *_STREETS_BEFORE,
    *words_of("apt apartment flat unit suite ste floor po box n s e w nw sw se of the in de la du des"),
    *words_of("della dei degli das dos bis etage piso izq dcha andar esq dto postfach postbus"),
}
_COMPANY_WORDS = {
    *words_of("inc llc ltd plc gmbh corp corporation co company group of the and s bank credit union insurance"),
    *words_of("health hospital clinic medical center centre university college school services"),
    *words_of("und backerei praxis klinik klinikum apotheke autohaus kanzlei schule et societe cabinet boulangerie"),
    *words_of("clinique pharmacie ecole groupe grupo clinica farmacia talleres colegio panaderia gruppo officina"),
    *words_of("scuola ospedale bakkerij praktijk apotheek ziekenhuis stichting padaria oficina escola"),
}
_LEGAL_FORM = re.compile(
    r"(?<= )(?:AG|KG|UG|OHG|GbR|e\. ?V|SARL|SAS|EURL|S\.? ?A|S\.? ?L(?:\.?U)?|(?i:S\.?r\.?l|S\.p\.A|Lt?da)|SpA"
    r"|[BN]\.?V|VOF)\.?\Z"
)

# On the Zipf scale. No name is as frequent as "unter" or "sobre".
_LITTLE_WORD = 5.8

# Each word's replacement. The words of a town after its first are replaced by nothing.
Made = dict[Token, str]


def location(source: StandInSource, place: str) -> list[Pair]:
    words = name_words(place)
    is_one_name = key_of(place) in towns() or bool(regions_named(place))
    changing = [word for word in words if is_one_name or word.key not in _ADDRESS_WORDS] or words
    made: Made = {}
    halves = []
    is_honest = True
    for match in _postcodes(place, words):
        half = match[match.lastindex] if match.lastindex else ""
        other = postcode(source, match[0], half)
        is_honest &= other is not None
        other = other or scramble(source.random, match[0])
        for word in words:
            if match.start() <= word.start and word.end <= match.end():
                made[word] = other[word.start - match.start() : word.end - match.start()]
        # M1 and E4 mean other things too.
        halves += [Pair(half, other[: len(half)], Kind.PSEUDONYM if len(half) > 2 else Kind.RESTORE_ONLY)] * bool(half)
    for run in _runs(place, words, set(changing) - made.keys()):
        if is_one_name or not _is_street(place, words, run):
            name = place[run[0].start : run[-1].end]
            other = None if _ends_in_region(place, run) else town(source, name, place[run[-1].end :] + source.after)
            is_honest &= other is not None
            made |= dict.fromkeys(run, "") | {run[0]: other} if other else {}
    pairs = [*_renamed(source, place, words, changing, made), *halves]
    if not is_honest:
        raise WouldMislead(pairs)
    return pairs


def organisation(source: StandInSource, name: str) -> list[Pair]:
    words = name_words(name)
    made: Made = {}
    end = form.start() if (form := _LEGAL_FORM.search(name)) else len(name)
    changing = [word for word in words if word.key not in _COMPANY_WORDS and word.start < end]
    pairs = _renamed(source, name, words, changing or words, made)
    # As its web address and its handles write it, with its last words or without.
    written = [Pair(name[word.start : word.end], made.get(word, name[word.start : word.end])) for word in words]
    runs = (written[:count] for count in range(2, len(words) + 1) if words[count - 1].start >= min(made).start)
    joined = (Pair("".join(pair.real for pair in run), "".join(pair.stand_in for pair in run)) for run in runs)
    return [*pairs, *unless_other_words(source, [pair for pair in joined if pair.real.isalpha()])]


def _postcodes(place: str, words: list[Token]) -> Iterator[re.Match[str]]:
    """A number ahead of a street is a house number."""
    streets = [word.start for word in words if word.key in _STREETS]
    edges = {edge for word in words for edge in (word.start, word.end)}
    for match in POSTCODE.finditer(place):
        if not any(start >= match.end() for start in streets) and edges >= set(match.span()):
            yield match


def _runs(text: str, words: list[Token], changing: Set[Token]) -> Iterator[list[Token]]:
    """The names: words that change, with no number, comma or line break between them."""

    def run_of(word: Token) -> int | None:
        is_name = word in changing and not _is_code(word)
        return text.count(",", 0, word.start) + text.count("\n", 0, word.start) if is_name else None

    return (list(run) for number, run in groupby(words, run_of) if number is not None)


def _is_street(place: str, words: list[Token], run: list[Token]) -> bool:
    first, last = words.index(run[0]), words.index(run[-1])
    before, after = words[max(first - 3, 0) : first], words[last + 1 : last + 2]
    if any(word.key in _STREETS for word in after) or any(_STREET_ENDING.search(word.key) for word in run):
        return True
    if key_of(place[run[0].start : run[-1].end]) in towns() or regions_named(place[run[-1].start : run[-1].end]):
        return any(word.key in _STREETS_BEFORE for word in before) and before[-1].key in _ADDRESS_WORDS
    numbered = any(_is_code(word) and len(word.key) < 5 for word in (*before[-1:], *after))
    return numbered or any(word.key in _STREETS_BEFORE for word in before)


def _ends_in_region(place: str, run: list[Token]) -> bool:
    return any(regions_named(place[word.start : run[-1].end]) for word in run)


def _renamed(source: StandInSource, text: str, words: list[Token], changing: list[Token], made: Made) -> list[Pair]:
    for word in changing:
        if word not in made:
            made[word] = _renamed_word(source, text[word.start : word.end], word)
    previous = {after: word for word, after in pairwise(words)}

    def stand_in(start: int, end: int) -> str:
        inside = (word for word in words if word in made and start <= word.start < end)
        edits = (
            ((word.start if made[word] else previous[word].end) - start, word.end - start, made[word])
            for word in inside
        )
        return splice(text[start:end], edits)

    # A town has one stand-in for all its words, so no part begins or ends inside it.
    inner = {word for word in made if not made[word]}
    cut = {previous[word] for word in inner}
    parts = [
        Pair(text[run[0].start : run[-1].end], stand_in(run[0].start, run[-1].end), kind)
        for run, kind in _parts(text, words, made.keys())
        if run[0] not in inner and run[-1] not in cut
    ]
    return [Pair(text, stand_in(0, len(text))), *parts]


def _renamed_word(source: StandInSource, real: str, word: Token) -> str:
    if _is_code(word):
        return source.word(real, _like(real))
    ending = match[0] if (match := _STREET_ENDING.search(real)) else ""
    return source.word(real, lambda random: surname(source)(random) + ending.lower())


def _parts(text: str, words: list[Token], changed: Set[Token]) -> Iterator[tuple[list[Token], Kind]]:
    """What may be written alone: "Austin", "Elm St", "14 Elm", "Apt 3B", a postcode."""
    following = {word: after.key for word, after in pairwise(words)}
    for word, after in pairwise(words):
        numbered = _is_code(after) or (_is_code(word) and after in changed)
        if "\n" in text[word.end : after.start]:
            continue
        if numbered or (word in changed and after.key in _STREETS):
            yield [word, after], Kind.PSEUDONYM
    yield from (([word], Kind.PSEUDONYM) for word in words if _is_code(word) and len(word.key) >= 5)
    for run in _runs(text, words, changed):
        if len(run) > 1:
            yield run, Kind.PSEUDONYM
        for word in run:
            alone = len(run) == 1 and following.get(word) not in _STREETS
            is_word = is_ordinary_word(word.key) or frequency_anywhere(word.key) >= _LITTLE_WORD
            distinctive = alone or (len(word.key) > 3 and not is_word)
            if len(word.key) > 2:
                yield [word], Kind.PSEUDONYM if distinctive else Kind.RESTORE_ONLY


def _is_code(word: Token) -> bool:
    return any(character.isdigit() for character in word.key)


def _like(code: str) -> Draw:
    return lambda random: scramble(random, "".join(filter(str.isalnum, code)))

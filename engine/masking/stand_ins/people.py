"""Names, and the e-mail addresses and usernames that follow them."""

import re
from collections.abc import Iterator, Set
from functools import cache
from random import Random

from engine.detection.lexicon import is_first_name, is_ordinary_word, surnames, zipf
from engine.masking.everyday import is_everyday_word
from engine.masking.pairs import Pair
from engine.masking.shapes import cased
from engine.masking.spans import splice
from engine.masking.stand_ins.domains import domain_like
from engine.masking.stand_ins.name_lists import first_names, gender_in, last_names, listed
from engine.masking.stand_ins.source import Draw, StandInSource, is_common
from engine.masking.tokens import TITLE, Token, affixes, key_of, tokenise, words_of

_KEPT = {*TITLE.split("|"), "jr", "sr", "ii", "iii", "phd", "md", "and"}
_PARTICLES = {"de", "del", "della", "der", "den", "di", "da", "dos", "du", "la", "le", "van", "von", "bin", "al", "el"}
_TITLE_BEFORE = re.compile(rf"\b({TITLE}|sr|sig|sig\.ra|don|doña|dona)\.?\s+\Z", re.IGNORECASE)
_TITLE_GENDERS = {
    **dict.fromkeys(words_of("mr sir herr herrn monsieur senor sr don signor sig meneer dhr senhor"), "male"),
    **dict.fromkeys(words_of("mrs ms miss madam frau madame mme mlle senora sra srta dona signora senhora"), "female"),
    **dict.fromkeys(("sig ra", "mevrouw", "mevr"), "female"),
}
_PLAIN_LETTERS = str.maketrans(
    {"'": "", "’": "", "ä": "ae", "ö": "oe", "ü": "ue", "æ": "ae", **dict(zip("øØłŁđĐı", "oOlLdDi", strict=True))}
)
_POSSESSIVE = re.compile(r"(?<=[^\W_]['’])[sS]\b")
_BARE_GENITIVE = ("de", "nl")
_LONGEST_HANDLE = 32
_AT = re.compile(r" ?@+ ?|＠|%40|\W+at\W+(?!.*@)", re.IGNORECASE)
_SPOKEN_DOT = re.compile(r" ?[ \[({]dot[ \])}] ?", re.IGNORECASE)


def surname(source: StandInSource) -> Draw:
    return lambda random: random.choice(last_names(source.language))


@cache
def _either_names(gender: str, language: str) -> tuple[str, ...]:
    return tuple(name for name in first_names(gender, language) if name in listed("last_names", language))


def _surname_for(source: StandInSource, key: str) -> Draw:
    """Thomas may turn up later as somebody's first name, so its stand-in should serve as both."""
    language = source.language
    gender = gender_in(language, key)
    if gender is None or key.title() not in listed(f"first_names_{gender}", language):
        return surname(source)

    def draw(random: Random) -> str:
        free = [name for name in _either_names(gender, language) if not source.vault.has_word(name.lower())]
        return random.choice(free) if len(free) > 3 else surname(source)(random)

    return draw


def _first_name(source: StandInSource, gender: str | None, taken_initials: Set[str] = frozenset()) -> Draw:
    def draw(random: Random) -> str:
        names = first_names(gender or random.choice(("female", "male")), source.language)
        for _ in range(4):
            if (name := random.choice(names))[0].lower() not in taken_initials:
                break
        return name

    return draw


def name_words(text: str) -> list[Token]:
    """The words of a name. O'Brien is one, and so is a run of letters and digits."""
    words: list[Token] = []
    for token in tokenise(text):
        between = text[words[-1].end : token.start] if words else " "
        if not between or (between in ("'", "’") and token.key != "s"):
            start = words.pop().start
            token = Token(start, token.end, key_of(text[start : token.end]))
        words.append(token)
    return words


def person(source: StandInSource, name: str) -> list[Pair]:
    every = [word for word in name_words(name) if not _POSSESSIVE.match(name, word.start)]
    particles = [word for word in every[:-1] if _is_particle(name, word)]
    if source.language == "fr" and name.startswith("M. "):
        particles += every[:1]
    words = [word for word in every if word.key not in _KEPT and word not in particles] or every
    spelt = [word for word in words if len(word.key) > 1] or words
    title = _TITLE_BEFORE.search(source.before)
    family = _family_names(name, words, spelt, titled=bool(title) or every[0] in particles)
    titled_gender = _TITLE_GENDERS.get(key_of(title[1])) if title else None

    initials = _relatives_initials(source, spelt[-1].key)
    made = {}
    for word in spelt:
        gender = titled_gender or gender_in(source.language, word.key)
        draw = _surname_for(source, word.key) if word in family else _first_name(source, gender, initials)
        made[word] = source.word(name[word.start : word.end], draw)
    parts = [Pair(name[word.start : word.end], made[word]) for word in spelt if len(word.key) > 1]
    genitives = list(_genitives(source, parts))
    if len(parts) > 1 and spelt[0] not in family:
        first, last = parts[0], parts[-1]
        short = Pair(f"{first.real[0]}. {last.real}", f"{first.stand_in[0]}. {last.stand_in}")
        is_monsieur = source.language == "fr" and "M" in (short.real[0].upper(), short.stand_in[0].upper())
        # Two relatives' stand-ins may begin with one letter.
        parts += [short] if source.is_usable(short) and not is_monsieur else []
        parts += _one_word_forms(source, first, last)
    parts += [pair for pair in genitives if all(pair.real_key != part.real_key for part in parts)]
    # A stand-in of its own, since Mueller may yet be another person than Müller.
    parts += [
        Pair(other, cased(source.fresh(key_of(other), surname(source)), other))
        for other in _respelt(source, name, spelt)
    ]
    for word in words:
        if word not in made:
            made[word] = cased(_initial(source, word.key, spelt[-1].key), name[word.start : word.end])
    return [Pair(name, splice(name, ((word.start, word.end, made[word]) for word in words))), *parts]


def _genitives(source: StandInSource, parts: list[Pair]) -> Iterator[Pair]:
    """German and Dutch write them without an apostrophe: Sabines, Kochs."""
    for part in parts if source.language in _BARE_GENITIVE else ():
        pair = Pair(f"{part.real}s", f"{part.stand_in}s")
        is_other = is_common(pair.real_key) or is_first_name(pair.real_key) or source.vault.is_real(pair.real_key)
        if len(part.real) > 3 and not is_other and source.is_usable(pair):
            yield pair


def _respelt(source: StandInSource, name: str, words: list[Token]) -> list[str]:
    """As forms and mail systems write them: OBrien, Mueller, Soren."""
    others = (name[word.start : word.end].translate(_PLAIN_LETTERS) for word in words)
    keys = {word.key for word in words}
    return [other for other in others if key_of(other) not in keys and not source.vault.is_real(key_of(other))]


def _is_particle(name: str, word: Token) -> bool:
    """The "van" of "van Dijk" and "Jan Van Dijk", but not that of "Van Morrison" or "Nguyễn Văn Minh"."""
    written = name[word.start : word.end]
    return written.lower() in _PARTICLES and (word.start > 0 or (written.islower() and not name.islower()))


def _relatives_initials(source: StandInSource, family_name: str) -> set[str]:
    """Of their stand-ins. A new relative avoids these, so that "J. Thornton" and "R. Thornton" stay two people."""
    known = source.vault.words
    names = source.vault.names_with(family_name) if family_name in known else ()
    return {known[name[0]][0].lower() for name in names if name[0] in known}


def _one_word_forms(source: StandInSource, first: Pair, last: Pair) -> Iterator[Pair]:
    """KarenWhitfield, kwhitfield and the Whitfields, unless that spells a word or someone else's name."""
    forms = [
        Pair(first.real + last.real, first.stand_in + last.stand_in),
        Pair(last.real + first.real, last.stand_in + first.stand_in),
        Pair((first.real[0] + last.real).lower(), (first.stand_in[0] + last.stand_in).lower()),
    ]
    if source.language not in _BARE_GENITIVE:
        forms.append(Pair(_plural(last.real), _plural(last.stand_in)))
    return unless_other_words(source, forms)


def unless_other_words(source: StandInSource, forms: list[Pair]) -> Iterator[Pair]:
    for form in forms:
        if not _means_nothing_else(form.real):
            continue
        if _means_nothing_else(form.stand_in) and source.is_usable(form):
            yield form
        elif not source.vault.is_real(form.real_key):
            yield Pair(form.real, cased(source.fresh(form.real_key, surname(source)), form.real))


def _plural(name: str) -> str:
    return name + ("es" if name.lower().endswith(("s", "x", "z", "ch", "sh")) else "s")


def _means_nothing_else(word: str) -> bool:
    key = key_of(word)
    is_rare = zipf(key) < 3 and not is_everyday_word(word)
    return len(key) > 4 and is_rare and not (is_ordinary_word(key) or is_first_name(key) or key in surnames())


def _family_names(name: str, words: list[Token], spelt: list[Token], *, titled: bool) -> list[Token]:
    if len(words) == 1:
        return words if titled or not is_first_name(words[0].key) else []
    if "," in name[words[0].end : words[-1].start]:
        return [word for word in spelt if word.start < name.index(",")]
    if len(words[-1].key) == 1:
        return []
    return [*(word for word in spelt[1:-1] if not is_first_name(word.key)), spelt[-1]]


def _initial(source: StandInSource, letter: str, family_name: str) -> str:
    """The initial of the stand-in for the first name that this letter shortens, if that name is known."""
    for name in source.vault.names_with(family_name) if source.attempt < 2 else ():
        for word in name:
            if word != family_name and word.startswith(letter) and word in source.vault.words:
                return source.vault.words[word][0].lower()
    return source.letter(unlike=letter)


def email_address(source: StandInSource, address: str) -> list[Pair]:
    at = _AT.search(address)
    if not at or not key_of(local := address[: at.start()]):
        return username(source, address)
    handle, *names = username(source, local)
    # An address that is typed keeps its punctuation, faults and all. One that is spoken or escaped is written out.
    is_typed = "@" in at[0] and not _SPOKEN_DOT.search(address)
    mailbox = handle.stand_in if is_typed else affixes(local)[0] + ".".join(re.findall(r"[\w+-]+", handle.stand_in))
    domain = domain_like(source.random, _SPOKEN_DOT.sub(".", address[at.end() :]))
    stand_in = f"{mailbox}{at[0] if is_typed else '@'}{domain.upper() if address.isupper() else domain}"
    return [Pair(address, stand_in), *names]


def username(source: StandInSource, handle: str) -> list[Pair]:
    tokens = tokenise(handle)
    names = [token for token in tokens if token.key.isalpha() and len(token.key) > 2]
    made = {token: _handle_part(source, token.key, names) for token in tokens}
    edits = [(token.start, token.end, cased(made[token], handle[token.start : token.end])) for token in tokens]
    if source.attempt > 3:
        edits.append((tokens[-1].end, tokens[-1].end, source.digits(source.attempt // 4 + 1)))
    # From priya.nair@... a model works out a name and uses it, so that name is a part of the value.
    spells_name = bool(names) and is_first_name(names[0].key) and not is_ordinary_word(names[0].key)
    parts = [
        Pair(token.key.title(), made[token].title())
        for token in names[:2]
        if spells_name and not is_ordinary_word(token.key)
    ]
    return [Pair(handle, splice(handle, edits)), *filter(source.is_usable, parts)]


def _handle_part(source: StandInSource, part: str, names: list[Token]) -> str:
    known = source.vault.words
    if part.isdigit():
        return source.digits(len(part), unlike=part)
    if len(part) == 1:
        return _initial(source, part, names[0].key if names else "")
    if part not in known:
        if spelling := next((key for key in _name_spellings(part) if key in known), None):
            return known[spelling]
        if halves := _known_halves(part, known.keys()) or _likely_halves(part):
            return "".join(_half(source, half, other) for half, other in (halves, halves[::-1])).lower()
    is_first = is_first_name(part) and bool(names) and part == names[0].key
    return source.word(part, _first_name(source, gender_in(source.language, part)) if is_first else surname(source))


def _name_spellings(part: str) -> tuple[str, str]:
    """The keys of the names that an address would write so: O'Brien as obrien, and Müller as mueller."""
    return f"{part[0]} {part[1:]}", re.sub("(?<=[aou])e", "", part)


def _cuts(part: str) -> list[tuple[str, str]]:
    return [(part[:cut], part[cut:]) for cut in range(1, len(part))] if len(part) <= _LONGEST_HANDLE else []


def _known_halves(part: str, known: Set[str]) -> tuple[str, str] | None:
    """Two known names, or one and an initial."""
    for halves in _cuts(part):
        if max(map(len, halves)) > 2 and all(len(half) == 1 or half in known for half in halves):
            return halves
    return None


def _likely_halves(part: str) -> tuple[str, str] | None:
    """The same for an owner who has not been named yet, so that the name can follow the address."""
    if is_first_name(part) or part in surnames() or is_ordinary_word(part):
        return None
    for head, tail in _cuts(part):
        last = len(tail) > 3 and tail in surnames()
        if (last and len(head) == 1) or (len(tail) == 1 and head in surnames() and len(head) > 3):
            return head, tail
        if (last or len(tail) == 1) and len(head) > 3 and is_first_name(head):
            return head, tail
    return None


def _half(source: StandInSource, half: str, other: str) -> str:
    if len(half) == 1:
        return _initial(source, half, other)
    gender = gender_in(source.language, half)
    return source.word(half, _first_name(source, gender) if gender else surname(source))

"""Whole cells under a heading such as "Name" or "Town", where the tagger found only most of the column."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from engine.detection import lexicon
from engine.detection.doubts import is_plain_word
from engine.detection.headings import is_quantity, labels_of, names_no_one
from engine.detection.overlaps import SURE
from engine.detection.reading import LIST_LABEL
from engine.detection.rules import labels
from engine.detection.rules.rule import jointed
from engine.detection.rules.words import Words
from engine.detection.tables import Cell, is_sentence, is_value
from engine.values.entities import NAMED_TYPES, Entity
from engine.values.progress import pausable

_PEOPLE = Words(
    en="name|customer|client|patient|contact",
    de="name|kunde|kundin|patientin",
    fr="nom|cliente",
    es="nombre|paciente|titular",
    it="nome|paziente",
    nl="naam|klant",
    pt="nome|utente",
)
_PLACES = Words(
    en="(?:(?:home|billing|shipping|delivery|postal|mailing|street|customer) )?(?:city|town|street|address(?: line)?)"
    "|(?:place|city|town) of birth|birthplace",
    de="stadt|(?:wohn|geburts)?ort|straße|(?:liefer|rechnungs)?(?:adresse|anschrift)",
    fr="ville|commune|rue|adresse",
    es="ciudad|localidad|población|calle|dirección|domicilio",
    it="città|comune|indirizzo",
    nl="stad|(?:woon)?plaats|straat|adres",
    pt="cidade|localidade|rua|morada|endereço",
)
_FIRMS = Words(
    en="(?:company|employer|organi[sz]ation)(?: name)?",
    de="firma|arbeitgeber|unternehmen",
    fr="société|entreprise|employeur",
    es="empresa|empleador",
    it="azienda|ditta",
    nl="bedrijf|werkgever",
    pt="empresa|empregador",
)
_HEADINGS = {
    entity_type: re.compile(rf"{jointed(words)}\W?\d?", re.IGNORECASE)
    for entity_type, words in (
        ("PERSON", f"{labels.NAME_FIELD}|{_PEOPLE}"),
        ("LOCATION", _PLACES),
        ("ORGANIZATION", _FIRMS),
    )
}
_BARE_NAME = re.compile("name|nom|nombre|nome|naam", re.IGNORECASE)
# What a list of products has, and a list of their buyers has not.
_CATALOGUE = re.compile(
    r"(?:in.?)?stock|inventory|ean|gtin|upc|msrp|rrp|(?:lager)?bestand|existencias|giacenza|voorraad|estoque",
    re.IGNORECASE,
)
_WORDS = re.compile(r"\w(?:[^\0]*\w)?")
_SCORE, _LEAST_EVIDENCE = 0.6, 0.4
_LONGEST_CELL = 100
_LAST_LATIN_LETTER = "\u02af"
_ASIDE = re.compile(r"[(<\[]")
# Titles and degrees, as in "pan Emil Sus" and "Prof. Ana Ruiz B.Sc.", are in lower case or end in a point.
_NAME_WORD = re.compile(r"(?<!\S)[^\sa-z]\S*+(?<![.,])|(?<!\S)[^\sa-z][^\s.]*(?=,)")


def by_columns(text: str, table: Sequence[Cell], findings: Sequence[Entity]) -> list[Entity]:
    """The findings, with what the headings add to them and what they show to be wrong guesses."""
    columns = defaultdict(list)
    for cell in table:
        if cell.is_aligned and cell.end - cell.start <= _LONGEST_CELL and is_value(text[cell.start : cell.end]):
            columns[cell.header, cell.heading].append(cell)
    headings: dict[tuple[int, int], list[str]] = defaultdict(list)
    for line, heading in columns:
        headings[line].append(heading)
    headed = [(kind, column) for (_, heading), column in columns.items() if (kind := _type_under(heading))]
    if not headed:
        return list(findings)
    named = [found for found in findings if found.entity_type in NAMED_TYPES and found.score >= _LEAST_EVIDENCE]
    people = _offsets(found for found in named if found.entity_type == "PERSON")
    anything = _offsets(named)
    added: list[Entity] = []
    no_name: set[int] = set()
    # Until a column bears it out, a header may be a form's first line, and "Price" in it a surname.
    proven = set()
    for kind, column in headed:
        values = {cell: text[cell.start : cell.end] for cell in column}
        if kind == "PERSON" and _is_of_products(column[0].heading, headings[column[0].header], values.values()):
            no_name |= _offsets(cell for cell in column if _is_in_another_script(values[cell]))
        elif whole := list(_whole_cells(kind, values, people, anything)):
            added += whole
            if 2 * len(whole) >= len(column):
                proven.add(column[0].header)
    no_name |= {at for line in proven for at in _plain_headings(text, line, headings[line])}
    added = _as_sure_as(named, added)
    persons = [found for found in added if found.entity_type == "PERSON"]
    # A customer may well be a firm.
    listed = (found for found in persons if _is_listed_name(text[found.start : found.end]))
    # The tagger often takes a name in a row for a place, which a policy may hide later or not at all.
    wrong = {"PERSON": no_name, "LOCATION": no_name | _offsets(persons), "ORGANIZATION": no_name | _offsets(listed)}
    return [*(piece for found in findings for piece in _outside(text, found, wrong.get(found.entity_type))), *added]


def _whole_cells(kind: str, values: dict[Cell, str], people: set[int], anything: set[int]) -> Iterator[Entity]:
    """A heading alone proves little, since "Name" may head products, and a form's first line passes for a header.

    So half of the column must be found or be listed towns, or the cell be in a script that the tagger cannot read.
    People, towns and firms are named after each other, and taken for each other.
    """

    def is_found(cell: Cell) -> bool:
        evidence = people if kind == "PERSON" and not _is_listed_name(values[cell]) else anything
        is_town = kind == "LOCATION" and _is_listed_town(values[cell])
        return is_town or not evidence.isdisjoint(range(cell.start, cell.end))

    found = set(filter(is_found, values))
    for cell in pausable(list(values)):
        value = values[cell]
        is_foreign = _is_in_another_script(value)
        if is_foreign or (2 * len(found) >= len(values) and (cell in found or not _is_remark(value, kind))):
            span = _name_in(value) if kind == "PERSON" else _unless_note(value, is_foreign or cell in found)
            if span:
                yield Entity(kind, cell.start + span[0], cell.start + span[1], _SCORE, recognizer="column")


def _as_sure_as(named: Iterable[Entity], added: Iterable[Entity]) -> list[Entity]:
    """A name takes the score of the guess that it overrules, or a policy's minimum confidence could drop both."""
    guesses = sorted((found for found in named if found.score < SURE), key=lambda found: found.score)
    scores = {at: found.score for found in guesses for at in range(found.start, found.end)}
    return [
        replace(found, score=max(found.score, *(scores.get(at, 0) for at in range(found.start, found.end))))
        if found.entity_type == "PERSON"
        else found
        for found in added
    ]


def _offsets(stretches: Iterable[Cell | Entity]) -> set[int]:
    return {at for stretch in stretches for at in range(stretch.start, stretch.end)}


def _outside(text: str, found: Entity, offsets: set[int] | None) -> Iterator[Entity]:
    """What is left of a guess without these offsets."""
    if not offsets or found.score >= SURE or offsets.isdisjoint(range(found.start, found.end)):
        yield found
        return
    left = "".join("\0" if at in offsets else text[at] for at in range(found.start, found.end))
    for piece in _WORDS.finditer(left):
        yield replace(found, start=found.start + piece.start(), end=found.start + piece.end())


def _plain_headings(text: str, line: tuple[int, int], headings: Sequence[str]) -> Iterator[int]:
    """Where a header has words such as "Town" or "Price"."""
    for heading in headings:
        is_label = any(words.fullmatch(heading) for words in _HEADINGS.values())
        if is_label or (heading.isalpha() and _is_of_things(heading)):
            for word in re.compile(rf"\b{re.escape(heading)}\b").finditer(text, *line):
                yield from range(*word.span())


def _is_of_things(heading: str) -> bool:
    return names_no_one(heading) or is_quantity(heading) or bool(_CATALOGUE.fullmatch(heading))


def _is_of_products(heading: str, header: Sequence[str], values: Collection[str]) -> bool:
    """A bare "Name" in a catalogue. In doubt it is of people, who also stand among "Shipping" and "Total"."""
    others = [other for other in header if other != heading and other.lower() != "id"]
    if not _BARE_NAME.fullmatch(heading) or not all(map(_is_of_things, others)) or any(map(_is_listed_name, values)):
        return False
    return any(map(_CATALOGUE.fullmatch, others)) or header[0].lower() == "sku"


def _is_listed_name(value: str) -> bool:
    """Two words or more, of which one before the last is a first name."""
    return any(map(lexicon.is_first_name, value.split()[:-1]))


def _type_under(heading: str) -> str | None:
    parts = labels_of(heading)[:2]
    return next((kind for kind, words in _HEADINGS.items() if any(map(words.fullmatch, parts))), None)


def _is_listed_town(value: str) -> bool:
    """Not one such as "Mobile", which may be the next label of a form."""
    return lexicon.fold(value) in lexicon.towns() and not lexicon.is_ordinary_word(value)


def _is_in_another_script(value: str) -> bool:
    return any(letter > _LAST_LATIN_LETTER for letter in value if letter.isalpha())


def _is_remark(value: str, kind: str) -> bool:
    """Such as "Grand Total" or "Remote". But firms, and places of several words, are often named in plain words."""
    words = value.lower().split()
    return (kind == "PERSON" or (kind == "LOCATION" and len(words) == 1)) and all(map(is_plain_word, words))


def _unless_note(value: str, is_likely: bool) -> tuple[int, int] | None:
    """A note is such as "Same as above"."""
    is_note = (value.islower() or is_sentence(value)) and not any(map(str.isdigit, value))
    return (0, len(value)) if is_likely or (any(map(str.isalpha, value)) and not is_note) else None


def _name_in(value: str) -> tuple[int, int] | None:
    label = LIST_LABEL.match(value)
    start = label.end() if label and not label[0][0].isupper() else 0
    named = " " * start + _ASIDE.split(value[start:])[0]
    words = [word for word in _NAME_WORD.finditer(named) if any(map(str.isalpha, word[0]))]
    if not words or any(map(str.isdigit, named)) or is_sentence(named[words[0].start() :].rstrip(".")):
        return None
    return words[0].start(), words[-1].end()

"""Whole cells under a heading such as "Name" or "Town", where the tagger found only most of the column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.detection import lexicon
from engine.detection.doubts import is_plain_word
from engine.detection.headings import labels_of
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
_SCORE, _LEAST_EVIDENCE = 0.6, 0.4
_LONGEST_CELL = 100
_LAST_LATIN_LETTER = "\u02af"
_ASIDE = re.compile(r"[(<\[]")
# Titles and degrees, as in "pan Emil Sus" and "Prof. Ana Ruiz B.Sc.", are in lower case or end in a point.
_NAME_WORD = re.compile(r"(?<!\S)[^\sa-z]\S*+(?<![.,])|(?<!\S)[^\sa-z][^\s.]*(?=,)")


def whole_columns(text: str, table: Sequence[Cell], findings: Sequence[Entity]) -> Iterator[Entity]:
    """A heading alone proves little, since "Name" may head products, and a form's first line passes for a header.

    So half of the column must be found or be listed towns, or the cell be in a script that the tagger cannot read.
    """
    columns = defaultdict(list)
    for cell in table:
        if cell.is_aligned and cell.end - cell.start <= _LONGEST_CELL and is_value(text[cell.start : cell.end]):
            columns[cell.header, cell.heading].append(cell)
    headed = [(kind, column) for (_, heading), column in columns.items() if (kind := _type_under(heading))]
    evidence = {kind: _evidence_of(kind, findings) for kind in dict(headed)}
    for kind, column in headed:
        found = {cell for cell in column if not evidence[kind].isdisjoint(range(cell.start, cell.end))}
        if kind == "LOCATION":
            found |= {cell for cell in column if _is_listed_town(text[cell.start : cell.end])}
        for cell in pausable(column):
            value = text[cell.start : cell.end]
            is_foreign = _is_in_another_script(value)
            if is_foreign or (2 * len(found) >= len(column) and (cell in found or not _is_remark(value, kind))):
                span = _name_in(value) if kind == "PERSON" else _unless_note(value, is_foreign or cell in found)
                if span:
                    yield Entity(kind, cell.start + span[0], cell.start + span[1], _SCORE, recognizer="column")


def _type_under(heading: str) -> str | None:
    parts = labels_of(heading)[:2]
    return next((kind for kind, words in _HEADINGS.items() if any(map(words.fullmatch, parts))), None)


def _evidence_of(kind: str, findings: Sequence[Entity]) -> set[int]:
    """Towns and firms are often named after people, and taken for them."""
    types = {kind} if kind == "PERSON" else NAMED_TYPES
    named = (found for found in findings if found.entity_type in types and found.score >= _LEAST_EVIDENCE)
    return {at for found in named for at in range(found.start, found.end)}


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
    named = _ASIDE.split(value)[0]
    words = [word for word in _NAME_WORD.finditer(named) if any(map(str.isalpha, word[0]))]
    if not words or any(map(str.isdigit, named)) or is_sentence(named[words[0].start() :].rstrip(".")):
        return None
    return words[0].start(), words[-1].end()

import pytest

from engine.detection import detect
from engine.detection.addresses import find_streets, whole_address
from engine.detection.names import find_listed_names, whole_name
from engine.values.entities import Entity


def values(text, *kinds):
    return [text[found.start : found.end] for found in detect(text) if found.entity_type in kinds]


@pytest.mark.parametrize(
    ("before", "address", "after", "found"),
    [
        ("Ship to ", "Flat 2, 18 Orchard Road\nKendal\nLA9 4QT", "\nPhone: none", "18 Orchard Road"),
        ("it goes to ", "77 birch lane apt 4 tulsa ok 74103", " thanks", "77 birch lane"),
        ("Use ", "Lindenweg 4, 79098 Freiburg, Germany", ", and call first.", "Lindenweg 4"),
        ("Meet at the ", "corner of Elm Street and Fifth Avenue", " today", "Elm Street"),
        ("She is in ", "Hove, England", ", I think", "Hove"),
        ("She was in ", "Leeds", " Monday", "Leeds"),
        ("It went to ", "9 Mill Road", " 3 days ago", "9 Mill Road"),
    ],
)
def test_an_address_is_followed_to_its_edges_and_no_further(before, address, after, found):
    text = before + address + after
    start = text.index(found)
    whole = whole_address(text, Entity("LOCATION", start, start + len(found), 0.5), set())
    assert text[whole.start : whole.end] == address


def test_a_street_needs_a_name_between_its_number_and_its_kind():
    text = "we lost 2 on the road to 14 north harbour road"
    assert [text[found.start : found.end] for found in find_streets(text)] == ["14 north harbour road"]


@pytest.mark.parametrize("name", ["dmitri kowalski", "Dmitri Kowalski", "DMITRI KOWALSKI"])
def test_a_listed_first_name_and_surname_are_a_name_in_any_case(name):
    text = f"mark price, bill long, {name}"
    assert [text[found.start : found.end] for found in find_listed_names(text)] == [name]


@pytest.mark.parametrize(
    ("text", "found", "name"),
    [
        ("this is Will Hartigan", "Hartigan", "Will Hartigan"),
        ("ask priya raghunathanam today", "priya", "priya raghunathanam"),
        ("ask Joost van Dijkstra today", "Joost", "Joost van Dijkstra"),
        ("ask Maria Monday", "Maria", "Maria"),
        ("we will bill maria price list", "maria", "maria"),
    ],
)
def test_a_name_takes_in_its_other_parts_only(text, found, name):
    start = text.index(found)
    assert text[slice(*whole_name(text, start, start + len(found)))] == name


@pytest.mark.parametrize("code", ["EMP-777001", "COPD_2291", "ANA-55102", "77-LYON"])
def test_a_fragment_of_a_code_is_not_a_name_or_a_place(code):
    assert values(f"The record for {code} is open.", "PERSON", "LOCATION", "ORGANIZATION") == []


@pytest.mark.parametrize("text", ["hai", "hiii", "okey", "nothanks", "goodmorning", "byee"])
def test_small_talk_typed_in_haste_is_not_a_name(text):
    assert values(text, "PERSON") == []


def test_a_name_that_is_spelled_like_a_greeting_is_hidden():
    assert values("The customer is Hai Nguyen.", "PERSON") == ["Hai Nguyen"]

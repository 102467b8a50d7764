import re

import pytest

from engine.detection import detect


def values(text, *kinds):
    return [text[found.start : found.end] for found in detect(text) if found.entity_type in kinds]


@pytest.mark.parametrize("code", ["EMP-777001", "COPD_2291", "ANA-55102", "77-LYON"])
def test_a_fragment_of_a_code_is_not_a_name_or_a_place(code):
    assert values(f"The record for {code} is open.", "PERSON", "LOCATION", "ORGANIZATION") == []


@pytest.mark.parametrize("text", ["hai", "hiii", "okey", "nothanks", "goodmorning", "byee"])
def test_small_talk_typed_in_haste_is_not_a_name(text):
    assert values(text, "PERSON") == []


def test_a_name_that_is_spelled_like_a_greeting_is_hidden():
    assert values("The customer is Hai Nguyen.", "PERSON") == ["Hai Nguyen"]


@pytest.mark.parametrize(
    ("before", "address", "after"),
    [
        ("Ship to ", "Flat 2, 18 Orchard Road\nKendal\nLA9 4QT", "\nPhone: none"),
        ("it goes to ", "77 birch lane apt 4 tulsa ok 74103", " thanks"),
        ("Use ", "Lindenweg 4, 79098 Freiburg, Germany", ", and call first."),
        ("Ich wohne in der ", "Lindenallee 14, 45127 Essen", "."),
        ("She is in ", "Hove, England", ", I think"),
        ("She was in ", "Leeds", " Monday"),
        ("It went to ", "9 Mill Road", " 3 days ago"),
        ("we lost 2 on the road to ", "14 north harbour road", ""),
    ],
)
def test_an_address_is_found_to_its_edges_and_no_further(before, address, after):
    assert values(before + address + after, "LOCATION") == [address]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("this is Will Hartigan", "Will Hartigan"),
        ("ask priya raghunathanam today", "priya raghunathanam"),
        ("ask Joost van Dijkstra today", "Joost van Dijkstra"),
        ("ask Maria Monday if it came", "Maria"),
        ("send it to DMITRI KOWALSKI", "DMITRI KOWALSKI"),
        ("I attached Imre_Sandoval_contract.pdf", "Imre_Sandoval"),
    ],
)
def test_a_name_is_found_whole_and_alone(text, name):
    assert re.findall(r"[^\W_]+", " ".join(values(text, "PERSON"))) == re.findall(r"[^\W_]+", name)


@pytest.mark.parametrize(
    "text",
    [
        "Die Rechnung wurde doppelt abgebucht, bitte prüfen Sie den Betrag.",
        "Le colis est arrivé ouvert et il manque le chargeur.",
        "Quiero cambiar la fecha de entrega del pedido.",
        "Vorrei disdire l'abbonamento dal mese prossimo.",
        "Mijn bestelling is nog steeds niet bezorgd.",
        "Não consigo entrar na aplicação desde ontem.",
        "Does the credit union take a Visa card?",
        "Do you ship to Peru?",
    ],
)
def test_a_harmless_request_holds_nothing_in_any_language(text):
    assert detect(text) == []


@pytest.mark.parametrize("name", ["Pan", "Pin", "Tan"])
def test_a_surname_that_is_also_a_label_is_a_name(name):
    assert values(f"{name} wants a refund.", "PERSON") == [name]

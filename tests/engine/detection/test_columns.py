import re

import pytest
from faker import Faker

from engine import CAMPMasker
from engine.detection import detect
from engine.detection.columns import by_columns
from engine.detection.tables import cells
from engine.values.entities import Entity


def table_of(heading, values):
    return "\n".join([f"Ticket;{heading};Status", *(f"T{row};{value};open" for row, value in enumerate(values))])


def cells_sent(heading, values):
    rows = CAMPMasker(threshold=0).process_turn(table_of(heading, values), 0).sent_to_llm.splitlines()[1:]
    assert [row.split(";")[2] for row in rows] == ["open"] * len(values)
    return [row.split(";")[1] for row in rows]


@pytest.mark.parametrize(
    ("heading", "locale", "kind"),
    [
        ("name", "zh_CN", "name"),
        ("Customer", "ja_JP", "name"),
        ("Full name", "ko_KR", "name"),
        ("Last name", "en_US", "last_name"),
        ("Ort", "pl_PL", "city"),
        ("City (billing)", "ru_RU", "city_name"),
        ("address_line_1", "en_US", "street_address"),
        ("Employer", "ja_JP", "company"),
    ],
)
def test_every_cell_of_a_named_column_is_hidden(heading, locale, kind):
    fake = Faker(locale)
    fake.seed_instance(3)
    values = [getattr(fake, kind)() for _ in range(25)]

    assert [value for value, sent in zip(values, cells_sent(heading, values), strict=True) if value in sent] == []


def test_titles_and_remarks_stay_beside_a_name():
    sent = cells_sent("Name", ["Ana Ruiz", "Omar Haddad", "Dr. Hope Walls (deceased)"])

    assert sent[2].startswith("Dr. ")
    assert sent[2].endswith(" (deceased)")
    assert not {"Hope", "Walls"} & set(sent[2].split())


@pytest.mark.parametrize(
    ("heading", "found", "notes"),
    [
        ("Name", [], ["Wireless Mouse", "Desk Lamp", "Travel Mug"]),
        ("Contact", ["Ana Ruiz", "Omar Haddad", "Mia Novak"], ["Asked for a Refund", "n/a"]),
        ("Address", ["12 Oak Street", "9 Elm Road", "4 Mill Lane"], ["Same as above", "unknown"]),
        ("Customer", ["Ana Ruiz", "Omar Haddad", "Mia Novak"], ["Anonymous", "No Answer", "Total"]),
        ("Town", ["Leeds", "Manchester", "Bristol"], ["Remote", "Other"]),
        ("Product name", [], ["无线鼠标", "台灯"]),
    ],
)
def test_what_names_no_one_is_kept(heading, found, notes):
    assert cells_sent(heading, [*found, *notes])[len(found) :] == notes


def test_the_labels_of_a_form_are_no_column():
    form = "City\tLeeds\nPriority\tHigh\nDelivery Window\tMorning"

    assert CAMPMasker(threshold=0).process_turn(form, 0).sent_to_llm.endswith(form.partition("\n")[2])


def test_a_name_in_another_script_comes_back():
    masker = CAMPMasker(threshold=0)
    text = table_of("Name", ["唐建华", "林 京助"])

    assert masker.demask_response(masker.process_turn(text, 0).sent_to_llm) == text


def test_an_address_beside_a_name_stays_whole_and_comes_back():
    masker = CAMPMasker(threshold=0)
    text = table_of("Contact", ["Ana Ruiz", "Omar Haddad", "Mia Novak <mia@corp.test>"])
    sent = masker.process_turn(text, 0).sent_to_llm

    assert sent.endswith(">;open")
    assert masker.demask_response(sent) == text


@pytest.mark.parametrize("heading", ["Amount", "Qty", "Price"])
def test_sums_beside_names_are_no_house_numbers(heading):
    text = f"Customer,{heading}\nAna Ruiz,4\nOmar Haddad,3\nMia Novak,12"
    sent = CAMPMasker(threshold=0).process_turn(text, 0).sent_to_llm

    assert [row.split(",")[1] for row in sent.splitlines()] == [heading, "4", "3", "12"]


def test_price_is_still_a_surname_in_a_list_without_a_header():
    sent = CAMPMasker(threshold=0).process_turn("Emma,Price\nOmar,Haddad\nMia,Novak", 0).sent_to_llm

    assert not [name for name in ("Price", "Haddad", "Novak") if name in sent]


@pytest.mark.parametrize(
    ("text", "towns"),
    [
        (table_of("Town", ["Leeds", "York", "Wetwang"]), ["Leeds", "York", "Wetwang"]),
        ("City\tLeeds\nMobile\tyes", []),
    ],
)
def test_listed_towns_give_a_column_away_when_the_tagger_found_none(text, towns):
    assert [text[found.start : found.end] for found in by_columns(text, list(cells(text)), [])] == towns


def found_in(text):
    return {text[found.start : found.end]: found.entity_type for found in detect(text)}


@pytest.mark.parametrize("locale", ["en_US", "it_IT", "pl_PL", "ko_KR"])
def test_names_beside_towns_are_typed_as_names_and_the_headings_stay(locale):
    fake = Faker(locale)
    fake.seed_instance(1)
    rows = {f"{fake.first_name()} {fake.last_name()}": fake.city() for _ in range(12)}

    found = found_in("\n".join(["Town,name", *(f"{town},{name}" for name, town in rows.items())]))

    assert [found.get(name) for name in rows] == ["PERSON"] * len(rows)
    assert not {"Town", "name"} & found.keys()


@pytest.mark.parametrize("header", ["Ort | Name", "Town,Sum", "Street,Town"])
def test_a_guess_at_a_heading_is_cut_back_to_the_cell_below(header):
    text = f"{header}\nSouth Mimms{' | ' if '|' in header else ','}4"
    guess = Entity("LOCATION", 0, text.index("Mimms") + 5, 0.7)

    found = by_columns(text, list(cells(text)), [guess])

    assert {text[each.start : each.end] for each in found} == {"South Mimms"}


def test_a_surname_in_a_forms_first_line_is_no_heading():
    text = "Last name\tPrice\nPlan\tGold\nStatus\tOpen"
    guess = Entity("PERSON", 10, 15, 0.7)

    assert by_columns(text, list(cells(text)), [guess]) == [guess]


def test_a_name_is_as_sure_as_the_guess_that_it_overrules():
    text = "Town,Name\nLeeds,Thomas Gray"

    found = by_columns(text, list(cells(text)), [Entity("LOCATION", 16, 27, 0.68)])

    assert [each for each in found if each.start == 16] == [Entity("PERSON", 16, 27, 0.68)]


def test_a_firm_among_customers_stays_a_firm():
    firm = "Acme Logistics GmbH"

    assert found_in(table_of("Customer", ["Ana Ruiz", "Omar Haddad", firm]))[firm] == "ORGANIZATION"


@pytest.mark.parametrize(
    ("text", "is_hidden"),
    [
        ("Name,Price,Stock\nЧайник,20,3\n无线鼠标,30,1", False),
        ("SKU,Name,Price\nA1,Чайник,20\nB2,无线鼠标,30", False),
        ("Name,Amount\n唐建华,120\nShipping,5\nTotal,125", True),
        ("Name,Role\n唐建华,Lead\nVacant,Agent\nVacant,Agent", True),
        ("Name\tTown\n1. 王伟\tLeeds\n2. 唐建华\tYork", True),
        ("Name,SKU,Qty\n王伟,A1,2\n唐建华,B2,1", True),
        ("SKU,Name,Town\nA1,王伟,Leeds\nB2,唐建华,York", True),
        ("SKU,Customer,Price\nA1,王伟,20\nB2,唐建华,30", True),
        ("SKU,Name,Price\nA1,Omar Haddad,20\nB2,唐建华,30", True),
    ],
)
def test_another_script_under_name_is_kept_only_in_a_list_of_products(text, is_hidden):
    words = re.findall(r"[^\x00-\x7f]+", text)

    assert [word in found_in(text) for word in words] == [is_hidden] * len(words)

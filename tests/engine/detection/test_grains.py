import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.detection import detect
from engine.detection.grains import split_by_grain
from engine.values.entities import Entity, subject_of
from tests.engine.detection.examples import MARK


@pytest.mark.parametrize(
    "example",
    [
        "«address:14 Elm St» «town:Austin» «region:TX» «address:78701»",
        "«address:14 elm st» «town:austin» «region:tx» «address:78701»",
        "«town:Llandeilo» «address:SA19 6TR»",
        "«address:Flat 2», «address:18 Orchard Road»\n«town:Kendal»\n«address:LA9 4QT»",
        "«address:1 Main St Apt 4021» «town:Tulsa» «region:OK»",
        "«address:Calle Mayor 5» «town:Madrid» «region:España»",
        "«address:12, Rue de France»",
        "«address:Washington Street»",
        "«address:5521 Quail Covey Ct»",
        "«address:9 Elm St NE»",
        "«town:New York»",
        "«town:Albany», «region:New York»",
        "«town:Washington», «region:DC»",
        "«town:Lebanon», «region:Ohio»",
        "«town:Parramatta» «region:NSW» «address:2150»",
        "«region:California», «region:USA»",
        "«region:Bayern»",
    ],
)
def test_a_place_is_split_by_grain(example):
    text = MARK.sub(r"\2", example)
    parts = split_by_grain(text, Entity("LOCATION", 0, len(text), 1.0))
    assert [(part.grain, text[part.start : part.end]) for part in parts] == MARK.findall(example)


PIECES = ["14", "Elm", "St", "Austin", "TX", "78701", "SA19 6TR", "New York", "de", " ", " ", ", ", "\n", "-", "(", "é"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_the_parts_of_a_place_cover_each_letter_and_digit_once(text):
    parts = split_by_grain(text, Entity("LOCATION", 0, len(text), 1.0))
    covered = "".join(text[part.start : part.end] for part in parts)
    assert parts
    assert list(filter(str.isalnum, covered)) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("grain", "names"),
    [
        ("well_known", ["Chase", "Lloyds Bank", "T-Mobile", "HMRC", "Geico", "Aer Arann Airways", "Samsung Galaxy"]),
        ("other", ["Chase Dental", "Amazon Plumbing", "Lotus Garden", "Norvale", "Williams", "Okafor", "JKR"]),
    ],
)
def test_an_organisation_is_well_known_only_if_millions_share_it(grain, names):
    grains = {name: split_by_grain(name, Entity("ORGANIZATION", 0, len(name), 1.0))[0].grain for name in names}
    assert grains == dict.fromkeys(names, grain)


def subjects(text):
    parts = (part for found in detect(text) for part in split_by_grain(text, found))
    return {text[part.start : part.end]: subject_of(part.entity_type, part.grain) for part in parts}


@pytest.mark.parametrize(
    ("text", "value", "subject"),
    [
        ("He has an account with Charles Schwab.", "Charles Schwab", "ORGANIZATION.well_known"),
        ("Wells Fargo declined it.", "Wells Fargo", "ORGANIZATION.well_known"),
        ("Refund request from Charles Schwab, who is upset.", "Charles Schwab", "PERSON"),
        ("Is the Jack Henry complaint closed?", "Jack Henry", "PERSON"),
        ("Ralph Lauren has not had his parcel.", "Ralph Lauren", "PERSON"),
        ("Chase is asking about his order.", "Chase", "PERSON"),
        ("The order is for Chase.", "Chase", "PERSON"),
        ("we are shipping to Kerry tomorrow", "Kerry", "PERSON"),
        ("She lives in Georgia.", "Georgia", "LOCATION.region"),
        ("Georgia wants a refund", "Georgia", "PERSON"),
        ("Please email Jordan about it.", "Jordan", "PERSON"),
        ("Traveller Alasdair Meiklejohn, British passport", "Alasdair Meiklejohn", "PERSON"),
        ("It was left at 6 Tanners Ginnel, Ilkley.", "6 Tanners Ginnel", "LOCATION.address"),
    ],
)
def test_a_name_that_several_things_share_is_read_in_its_sentence(text, value, subject):
    assert subjects(text).get(value) == subject


@pytest.mark.parametrize(
    "text",
    [
        "Distance 1,874 km, and the pass mark is 70",
        "going from Silver plan to Gold plan",
        "7 years of Java, Kafka and Kubernetes",
        "We need a Project Coordinator and an Embedded Engineer.",
        "Foley catheter in since Monday",
        "she put it in her cash ISA",
        "we have 2 Large Pizzas, Coke and 3 Business Class Seats",
    ],
)
def test_measures_products_skills_and_jobs_are_no_personal_data(text):
    assert subjects(text) == {}

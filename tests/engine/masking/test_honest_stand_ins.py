"""A stand-in keeps the age, order, country and faults of its value, and a hint is true."""

import re
from datetime import date, datetime, timedelta
from random import Random

import phonenumbers
import pytest
import time_machine
from dateutil.parser import parse
from dateutil.relativedelta import relativedelta
from i18naddress import get_validation_rules
from stdnum import bic, iban
from stdnum.gb import nhs
from stdnum.us import itin

from engine.masking.stand_ins.geography import towns
from engine.masking.tokens import key_of
from engine.values.entities import Treatment

TODAY = date(2026, 3, 20)
SEEDS = [f"seed {number}" for number in range(5)]
REGIONS_KEPT = {"LOCATION.region": Treatment.KEEP}


@pytest.fixture(autouse=True)
def on_a_fixed_day():
    with time_machine.travel(datetime.fromisoformat(f"{TODAY}T12:00")):
        yield


@pytest.fixture
def stand_ins(chat_with):
    def for_each_seed(kind, value, **settings):
        for seed in SEEDS:
            chat = chat_with({value: kind}, secret=seed, **settings)
            assert chat.stand_ins[value] != value == chat.restore(chat.stand_ins[value])
            yield chat.stand_ins[value]

    return for_each_seed


def ages(text):
    readings = (parse(text, dayfirst=first and not text[:4].isdigit()).date() for first in (False, True))
    return [(born <= TODAY, relativedelta(TODAY, born).years) for born in readings]


@pytest.mark.parametrize("shape", ["%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d", "%d %B %Y", "%d/%m/%y"])
def test_a_date_of_birth_keeps_its_age_under_both_readings(chat_with, shape):
    random = Random(shape)
    edges = [TODAY, date(2008, 3, 20), date(2008, 3, 21), date(2008, 3, 4), date(2008, 2, 29), date(2026, 1, 2)]
    for born in [*edges, *(TODAY - timedelta(random.randrange(40 * 365)) for _ in range(15))]:
        real = born.strftime(shape)
        other = chat_with({real: "DATE_OF_BIRTH"}, secret=real).stand_ins[real]
        if other.startswith("["):
            # An infant's age in months cannot be kept under both readings.
            assert born.day <= 12
            assert ages(real)[0][1] < 2
        else:
            assert other != real
            assert ages(other) == ages(real)


def test_dates_of_birth_keep_their_order_or_get_a_placeholder(chat_with):
    random, made_up = Random(1), 0
    for seed in SEEDS * 2:
        days = [str(date(1990, 1, 1) + timedelta(offset)) for offset in random.sample(range(200), 4)]
        sent = chat_with(dict.fromkeys(days, "DATE_OF_BIRTH"), secret=seed).stand_ins
        others = [sent[day] for day in sorted(days) if not sent[day].startswith("[")]
        assert others == sorted(set(others))
        made_up += len(others)
    assert made_up >= 36


@pytest.mark.parametrize("seed", SEEDS)
def test_a_date_stays_equal_to_itself_and_before_an_ordinary_date(chat_with, seed):
    chat = chat_with(dict.fromkeys(["1990-05-14", "14. Mai 1990"], "DATE_OF_BIRTH"), told=False, secret=seed)
    first = date.fromisoformat(chat.say("1990-05-14, covered from 1990-06-01")[:10])
    assert first < date(1990, 6, 1)
    assert re.fullmatch(rf"{first.day}\. \w+ {first.year}", chat.say("14. Mai 1990"))


@pytest.mark.parametrize(
    ("kind", "value", "shape"),
    [
        ("DATE_OF_BIRTH", "1975", r"\[DATE_OF_BIRTH_1\]"),
        ("DATE_OF_BIRTH", "June 2008", r"(April|May|July|August|\w+ber) 2008|\w+uary 2009"),
        ("DATE_OF_BIRTH", "30/02/1990", r"(29|31)/02/1990"),
        ("DATE_OF_BIRTH", "29 February 2001", r"3[01] February 2001"),
        ("DATE_OF_BIRTH", "April 31, 1990", r"(June|September|November) 31, 1990"),
        ("DATE_OF_BIRTH", "1990-14-03", r"1990-1[3-9]-\d\d"),
        ("EMAIL_ADDRESS", "lena@gmial.con", r"[a-z]+@gmial\.con"),
        ("EMAIL_ADDRESS", "lena@hotmial.co.uk", r"[a-z]+@hotmial\.co\.uk"),
        ("EMAIL_ADDRESS", "lena@gmailcom", r"[a-z]+@gmailcom"),
        ("EMAIL_ADDRESS", "lena@whitfield.con", r"[a-z]+@example\.con"),
        ("EMAIL_ADDRESS", "lena@whitfieldcom", r"[a-z]+@example[a-z]{3}"),
        ("EMAIL_ADDRESS", "lena.@@whitfield,com", r"[a-z]+\.@@example,[a-z]{3}"),
        ("EMAIL_ADDRESS", "lena@grail.com", r"[a-z]+@example\.(com|org|net)"),
        ("EMAIL_ADDRESS", "lena@live.acme.con", r"[a-z]+@example\.con"),
        ("EMAIL_ADDRESS", "lena at acme dot com", r"[a-z]+@example\.(com|org|net)"),
        ("PHONE_NUMBER", "415-867-530", r"\d{3}-555-01\d"),
        ("PHONE_NUMBER", "07911 12345", r"07700 900\d\d"),
        ("PHONE_NUMBER", "0612 345 678", r"\[PHONE_NUMBER_1\]"),
        ("IP_ADDRESS", "192.168.1.300", r"192\.168\.\d+\.(2[5-9]|[3-9]\d)\d"),
        ("LOCATION", "Iran", r"\[LOCATION_1\]"),
        ("LOCATION", "Birmingham", r"\[LOCATION_1\]"),
    ],
)
def test_a_stand_in_neither_repairs_nor_guesses(stand_ins, kind, value, shape):
    for other in stand_ins(kind, value):
        assert re.fullmatch(shape, other)


@pytest.mark.parametrize(
    ("kind", "scheme", "valid"),
    [
        ("IBAN_CODE", iban, "GB82WEST12345698765432"),
        ("IBAN_CODE", iban, "ES9121000418450200051332"),
        ("US_ITIN", itin, "912701234"),
        ("SWIFT_BIC", bic, "DEUTDEFF"),
        ("HEALTH_ID", nhs, "9434765919"),
    ],
)
def test_an_identifier_passes_its_check_only_if_the_real_one_does(stand_ins, kind, scheme, valid):
    for value in (valid, valid[:-1], valid[:3] + "4" + valid[4:]):
        for other in stand_ins(kind, value):
            assert (len(other), scheme.is_valid(other)) == (len(value), scheme.is_valid(value))


def test_a_phone_number_keeps_its_country_and_length_and_is_nobodys(chat_with):
    fiction = r"\+(1\d{3}55501|447700900|3363998|49171392|4917604069|467017406|61491570)\d+"
    for region in [
        "US",
        "CA",
        "GB",
        "FR",
        "DE",
        "AU",
        "IT",
        "CG",
        *Random(2).sample(sorted(phonenumbers.SUPPORTED_REGIONS), 30),
    ]:
        real = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
        value = phonenumbers.format_number(real, phonenumbers.PhoneNumberFormat.E164)
        other = chat_with({value: "PHONE_NUMBER"}).stand_ins[value]
        number = phonenumbers.parse(other)
        assert (number.country_code, len(other)) == (real.country_code, len(value))
        assert re.fullmatch(fiction, other) or not phonenumbers.is_valid_number(number)
        assert region not in {"US", "CA"} or phonenumbers.region_code_for_number(number) == region


def test_a_phone_number_gets_a_placeholder_once_its_reserved_range_is_used_up(chat_with):
    sent = chat_with({f"+61 412 345 67{last}": "PHONE_NUMBER" for last in range(6)}).stand_ins.values()
    assert [other[:11] for other in sent] == ["+61 491 570"] * 4 + ["[PHONE_NUMB"] * 2


@pytest.mark.parametrize(
    ("place", "country", "division"),
    [("Fresno", "US", "CA"), ("Paris, Texas", "US", "TX"), ("Lyon", "FR", "84"), ("Cardiff, Wales", "GB", "WLS")],
)
def test_a_town_stays_in_its_region(stand_ins, place, country, division):
    for other in stand_ins("LOCATION", place, treatments=REGIONS_KEPT):
        assert {town[1:3] for town in towns()[key_of(other.split(",")[0])]} == {(country, division)}


@pytest.mark.parametrize(
    ("code", "address"),
    [
        ("94110-1234", {"country_code": "US", "country_area": "CA"}),
        ("SA19 7AB", {"country_code": "GB"}),
        ("M5V 2T6", {"country_code": "CA", "country_area": "ON"}),
    ],
)
def test_a_postcode_is_valid_where_the_real_one_is_and_its_half_comes_back(chat_with, code, address):
    for seed in SEEDS:
        chat = chat_with({code: "LOCATION"}, secret=seed, treatments=REGIONS_KEPT)
        other = chat.stand_ins[code]
        assert all(rule.match(other) for rule in get_validation_rules(address).postal_code_matchers)
        half, real_half = (re.split("[ -]", text)[0] for text in (other, code))
        assert half != real_half == chat.restore(half)


@pytest.mark.parametrize(
    ("kind", "value", "hint"),
    [
        ("DATE_OF_BIRTH", "21 March 2008", "age 17"),
        ("DATE_OF_BIRTH", "05/06/08", "age 17"),
        ("DATE_OF_BIRTH", "June 2008", "age 17"),
        ("DATE_OF_BIRTH", "03/04/2008", ""),
        ("DATE_OF_BIRTH", "2008", ""),
        ("DATE_OF_BIRTH", "21 September 2025", "age 5 months"),
        ("DATE_OF_BIRTH", "14/06/24", ""),
        ("DATE_OF_BIRTH", "31/02/2008", "not a valid date"),
        ("AGE", "34-year-old", "30 to 39"),
        ("AGE", "forty-two", "40 to 49"),
        ("AGE", "18 months", ""),
        ("SALARY", "$60,000", "60,000 to 70,000"),
        ("SALARY", "52k", "50,000 to 60,000"),
        ("SALARY", "64.500,50 €", "60,000 to 70,000"),
        ("SALARY", "50-60k", ""),
        ("FINANCIAL_AMOUNT", "£1.2m", "1,000,000 to 2,000,000"),
        ("FINANCIAL_AMOUNT", "1.250m", ""),
        ("LOCATION", "Bakersfield", "a town in California"),
        ("LOCATION", "Springfield, Illinois", "a town in Illinois"),
        ("LOCATION", "Springfield", ""),
        ("LOCATION", "Berlin, France", ""),
    ],
)
def test_a_hint_is_certain_or_absent(chat_with, kind, value, hint):
    chat = chat_with({value: kind}, treatments={kind: Treatment.GENERALISE, **REGIONS_KEPT})
    assert re.match(rf"\[{kind}_\d(?:, (.*?))?\]", chat.stand_ins[value]).groups("") == (hint,)
    assert chat.restore(chat.stand_ins[value]) == value

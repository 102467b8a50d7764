import re
from ipaddress import ip_address

import pytest
from stdnum import iban

from engine.detection import Pattern
from engine.detection.lexicon import gender_of, is_ordinary_word

SEEDS = [f"seed {number}" for number in range(8)]


@pytest.mark.parametrize(
    ("entity_type", "value", "shape"),
    [
        ("PERSON", "Priya", r"[A-Z][a-z]+"),
        ("PERSON", "TOBIAS WRENFIELD", r"[A-Z]+ [A-Z]+"),
        ("PERSON", "sean o'brien", r"[a-z]+ [a-z]+"),
        ("PERSON", "Dr. José van der Berg Jr.", r"Dr\. \w+ van der \w+ Jr\."),
        ("PERSON", "王伟", r"[A-Z][a-z]+"),
        ("LOCATION", "14 Elm St, Apt 3B, Boulder, CO 80302", r"\d\d \w+ St, Apt \d[A-Z], \w+, [A-Z]{2} \d{5}"),
        ("ORGANIZATION", "Denver Health", r"[A-Z][a-z]+ Health"),
        ("EMAIL_ADDRESS", "priya.r91@gmail.com", r"[a-z]+\.[a-z]\d\d@example\.(com|org|net)"),
        ("USERNAME", "@rthornton88", r"@[a-z]+\d\d"),
        ("PHONE_NUMBER", "(415) 867-5309", r"\(\d{3}\) 555-01\d\d"),
        ("PHONE_NUMBER", "+1.415.867.5309", r"\+1\.\d{3}\.555\.01\d\d"),
        ("PHONE_NUMBER", "+44 7911 123456", r"\+44 7700 900\d{3}"),
        ("PHONE_NUMBER", "two one two, five five five", r"[a-z]+ [a-z]+ [a-z]+, [a-z]+ [a-z]+ [a-z]+"),
        ("DATE_OF_BIRTH", "03/04/1991", r"[01]\d/[12]\d/19(8\d|90)"),
        ("DATE_OF_BIRTH", "25.12.85", r"[12]\d\.[01]\d\.8\d"),
        ("DATE_OF_BIRTH", "1991-03-04", r"19\d\d-[01]\d-[12]\d"),
        ("DATE_OF_BIRTH", "4th of March 1991", r"[12]\d(st|nd|rd|th) of [A-Z][a-z]+ 19\d\d"),
        ("DATE_OF_BIRTH", "March 1991", r"[A-Z][a-z]+ 19\d\d"),
        ("US_ITIN", "912-70-1234", r"9\d\d-7\d-\d{4}"),
        ("TRANSACTION_ID", "TXN-88213AB", r"TXN-\d{5}[A-Z]{2}"),
        ("MEDICAL", "lupus", r"\[MEDICAL_1\]"),
    ],
)
def test_a_stand_in_has_the_shape_of_its_value_and_comes_back_as_it(chat_with, entity_type, value, shape):
    for seed in SEEDS:
        chat = chat_with({value: entity_type}, secret=seed)
        stand_in = chat.stand_ins[value]
        assert re.fullmatch(shape, stand_in)
        assert stand_in != value == chat.restore(stand_in)


def test_addresses_are_reserved_and_ibans_are_valid(chat_with):
    values = {"8.8.4.4": "IP_ADDRESS", "2a00:1450::200e": "IP_ADDRESS", "GB82 WEST 1234 5698 7654 32": "IBAN_CODE"}
    *addresses, account = chat_with(values).stand_ins.values()
    assert [(ip_address(address).version, ip_address(address).is_global) for address in addresses] == [
        (4, False),
        (6, False),
    ]
    assert iban.is_valid(account, check_country=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_person_keeps_one_stand_in_and_relatives_share_a_surname(chat_with, seed):
    values = {"Rebecca Thornton": "PERSON", "James Thornton": "PERSON", "rebecca.thornton@corp.test": "EMAIL_ADDRESS"}
    chat = chat_with({**values, "jthornton": "USERNAME"}, secret=seed)
    (first, last), (his_first, his_last), [email], [handle] = map(str.split, chat.stand_ins.values())
    assert (gender_of(first), gender_of(his_first), his_last) == ("female", "male", last)
    assert email.startswith(f"{first}.{last}@".lower())
    assert handle == f"{his_first[0]}{last}".lower()
    assert chat.say("Rebecca's bank, Ms. THORNTON, rebecca") == f"{first}'s bank, Ms. {last.upper()}, {first.lower()}"


def test_a_name_follows_the_address_that_came_before_it(chat_with):
    email, name = chat_with({"lena.voss@corp.test": "EMAIL_ADDRESS", "Lena Voss": "PERSON"}).stand_ins.values()
    assert email.startswith(name.lower().replace(" ", "."))


def test_stand_ins_differ_between_sessions(chat_with):
    assert len({chat_with({"Priya Nair": "PERSON"}, secret=seed).stand_ins["Priya Nair"] for seed in SEEDS}) == len(
        SEEDS
    )


def test_a_real_name_that_equals_a_stand_in_gets_its_own_and_both_come_back(chat_with):
    chat = chat_with({"Michael Torres": "PERSON"})
    namesake = chat.stand_ins["Michael Torres"]
    other = chat.say(namesake)
    assert other != namesake
    assert chat.restore(chat.sent()) == f"Michael Torres\n{namesake}"


def test_more_people_than_there_are_names_never_merge(chat_with):
    names = [f"Zq{a}{b}{c} Xv{c}{b}{a}" for a in "abcdefghijkl" for b in "abcdefghij" for c in "abcdefghij"]
    chat = chat_with(patterns=(Pattern("PERSON", r"Zq\w+ Xv\w+", 1.0),))
    sent = chat.say("\n".join(names))
    assert len(set(sent.split())) == 2 * len(names)
    assert not any(map(is_ordinary_word, sent.split()))
    assert chat.restore(sent).splitlines() == names

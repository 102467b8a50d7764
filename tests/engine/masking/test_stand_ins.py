import calendar
import json
import re
from datetime import date
from ipaddress import ip_address
from urllib.parse import quote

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
        ("LOCATION", "14 Elm St, Apt 3B, Boulder, 80302", r"\d\d \w+ St, Apt \d[A-Z], \w+, \d{5}"),
        ("ORGANIZATION", "Denver Health", r"[A-Z][a-z]+ Health"),
        ("EMAIL_ADDRESS", "priya.r91@gmail.com", r"[a-z]+\.[a-z]\d\d@example\.(com|org|net)"),
        ("USERNAME", "@rthornton88", r"@[a-z]+\d\d"),
        ("PHONE_NUMBER", "(415) 867-5309", r"\(\d{3}\) 555-01\d\d"),
        ("PHONE_NUMBER", "+1.415.867.5309", r"\+1\.\d{3}\.555\.01\d\d"),
        ("PHONE_NUMBER", "+44 7911 123456", r"\+44 7700 900\d{3}"),
        ("PHONE_NUMBER", "two one two, five five five", r"\[PHONE_NUMBER_1\]"),
        ("DATE_OF_BIRTH", "03/04/1991", r"[01]\d/[12]\d/199\d"),
        ("DATE_OF_BIRTH", "25.12.85", r"[12]\d\.[01]\d\.8\d"),
        ("DATE_OF_BIRTH", "1991-03-04", r"19\d\d-[01]\d-[12]\d"),
        ("DATE_OF_BIRTH", "4th of March 1991", r"[12]\d(st|nd|rd|th) of [A-Z][a-z]+ 19\d\d"),
        ("DATE_OF_BIRTH", "March 1991", r"[A-Z][a-z]+ 19\d\d"),
        ("DATE_OF_BIRTH", "12 de marzo de 1990", r"[12]\d de [a-z]{4,10} de 19\d\d"),
        ("DATE_OF_BIRTH", "3 März 1984", r"[12]\d [A-Z][a-z]{2,8} 198\d"),
        ("DATE_OF_BIRTH", "the twenty-first of July 1976", r"the (\w+teenth|twent\w+(-\w+)?) of [A-Z][a-z]+ 197\d"),
        ("DATE_OF_BIRTH", "1990-07-04T00:00:00Z", r"19\d\d-[01]\d-[12]\dT00:00:00Z"),
        ("DATE_OF_BIRTH", "850314", r"8\d[01]\d[12]\d"),
        ("PHONE_NUMBER", "+33 6 12 34 56 78", r"\+33 6 39 98 \d\d \d\d"),
        ("PHONE_NUMBER", "+61 2 9374 4000", r"\+61 2 5550 \d{4}"),
        ("PERSON", "de la Cruz", r"de la [A-Z][a-z]+"),
        ("PERSON", "Nguyễn Văn Minh", r"[A-Z][a-z]+ [A-Z][a-z]+ [A-Z][a-z]+"),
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


@pytest.mark.parametrize(
    ("mailbox", "shape"),
    [("lena.whitfield", "{0}[.]{1}"), ("lenawhitfield", "{0}{1}"), ("lwhitfield", ".{1}"), ("whitfieldl", "{1}.")],
)
def test_a_name_follows_the_address_that_came_before_it(chat_with, mailbox, shape):
    email, name = chat_with({f"{mailbox}@corp.test": "EMAIL_ADDRESS", "Lena Whitfield": "PERSON"}).stand_ins.values()
    assert re.match(shape.format(*name.lower().split()) + "@", email)


@pytest.mark.parametrize(("owner", "mailbox"), [("Sean O'Brien", "sean.obrien"), ("José Müller", "jose.mueller")])
def test_an_address_follows_a_name_that_it_spells_in_plain_letters(chat_with, owner, mailbox):
    chat = chat_with({owner: "PERSON", f"{mailbox}@corp.test": "EMAIL_ADDRESS"})
    name, email = chat.stand_ins.values()
    assert email.startswith(name.lower().replace(" ", ".") + "@")
    assert chat.restore(f"{name}, {name.split()[1]}") == f"{owner}, {owner.split()[1]}"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_surname_that_is_someone_elses_first_name_stands_in_as_both(chat_with, seed):
    hers, his = chat_with({"Grace Thomas": "PERSON", "Thomas Berg": "PERSON"}, secret=seed).stand_ins.values()
    assert hers.split()[1] == his.split()[0]
    assert gender_of(his.split()[0]) == "male"


@pytest.mark.parametrize("escape", [json.dumps, quote])
def test_a_name_is_hidden_where_json_or_a_url_escapes_its_letters(chat_with, escape):
    chat = chat_with({"José Müller": "PERSON"})
    assert chat.mask(escape("José Müller")) == escape(chat.stand_ins["José Müller"])


@pytest.mark.parametrize(
    ("name", "respelt"), [("O'Brien", "OBrien"), ("O'Brien", "O&#39;Brien"), ("Müller", "Mueller"), ("Søren", "Soren")]
)
def test_a_name_is_hidden_in_its_plain_spelling(chat_with, name, respelt):
    assert respelt[-4:] not in chat_with({name: "PERSON"}).mask(f"Write to {respelt}.")


def test_one_word_forms_of_a_name_are_hidden_whichever_stand_in_is_drawn(chat_with):
    text = "the Hartigans, mhartigan, MaeveHartigan"
    for seed in range(40):
        chat = chat_with({"Maeve Hartigan": "PERSON"}, secret=str(seed))
        assert "artigan" not in chat.mask(text)
        assert chat.restore(chat.mask(text)) == text


def test_a_name_is_hidden_whatever_joins_its_words(chat_with):
    assert "Ann" not in chat_with({"Ann・Voss": "PERSON"}).mask("Ann・Voss")
    assert "a・b" not in chat_with({"a・b77": "USERNAME"}).mask("it is a・b77")


@pytest.mark.parametrize("shape", ["**{0}** _{1}_", "{0}_{1}.pdf", r"{0}\t{1}", r"{1}\u00a0{0}"])
def test_markup_between_the_words_of_a_name_survives_restoring(chat_with, shape):
    chat = chat_with({"Renée O'Hara": "PERSON"})
    assert chat.restore(shape.format(*chat.stand_ins["Renée O'Hara"].split())) == shape.format("Renée", "O'Hara")


@pytest.mark.parametrize("shape", ["%m/%d/%y", "%d-%b-%y", "%d %B", "%B %Y", "%Y%m%d"])
def test_a_date_comes_back_in_the_format_that_the_reply_chose(chat_with, shape):
    chat = chat_with({"1985-03-14": "DATE_OF_BIRTH"})
    other = date.fromisoformat(chat.stand_ins["1985-03-14"])
    assert chat.restore(other.strftime(shape)) == date(1985, 3, 14).strftime(shape)


def test_a_phone_number_comes_back_by_its_ending_or_with_an_exit_code(chat_with):
    chat = chat_with({"+44 7911 123456": "PHONE_NUMBER"})
    other = chat.stand_ins["+44 7911 123456"]
    assert (
        chat.restore(f"00{other[1:]}, the phone ending in {other[-4:]}") == "0044 7911 123456, the phone ending in 3456"
    )


def test_the_ending_of_a_known_phone_number_is_hidden_only_where_it_is_one(chat_with):
    chat = chat_with({"(415) 867-5309": "PHONE_NUMBER"})
    ending = chat.stand_ins["(415) 867-5309"][-4:]
    assert chat.mask("the line ending in 5309 made 5309 calls") == f"the line ending in {ending} made 5309 calls"


@pytest.mark.parametrize(
    ("value", "entity_type"), [("415-867-5309, charlotte97", "PHONE_NUMBER"), ("Charlotte 3/14/1985", "DATE_OF_BIRTH")]
)
def test_a_name_that_was_detected_as_part_of_a_number_is_replaced_too(chat_with, value, entity_type):
    chat = chat_with({value: entity_type})
    assert "charlotte" not in chat.stand_ins[value].lower()
    assert chat.restore(chat.stand_ins[value]) == value


def test_a_short_postcode_that_was_detected_apart_from_its_town_comes_back(chat_with):
    chat = chat_with({"Wollongong": "LOCATION", "2500": "LOCATION"}, told=False)
    sent = chat.say("Send it to Wollongong 2500 today")
    assert "2500" not in sent
    assert chat.restore(sent) == "Send it to Wollongong 2500 today"


def test_an_ordinary_date_that_equals_a_stand_in_does_not_come_back_as_the_birthday(chat_with):
    chat = chat_with({"March 14, 1985": "DATE_OF_BIRTH"})
    text = f"It shipped on {chat.stand_ins['March 14, 1985'].split(',')[0]}."
    assert chat.restore(chat.say(text)) == text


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


@pytest.mark.parametrize(
    ("entity_type", "pattern", "whole", "short"),
    [
        ("PHONE_NUMBER", r"415-\d+-\d+", "415-{0}", [f"867-{5000 + number}" for number in range(130)]),
        (
            "DATE_OF_BIRTH",
            r"\w+ \d+, \d+",
            "{0}, {1}",
            [f"{month} {day}" for month in calendar.month_name[1:] for day in range(1, 21)],
        ),
    ],
)
def test_short_forms_stay_hidden_and_apart_when_their_range_is_used_up(chat_with, entity_type, pattern, whole, short):
    chat = chat_with(patterns=(Pattern(entity_type, pattern, 1.0),))
    chat.say(" and then ".join(map(whole.format, short, range(1700, 2000))))
    masked = list(map(chat.mask, short))
    assert not any(map(str.__eq__, masked, short))
    assert list(map(chat.restore, masked)) == short


def test_more_people_than_there_are_names_never_merge(chat_with):
    names = [f"Zq{a}{b}{c} Xv{c}{b}{a}" for a in "abcdefghijkl" for b in "abcdefghij" for c in "abcdefghij"]
    chat = chat_with(patterns=(Pattern("PERSON", r"Zq\w+ Xv\w+", 1.0),))
    sent = chat.say("\n".join(names))
    assert len(set(sent.split())) == 2 * len(names)
    assert not any(map(is_ordinary_word, sent.split()))
    assert chat.restore(sent).splitlines() == names

from datetime import date

import pytest
from babel.dates import format_date

from engine.masking.inflection import bases_of, inflected_like
from engine.masking.tokens import key_of
from engine.masking.written_dates import find_dates

BORN = date(1988, 3, 4)
SENTENCES = {
    "en": "She was born on {}, as it says.",
    "en_GB": "She was born on {} in the north.",
    "de": "Sie ist am {} geboren.",
    "fr": "Elle est née le {} et pas avant.",
    "es": "Ella nació y está en el registro el {} sin duda.",
    "pt": "Ela não nasceu em outro dia, mas em {} sem dúvida.",
    "it": "Lei è nata il {} e non prima.",
    "nl": "Zij is op {} geboren.",
    "pl": "Urodziła się w dniu {} roku.",
    "ru": "Она родилась {} в городе.",
    "ja": "生年月日は{}です。",
}


def told_the_date(chat_with, secret):
    chat = chat_with({BORN.isoformat(): "DATE_OF_BIRTH"}, secret=secret)
    return chat, date.fromisoformat(chat.stand_ins[BORN.isoformat()])


@pytest.mark.parametrize("locale", SENTENCES)
def test_a_date_is_restored_in_the_language_of_the_reply_and_hidden_again_when_resent(chat_with, locale):
    for secret in "abcdefgh":
        chat, made_up = told_the_date(chat_with, secret)
        written, real = (SENTENCES[locale].format(format_date(day, "long", locale)) for day in (made_up, BORN))

        assert chat.restore(*written) == real
        assert chat.hear(written) == real
        assert format_date(BORN, "long", locale) not in chat.sent()
        assert str(made_up.day) in chat.sent().splitlines()[-1]


@pytest.mark.parametrize("text", ["It is set to 4 now", "Sie ist am 4 dran", "It ran out on 4 days"])
def test_a_word_that_is_a_month_in_another_language_is_no_date(text):
    assert list(find_dates(text, lambda english: "5 March")) == []


@pytest.mark.parametrize("shape", ["yyyy/M/d", "d.M.yyyy", "MMMM 'the' d, ''yy", "yyyy MMM d", "d-MMM-yyyy"])
def test_a_date_is_restored_in_another_order(chat_with, shape):
    chat, made_up = told_the_date(chat_with, "seed")
    shown = chat.restore(*f"It is {format_date(made_up, shape, 'en')} now.")
    assert (
        shown.replace(".0", ".").replace("/0", "/").replace(" 0", " ") == f"It is {format_date(BORN, shape, 'en')} now."
    )


def test_another_date_is_left_alone(chat_with):
    chat, _ = told_the_date(chat_with, "seed")
    text = "Der Vertrag endet am 2. Mai 2031, oder el 3 de junio de 2030."
    assert chat.restore(*text) == text


@pytest.mark.parametrize(
    ("written", "base", "other", "expected"),
    [
        ("Bairds", "Baird", "Müller", "Müllers"),
        ("Bairds", "Baird", "Torres", "Torres"),
        ("Bairdowi", "Baird", "Nowak", "Nowakowi"),
        ("Bairda", "Baird", "Kowalski", "Kowalski"),
        ("Lipinskiej", "Lipinska", "Kowalska", "Kowalskiej"),
        ("Lipinskiego", "Lipinski", "Kowalski", "Kowalskiego"),
        ("Lipinskiej", "Lipinska", "Nowak", "Nowak"),
    ],
)
def test_an_ending_is_carried_over_where_the_names_end_alike(written, base, other, expected):
    assert key_of(base) in bases_of(key_of(written))
    assert inflected_like(written, base, other) == expected


def test_an_inflected_surname_is_restored_and_hidden_again_when_resent(chat_with):
    for secret in "abcdefgh":
        chat = chat_with({"Anna Müller": "PERSON"}, secret=secret)
        surname = chat.stand_ins["Anna Müller"].split()[-1]
        reply = f"Das ist Frau {surname}s Vertrag."

        assert chat.restore(*reply) == chat.hear(reply) == "Das ist Frau Müllers Vertrag."
        assert "Müller" not in chat.sent()
        assert f"Frau {surname}" in chat.sent()


def flagged(chat, reply):
    chat.hear(reply)
    message = chat.history[-1]
    return [message.text[start:end] for start, end in chat.conversation.unrestored(message)]


def test_what_looks_like_a_stand_in_and_was_not_restored_is_flagged(chat_with):
    chat = chat_with({"Anna Müller": "PERSON", "K48201937": "PASSPORT", "asthma": "MEDICAL"})
    surname, number = chat.stand_ins["Anna Müller"].split()[-1], chat.stand_ins["K48201937"]
    odd = ["[MEDICAL_2]", "[NOMBRE_1]", "[PERSON]", "AGE_3", f"{surname}haus", number[2:]]

    assert flagged(chat, f"[MEDICAL_1] of {surname}: {', '.join(odd)}.") == odd


def test_an_ordinary_reply_is_not_flagged(chat_with):
    chat = chat_with({"Anna Müller": "PERSON", "K48201937": "PASSPORT"})
    reply = f"Dear {chat.stand_ins['Anna Müller']}, see [our terms](https://example.com), [1] and pay $1,250 by 2031."
    assert flagged(chat, reply) == []


@pytest.mark.parametrize("locale", ["ar", "he", "vi", "hi", "lt", "hr"])
def test_a_date_in_a_language_that_is_not_restored_is_flagged(chat_with, locale):
    for secret in "abcd":
        chat, made_up = told_the_date(chat_with, secret)
        written = format_date(made_up, "long", locale)
        assert flagged(chat, written) or chat.history[-1].text != written
        assert not flagged(chat, f"It took {made_up.day} days in {made_up.year}.")
        assert flagged(chat, f"{made_up:%m/%Y} or {made_up:%d%m%y}") == [f"{made_up:%m/%Y}", f"{made_up:%d%m%y}"]


@pytest.mark.parametrize("ending", ["owi", "ami", "ego", "ova", "em"])
def test_an_inflected_name_streams_as_it_is_stored(chat_with, ending):
    for secret in "abcd":
        chat = chat_with({"Anna Müller": "PERSON"}, secret=secret)
        reply = f"Panu {chat.stand_ins['Anna Müller'].split()[-1]}{ending} tak"
        assert chat.restore(*reply) == chat.hear(reply)


@pytest.mark.parametrize("hint", [", age 17", " age 17", " (age 17)", " - age 17"])
def test_a_placeholder_is_restored_however_its_hint_is_set_off(chat_with, hint):
    chat = chat_with({"14/03/2009": "DATE_OF_BIRTH"}, treatments={"DATE_OF_BIRTH": "generalise"})
    reply = f"Born [DATE_OF_BIRTH_1{hint}]."
    assert chat.restore(*reply) == chat.hear(reply) == "Born 14/03/2009."

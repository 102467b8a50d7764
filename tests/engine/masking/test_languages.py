import re

import pytest

from engine import Conversation, Policy, SessionState
from engine.masking.pairs import Pair
from engine.masking.stand_ins.geography import towns
from engine.masking.stand_ins.name_lists import first_names, last_names, listed
from engine.masking.tokens import key_of
from engine.values.entities import Entity

FRAMES = {
    "de": "Es geht um {}, und wir haben noch keine Antwort.",
    "fr": "Il est question de {}, et nous n'avons pas de réponse.",
    "es": "Se trata de {}, y todavía no tenemos una respuesta.",
    "it": "Si tratta di {}, e non abbiamo ancora una risposta.",
    "nl": "Het gaat om {}, en we hebben nog geen antwoord.",
    "pt": "Estamos a falar de {}, e ainda não temos uma resposta.",
    "en": "This is about {}, and we have no answer yet.",
}


@pytest.fixture
def told(monkeypatch):
    """A protected conversation that was told one value, and detects nothing afterwards."""

    def tell(language, value, kind="PERSON", *, title="", seed=0):
        conversation = Conversation(Policy(threshold=0), SessionState(secret=f"{seed:064}"))
        text = FRAMES[language].format(title + value)
        found = [Entity(kind, text.index(value), text.index(value) + len(value), 0.9)]
        monkeypatch.setattr("engine.extraction.detect", lambda text, **_: found)
        conversation.screen(text, 0)
        monkeypatch.setattr("engine.extraction.detect", lambda text, **_: [])
        return conversation

    return tell


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("language", "title", "name", "gender"),
    [
        ("de", "", "Sabine Hartung", "female"),
        ("de", "Herrn ", "Kim Hartung", "male"),
        ("fr", "", "Jean Dubreuil", "male"),
        ("es", "", "Lucía Ortega", "female"),
        ("it", "", "Gianluca Ferraro", "male"),
        ("nl", "mevrouw ", "Anouk Verhoeven", "female"),
        ("pt", "", "João Teixeira", "male"),
        ("en", "", "Sabine Hartung", "female"),
    ],
)
def test_a_name_follows_the_language_and_keeps_its_gender(told, language, title, name, gender, seed):
    conversation = told(language, name, title=title, seed=seed)
    first, last = conversation.stand_in(1).split()
    assert first in listed(f"first_names_{gender}", language)
    assert last in listed("last_names", language)
    assert conversation.restore(f"{first} {last}; {last.upper()}").text == f"{name}; {name.split()[1].upper()}"


@pytest.mark.parametrize("language", FRAMES)
def test_each_language_has_names_enough(language):
    assert min(len(first_names("female", language)), len(first_names("male", language))) >= 40
    assert len(last_names(language)) >= 60


def test_a_genitive_comes_back(told):
    conversation = told("de", "Sabine Hartung")
    first = conversation.stand_in(1).split()[0]
    assert conversation.restore(f"Das ist {first}s Vertrag.").text == "Das ist Sabines Vertrag."


@pytest.mark.parametrize(
    ("language", "kind", "value", "shape"),
    [
        ("de", "LOCATION", "Lindenallee 14", r"(\w+)allee \d\d"),
        ("de", "LOCATION", "Hartunger Straße 5", r"(\w+) Straße \d"),
        ("fr", "LOCATION", "12 impasse Dubreuil", r"\d\d impasse (\w+)"),
        ("es", "LOCATION", "Paseo Zorrilla 8", r"Paseo (\w+) \d"),
        ("nl", "LOCATION", "Prinsengracht 263", r"(\w+)gracht \d+"),
        ("pt", "LOCATION", "Travessa Teixeira 3", r"Travessa (\w+) \d"),
        ("de", "ORGANIZATION", "Bäckerei Hartung KG", r"Bäckerei (\w+) KG"),
        ("es", "ORGANIZATION", "Talleres Ortega S.L.", r"Talleres (\w+) S\.L\."),
        ("it", "ORGANIZATION", "Ferraro S.r.l.", r"(\w+) S\.r\.l\."),
    ],
)
def test_a_street_or_firm_follows_the_language(told, language, kind, value, shape):
    conversation = told(language, value, kind)
    stand_in = conversation.stand_in(1)
    assert re.fullmatch(shape, stand_in)[1] in last_names(language)
    assert conversation.restore(stand_in).text == value


@pytest.mark.parametrize(
    ("language", "town", "country"),
    [("de", "München", "DE"), ("de", "Halle", "DE"), ("nl", "Halle", "BE"), ("it", "Roma", "IT"), ("de", "Lyon", "FR")],
)
def test_a_town_stays_in_its_country(told, language, town, country):
    assert towns()[key_of(told(language, town, "LOCATION").stand_in(1))][0].country == country


@pytest.mark.parametrize(
    ("language", "name", "later"),
    [
        ("de", "Anna Koch", "Der Koch ist krank, und Frau «Koch» sucht einen neuen Koch."),
        ("de", "Anna Koch", "Hat «koch» schon bezahlt? «Koch» ist nicht da."),
        ("de", "Sabine Koch", "Das ist «Sabines» Vertrag, nicht «Kochs»."),
        ("de", "Anna Koch", "Der Koch sagt, das war kalt."),
        ("de", "Anna Klein", "Der Schuh ist zu klein, sagt «Klein»."),
        ("de", "Anna Freundlich", "Schreibe eine Antwort an «Freundlich»."),
        ("fr", "Luc Petit", "Il y a un petit retard pour M. «Petit»."),
        ("fr", "Luc Petit", "Petit problème avec le colis. «Petit» veut une réponse."),
        ("fr", "Luc Petit", "je crois que «petit» a déjà payé"),
        ("fr", "Luc Petit", "What did we promise «petit» last week?"),
        ("es", "Ana Blanco", "La señora «Blanco» quiere el modelo blanco y no el negro."),
        ("es", "Ana Ortega", "no sé si «ortega» lo tiene"),
        ("it", "Luca Rossi", "I pantaloni rossi sono per il signor «Rossi»."),
        ("nl", "Jan de Wit", "De kast is wit, maar meneer de «Wit» wil een andere."),
        ("nl", "Ben Visser", "Ik ben er morgen niet, zegt «Ben»."),
        ("pt", "Rui Branco", "O cliente quer o modelo branco, disse o senhor «Branco»."),
    ],
)
def test_an_everyday_word_is_not_the_customer(told, language, name, later):
    conversation = told(language, name)
    message = conversation.screen(later.replace("«", "").replace("»", ""), 1).message

    sent = conversation.protect([message]).messages[-1]

    assert "".join(f"«{piece}»" if span else piece for piece, span in message.pieces()) == later
    assert conversation.restore(sent.text).text == message.text


def test_a_stored_stand_in_stays_and_is_not_restored_as_an_everyday_word():
    state = SessionState()
    value_id = state.registry.add(Entity("PERSON", 0, 7, 0.9), "Hartung")
    state.vault.add(value_id, "PERSON", [Pair("Hartung", "Koch")])
    state.vault.add_word("hartung", "Koch")
    conversation = Conversation(Policy(from_first_message={"PERSON"}), SessionState.from_dict(state.to_dict()))

    reply = conversation.restore("Das ist nicht der Koch, sondern Frau Koch. Kochen kann sie auch.")

    assert reply.text == "Das ist nicht der Koch, sondern Frau Hartung. Kochen kann sie auch."
    assert conversation.unrestored(reply) == []


def test_the_m_of_monsieur_is_no_initial(told):
    assert told("fr", "M. Dubreuil").stand_in(1).startswith("M. ")
    conversations = (told("fr", "Luc Dubreuil", seed=seed) for seed in range(200))
    conversation = next(each for each in conversations if each.stand_in(1).startswith("M"))
    assert conversation.restore(f"M. {conversation.stand_in(1).split()[1]}").text == "M. Dubreuil"


def test_the_name_in_an_address_is_an_everyday_word_too(told):
    conversation = told("de", "sabine.koch@web.de", "EMAIL_ADDRESS")
    message = conversation.screen("Der Koch ist krank, sagt Frau Koch.", 1).message
    assert [message.text[span.start - 5 : span.end] for span in message.spans] == ["Frau Koch"]

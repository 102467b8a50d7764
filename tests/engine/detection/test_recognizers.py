import json
import re

import pytest

from engine import CAMPMasker, CAMPSession, Policy, Treatment
from engine.detection import Pattern, analyzer, detect, find_blocked
from engine.detection.overlaps import as_typed, resolve
from engine.detection.reading import read
from engine.detection.rules import blocked_rules, other_rules
from engine.detection.rules.words import LANGUAGES
from tests.engine.detection.recognizer_examples import EXAMPLES, LABELLED
from tests.engine.detection.test_streaming import assert_settled_part_is_final
from tests.engine.detection.worded_examples import WORDED

RULE_SETS = {each.name: rules for rules in (blocked_rules(), other_rules()) for each in rules.recognizers}
CASES = [(name, example) for table in (EXAMPLES, WORDED) for name, examples in table.items() for example in examples]
QUESTIONS = (
    *("What is your {}?", "Wie lautet Ihre {}?", "Quel est votre {} ?", "¿Cuál es su {}?"),
    *("Qual è il suo {}?", "Wat is uw {}?", "Qual é o seu {}?"),
)
REPLIES = ("it's {}", "Ja, die ist {}", "c'est le {}", "Sí, es {}", "certo, è {}", "dat is {}", "é o {}, obrigado")
SENTENCES = (
    *("my {} is {}.", "meine {} lautet {}.", "mon {} est {}.", "mi {} es {}."),
    *("il mio {} è {}.", "mijn {} is {}.", "o meu {} é {}."),
)


def unmarked(example):
    return re.sub("[⟦⟧]", "", example)


def values(text, **options):
    return [(found.entity_type, text[found.start : found.end]) for found in detect(text, **options)]


@pytest.mark.parametrize("name", RULE_SETS)
def test_every_recognizer_has_an_example_and_a_non_match(name):
    assert {"⟦" in example for example in EXAMPLES.get(name, ())} == {True, False}


@pytest.mark.parametrize(
    "name",
    [
        *("labelled national number", "labelled card number", "account number", "security code", "password"),
        *("security answer", "labelled key", "one-time code", "phone number", "username", "postcode", "passport"),
        *("driving licence", "transaction ID", "health number", "customer number", "date of birth", "age", "salary"),
    ],
)
def test_a_recognizer_that_needs_a_label_has_one_in_every_language(name):
    (recognizer,) = (each for each in analyzer._analyzer().get_recognizers() if each.name == name)
    assert {language for words in recognizer.context for language, some in words.by_language.items() if some} == {
        *LANGUAGES
    }


def test_presidio_knows_each_by_its_own_name():
    names = [each.name for each in analyzer._analyzer().get_recognizers()]
    assert len(names) == len(set(names))
    assert set(RULE_SETS) <= set(names)


@pytest.mark.parametrize(("name", "example"), CASES)
def test_a_recognizer_finds_exactly_its_marked_values(name, example):
    text = unmarked(example)
    plain = read(text)
    own = (found for found in RULE_SETS[name].find(plain.text) if found.recognizer == name)
    for found in reversed(resolve(text, as_typed(plain, own))):
        text = f"{text[: found.start]}⟦{text[found.start : found.end]}⟧{text[found.end :]}"
    assert text == example


@pytest.mark.parametrize("example", [example for name, example in CASES if RULE_SETS[name] is blocked_rules()])
def test_a_streamed_reply_lets_no_part_of_a_value_out(example):
    for length in range(len(text := unmarked(example)) + 1):
        assert_settled_part_is_final(text, length)


@pytest.mark.parametrize("at", range(len(LANGUAGES)), ids=LANGUAGES)
@pytest.mark.parametrize(("kind", "value", "labels"), LABELLED, ids=[row[0] for row in LABELLED])
def test_a_label_works_in_prose_forms_json_tables_and_questions(kind, value, labels, at):
    label = labels.split("|")[at]
    camel = re.sub(r" (\w)", lambda space: space[1].upper(), label)
    for text in (
        SENTENCES[at].format(label, value),
        f"{label.upper() if kind != 'AGE' else label} : {value}\nStatus : ok",
        *(json.dumps({key: value}, ensure_ascii=False) for key in (label.replace(" ", "_"), camel)),
        f"Status;{label};Total\nok;{value};2",
    ):
        assert (kind, value) in values(text), text
    assert (kind, value) in values(REPLIES[at].format(value), previous=[QUESTIONS[at].format(label)])


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("What is your mother's maiden name?", "It's Okafor", "Okafor"),
        ("Security question: what was your first school?", "hillcrest primary", "hillcrest primary"),
        ("Wie lautet die Antwort auf Ihre Sicherheitsfrage?", "Bello", "Bello"),
        ("¿Cuál es el nombre de su primera mascota?", "es Toby", "Toby"),
        ("What is your mother's maiden name?", "I don't remember", None),
        ("How do I change my security question?", "anyone there", None),
    ],
)
def test_the_answer_to_a_security_question_is_a_credential(question, reply, answer):
    found = [value for kind, value in values(reply, previous=[question]) if kind == "CREDENTIAL"]
    assert found == [answer] * bool(answer)


@pytest.mark.parametrize("question", ["Wie lautet die Bestellnummer?", "¿Cuál es el número de pedido?"])
def test_a_reference_that_was_asked_for_stays(question):
    assert values("55910274", previous=["Konto, cuenta", question]) == []


@pytest.mark.parametrize(
    ("earlier", "text", "is_blocked"),
    [
        ("Her customer number is 4471 8823.", "Is 4471 8823 valid?", False),
        ("Check the account of customer number 4471 8823", "Is 4471 8823 valid?", False),
        ("Customer number 4471 8823 has a billing problem.", "4471 8823", False),
        ("Customer number 4471 8823 has a billing problem.", "55829934", True),
        ("Customer number 4471 8823 has a billing problem.", "The account number is 4471 8823", True),
        ("Customer number 4471 8823. What is the account number?", "4471 8823", True),
    ],
)
def test_a_known_customer_number_is_not_guessed_to_be_an_account(earlier, text, is_blocked):
    masker = CAMPMasker(threshold=0)
    masker.process_turn(earlier, 0)
    sent = masker.process_turn(text, 1).sent_to_llm
    assert ("[BLOCKED]" in sent) == is_blocked
    assert not re.search("4471 8823|55829934", sent)


def test_a_bare_number_about_money_is_blocked_though_it_could_be_a_mobile():
    assert values("616058980", previous=["There is a charge that I do not know"]) == [("ACCOUNT_NUMBER", "616058980")]


@pytest.mark.parametrize("example", EXAMPLES["labelled national number"] + EXAMPLES["national number"])
def test_a_national_number_is_blocked_under_its_own_type(example):
    text = unmarked(example)
    found = [(each.entity_type, text[each.start : each.end]) for each in find_blocked(text)]
    assert found == [("NATIONAL_ID", value) for value in re.findall("⟦(.*?)⟧", example)]


@pytest.mark.parametrize(
    ("text", "shape"),
    [("geboren op 3 mrt. 1975", r"\d\d? [a-z]{3}\. 19\d\d"), ("née le 1er août 1975", r"(?:1er|\d\d?) \w+ 19\d\d")],
)
def test_a_date_of_birth_in_another_language_is_replaced_by_a_date(text, shape):
    sent = CAMPMasker(threshold=0).process_turn(text, 0).sent_to_llm
    assert re.search(rf" {shape}\Z", sent)
    assert not sent.endswith(text.split(" ", 2)[2])


def test_a_policy_with_its_own_national_id_still_opens_and_now_blocks_it():
    saved = Policy(patterns=(Pattern("NATIONAL_ID", r"\bKT\d{6}\b"),)).to_dict()
    policy = Policy.from_dict({**saved, "treatments": {"NATIONAL_ID": "pseudonym"}})
    assert policy.treatment("NATIONAL_ID") is Treatment.BLOCK
    assert CAMPMasker(policy=policy).process_turn("it is KT204177", 0).sent_to_llm == "it is [BLOCKED]"


def test_a_session_that_held_its_own_national_id_sends_it_no_more():
    sent = []

    def model(messages):
        sent.append(json.dumps(messages))
        return "ok"

    policy = Policy(patterns=(Pattern("OLD_ID", r"\bKT\d{6}\b"),), treatments={"OLD_ID": Treatment.KEEP})
    session = CAMPSession.wrap_messages(model, policy=policy, redact_blocked=True)
    session.chat("it is KT204177")
    saved = json.loads(json.dumps(session.to_dict()).replace("OLD_ID", "NATIONAL_ID"))
    CAMPSession.from_dict(saved, model).chat("and now?")
    assert ["KT204177" in request for request in sent] == [True, False]

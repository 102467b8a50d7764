"""A hidden value stays hidden however it is written, and is one value. The real detector reads every message."""

import json
from dataclasses import replace
from random import Random

import pytest

from engine import PRESETS, Conversation, Message, Policy, Role, SessionState
from engine.detection import Pattern
from engine.masking.last_check import find_leak
from engine.masking.rewriter import Rewriter

STRICT = PRESETS["Strict"]
CONTEXTS = [
    *("Is {} enough for the gold card?", "{} seems low", "{}", "what is {}/12", "between 7-{} or so", "Ann,{},yes"),
    *(
        '{{"x":{}}}',
        "| a | **{}** |",
        "in that case {} works.",
        "roughly ~{} (gross)",
        "one:\n{}\nnext",
        "x={};",
        "Can we invoice {}?",
    ),
]


class Desk:
    def __init__(self, policy, *texts):
        self.conversation, self.history = Conversation(policy, SessionState("seed")), []
        for text in texts:
            self.say(text)

    def reopen(self, **settings):
        state = SessionState.from_dict(json.loads(self.stored()))
        self.conversation = Conversation(replace(self.conversation.policy, **settings), state)

    def stored(self):
        return json.dumps(self.conversation.state.to_dict())

    def say(self, text):
        self.reopen()
        self.history.append(self.conversation.screen(text, len(self.history)).message)
        return self.sent()[-1]

    def hear(self, text):
        self.history.append(self.conversation.restore(text))
        return self.sent()[-1]

    def hide(self, text, kind):
        self.conversation.hide(text, kind, self.history)
        self.history = list(map(self.conversation.redact, self.history))

    def sent(self):
        return [message.text for message in self.conversation.protect(self.history).messages[1:]]

    def leak_in(self, text):
        return find_leak(Rewriter(self.conversation.policy, self.conversation.state), Message(Role.USER, text))


def spellings(amount):
    grouped = f"{amount:,}"
    scaled = [f"{amount / 1000:g}{word}" for word in ("k", "K", " thousand")] if amount < 10**6 else []
    scaled = scaled or [f"{amount / 10**6:g}{word}" for word in ("m", " million")]
    marks = [grouped.replace(",", mark) for mark in ".' \u202f"]
    return [str(amount), grouped, f"${grouped}", f"{grouped}.00", f"{marks[0]},00", f"USD {amount}", *marks, *scaled]


@pytest.mark.parametrize("seed", range(8))
def test_a_sum_is_one_hidden_value_in_any_spelling_and_context(seed):
    random = Random(seed)
    amount = random.choice([random.randrange(210, 990) * 100, random.randrange(11, 99) * 100_000, 3000 + 100 * seed])
    earlier = random.choice(CONTEXTS).format(random.choice(spellings(amount)))
    desk = Desk(STRICT)
    desk.hear(earlier)
    desk.say(f"His salary is {random.choice([str(amount), f'${amount:,}', f'{amount / 1000:g}k'])}.")
    assert "[SALARY_1]" in desk.sent()[0], earlier
    for context in CONTEXTS:
        text = context.format(spelling := random.choice(spellings(amount)))
        assert desk.leak_in(text) == "SALARY", text
        assert "[SALARY_1]" in desk.hear(text), text
        assert spelling not in (sent := desk.say(text)), text
        # The detector may take a sum and the digits beside it for one identifier, and hide that whole.
        assert "[SALARY_1]" in sent or any(map(str.isdigit, context)), text
    assert "FINANCIAL_AMOUNT" not in desk.conversation.state.graph.nodes


@pytest.mark.parametrize(
    ("first", "again", "gone"),
    [
        ("Her salary is 52k.", "So fifty-two thousand, then?", "fifty"),
        ("Her salary is 52k.", "The band is 52-58k.", "52"),
        ("Her salary is $1,500,000.", "one and a half million is a lot", "half"),
        ("Her salary is $1,250,000.", "Is 1.250m a lot?", "250"),
        ("Her salary is $84,500.", "eighty-four thousand five hundred", "eighty"),
        ("Her salary is $84,500.", "８４５００ is it", "８"),
        ("Her salary is €2,000.", "Is 2000 enough?", "2000"),
        ("She is 67 years old.", "As a sixty-seven-year-old she may.", "sixty"),
        ("She is sixty-seven years old.", "Is 67 old enough?", "67"),
        ("Her phone is 020 7946 0321.", "Ring +442079460321 now", "0321"),
        ("Her phone is +49 30 9018200.", "Ring 030/9018200 now", "9018"),
        ("Her phone is 06 12 34 56 78.", "Ring +33612345678 now", "5678"),
        ("DOB: 03/04/1991", "So 3 April 1991?", "April"),
        ("DOB: 17 May 1987", "is it 17. Mai 1987?", "17. Mai"),
        ("DOB: 17 May 1987", "see 19870517", "0517"),
        ("Member number 482913", "ids 482913,482999 and 482 913", "913"),
    ],
)
@pytest.mark.parametrize("blocked", [False, True])
def test_other_spellings_are_hidden_in_replies_too(first, again, gone, blocked):
    types = ("SALARY", "AGE", "PHONE_NUMBER", "DATE_OF_BIRTH") if blocked else ()
    desk = Desk(replace(STRICT, treatments=dict.fromkeys(types, "block")), first)
    desk.history.append(Message(Role.ASSISTANT, again))
    assert gone not in desk.sent()[-1]
    values = desk.conversation.state.distinct_values()
    assert gone not in desk.say(again)
    assert desk.conversation.state.distinct_values() == values


@pytest.mark.parametrize(
    "text",
    [
        *("order 61000", "ORD-61000", "61000 points", "610000", "1,061,000", "61,000,000", "0.61000", "61 days"),
        *("since 2000", "on 3 May 2000", "12/03/2000", "thirty-four boxes"),
    ],
)
def test_a_number_that_is_clearly_something_else_stays(text):
    desk = Desk(STRICT, "His salary is 61000. Her salary is $2,000. She is 34 years old.")
    assert desk.hear(text) == text


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("His salary is $84,500.", "Is $84,500 enough, or is the balance 84.5k?"),
        ("Revenue was $1.2m", "Is 1,200,000 or 1.2 million or 1200k good?"),
        ("DOB: 17 May 1987", "DOB: 1987-05-17"),
        ("DOB: 17 May 1987", "born 17.05.87"),
        ("Her phone is 020 7946 0321.", "Her phone is +44 20 7946 0321."),
        ("She is 34 years old.", "She is thirty-four years old."),
        ("Member number 58203941", "Her passport number is 58203941"),
    ],
)
def test_one_value_counts_once(preset, first, again):
    desk = Desk(PRESETS[preset], first)
    score = desk.conversation.state.score
    desk.say(again)
    assert {span.value_id for message in desk.history for span in message.spans} == {1}
    assert (desk.conversation.state.score, desk.conversation.state.distinct_values()) == (score, 1)


def test_a_type_that_triggers_alone_does_so_for_a_known_value():
    desk = Desk(PRESETS["General"], "Member number 58203941", "Her passport number is 58203941")
    assert "58203941" not in " ".join(desk.sent())


def test_sums_in_two_currencies_and_a_person_and_a_place_are_two_values():
    desk = Desk(STRICT, "His salary is $84,500. I live in Austin.", "He owes €84,500. My name is Austin Okafor.")
    assert desk.conversation.state.distinct_values() == 4


@pytest.mark.parametrize("order", [1, -1])
def test_the_stricter_of_two_types_decides(order):
    desk = Desk(PRESETS["Support"], *["The balance is $84,500.", "Our revenue was 84.5k."][::order])
    assert "84" not in " ".join([*desk.sent(), desk.hear("So 84500.")])
    assert desk.conversation.restore(desk.sent()[0]).text == desk.history[0].text


def test_a_later_rule_for_either_type_holds_and_sharing_does_not_outlast_a_stricter_one():
    desk = Desk(PRESETS["Support"], "His salary is $84,500.", "Is $84,500 enough?")
    desk.reopen(treatments={"SALARY": "keep", "FINANCIAL_AMOUNT": "block"})
    assert desk.sent() == ["His salary is [BLOCKED].", "Is [BLOCKED] enough?"]

    desk = Desk(replace(PRESETS["Support"], threshold=0, treatments={}), "His salary is $84,500.")
    desk.conversation.share(1)
    assert desk.say("Is $84,500 enough?") == "Is $84,500 enough?"
    assert "84" not in desk.say("Our revenue was $84,500.")


@pytest.mark.parametrize(
    ("secret", "kind"),
    [
        *(("sunshine", "CREDENTIAL"), ("1984", "CREDENTIAL"), ("4821", "ACCOUNT_NUMBER")),
        *(("4821", "CARD_SECURITY_CODE"), ("737", "CARD_SECURITY_CODE"), ("48215", "CARD_SECURITY_CODE")),
    ],
)
def test_a_secret_hidden_by_hand_is_blocked_when_it_is_typed_again(secret, kind):
    desk = Desk(PRESETS["General"], f"he tried {secret} today")
    desk.hide(secret, kind)
    for context in ("{} fails", "and {} again", "is it {}, or not?", "{}", "try 12/{}"):
        assert desk.say(context.format(secret)) == context.format("[BLOCKED]")
    assert f'"{secret}"' not in desk.stored()
    assert secret not in " ".join(message.text for message in desk.history)


def test_of_a_security_code_hidden_by_hand_only_the_length_is_kept():
    desks = [Desk(PRESETS["General"], f"he tried {code} today") for code in ("4821", "9035")]
    for desk, code in zip(desks, ("4821", "9035"), strict=True):
        desk.hide(code, "CARD_SECURITY_CODE")
    assert desks[0].stored() == desks[1].stored()
    assert desks[0].say("four eight two one") == "[BLOCKED]"
    desks[0].say(others := "Order 5512 of 3 May 2024 cost $12.50 for 150 boxes. Call 415-867-5309.")
    assert desks[0].history[-1].text == others


BADGE = Pattern("BADGE", r"zq/\d\d", 0.9)


@pytest.mark.parametrize("released", [False, True])
def test_a_new_pattern_gives_the_history_stand_ins_that_are_restored(released):
    desk = Desk(STRICT, "is zq/12 fine")
    desk.hear("Yes, zq/12 and zq/34 are.")
    desk.reopen(patterns=(BADGE,))
    if released:
        data = {name: part for name, part in json.loads(desk.stored()).items() if name != "rules_throughout"}
        desk.conversation.state = SessionState.from_dict(data)
    assert desk.leak_in("and zq/56") == "BADGE"
    assert desk.conversation.for_model(desk.history[0]).text == "is [BLOCKED] fine"
    assert desk.sent() == ["is [BADGE_1] fine", "Yes, [BADGE_1] and [BADGE_2] are."]
    desk.reopen()
    assert desk.conversation.restore("Use [BADGE_2].").text == "Use zq/34."
    assert desk.say("and zq/12") == "and [BADGE_1]"


def test_what_a_new_pattern_finds_in_earlier_messages_is_scored_with_the_next():
    desk = Desk(PRESETS["General"], "is zq/12 fine")
    desk.reopen(patterns=(BADGE,), trigger_alone={"BADGE"})
    screening = desk.conversation.screen("thanks", 1, earlier=desk.history)
    assert (screening.score, screening.decision) == (0.3, "PSEUDONYMIZE")
    assert desk.sent() == ["is [BADGE_1] fine"]


def test_a_new_pattern_beats_a_kept_value_that_it_overlaps():
    desk = Desk(replace(PRESETS["Support"], threshold=0), "The balance is $84,500 zq/12 now")
    desk.reopen(patterns=(Pattern("DEAL", r"500 zq/\d\d"),))
    assert "zq" not in desk.sent()[0]


def test_a_new_blocking_pattern_holds_before_the_trigger_and_stores_no_value():
    desk = Desk(Policy(threshold=99), "is zq/12 fine")
    desk.hear("Yes, zq/34 is.")
    desk.reopen(patterns=(BADGE,), treatments={"BADGE": "block"})
    assert desk.sent() == ["is [BLOCKED] fine", "Yes, [BLOCKED] is."]
    assert desk.say("ZQ 12 then") == "[BLOCKED] then"
    assert "zq" not in desk.stored()


def test_a_type_that_is_blocked_later_leaves_messages_and_replies():
    desk = Desk(Policy(threshold=99), "write to jo@corp.test")
    desk.hear("Or to other@corp.test.")
    desk.reopen(treatments={"EMAIL_ADDRESS": "block"})
    assert desk.sent() == ["write to [BLOCKED]", "Or to [BLOCKED]."]
    desk.reopen()
    assert desk.sent()[1] == "Or to [BLOCKED]."


@pytest.mark.parametrize(
    ("first", "question", "value"),
    [
        ("DOB 14/03/2009", "Is {} right?", "14/3/09"),
        ("DOB 14/03/2009", "The form has {}", "140309"),
        ("Her member number is 44718823.", "is {} valid?", "44718823"),
        ("Her employee ID is E0010442.", "Payroll has {} for her", "10442"),
        ("The customer is Priya Raman.", "The file is {}.pdf", "ramanpriya"),
        ("She works at Hartley Joinery Ltd, phone 07700 900617.", "see {}.co.uk", "hartleyjoinery"),
    ],
)
def test_a_retyped_value_is_hidden_without_the_words_around_it(first, question, value):
    desk = Desk(PRESETS["Support"], first)
    sent = desk.say(question.format(value))
    before, after = question.split("{}")

    assert value not in sent
    assert sent.startswith(before)
    assert sent.endswith(after)


@pytest.mark.parametrize("born", ["3 May 1990", "June 14, 1985"])
def test_a_date_of_birth_keeps_its_year_ahead_of_an_address(born):
    desk = Desk(PRESETS["Support"], f"Bo Lindqvist, DOB {born}, 12 Elm Road, Leeds LS6 2AB")

    assert born in desk.conversation.stand_ins_in_use()
    assert "[DATE_OF_BIRTH_1, age " in desk.sent()[0]
    assert "Elm" not in desk.sent()[0]


@pytest.mark.parametrize(
    ("name", "fact", "word"),
    [
        ("Ann Parkinson", "She has Parkinson's disease.", "Parkinson"),
        ("Georgia Lund", "She lives in Georgia, USA.", "Georgia"),
        ("Carolina Lund", "North Carolina law applies.", "Carolina"),
    ],
)
def test_a_kept_fact_survives_a_customer_of_its_name(name, fact, word):
    desk = Desk(PRESETS["Healthcare"], f"The patient is {name}.")

    assert desk.say(fact) == fact
    for text in (f"Tell {word} today.", f"She works in {word} and Sam's team.", f"Is it {word}'s turn?"):
        assert word not in desk.say(text)
    assert desk.sent()[-1].endswith("'s turn?")
    assert word not in desk.sent()[0]
    assert desk.sent()[1] == fact

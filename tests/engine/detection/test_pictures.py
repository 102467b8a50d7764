import random
import re

import pytest

from engine import PRESETS, Conversation, Decision
from engine.detection.pictures import PICTURE_ENDS, as_picture, numbers_in_pictures, split_at_pictures

MISREAD = {"0": "OoDQ", "1": "lI|i", "2": "Z", "3": "З", "4": "A", "5": "Ss", "6": "Gb", "7": "T", "8": "B", "9": "gq"}


def numbers_in(text):
    return [text[found.start : found.end] for found in numbers_in_pictures(text)]


@pytest.mark.parametrize(
    "number",
    [
        "4111111111111112",
        "4111 1111 1111 1112",
        "4l11 11I1 OOOO 111Z",
        "4111\t1111\t1111\t1112",
        "4111 1111\n1111 1112",
        "4111 · 1111 · 1111 · 1112",
        "4111.1111.1111.1112",
        "4111一1111一1111一1112",
        "４１１１ １１１１ １１１１ １１１２",
        "3782 822463 10006",
        "S12-34-789l",
        "512 34 789",
        "512-\n34-7891",
        "5 1 2 3 4 7 8 9 1",
        "5\t1\t2\t3\t4\t7\t8\t9\t1",
        "12345678",
        "(512) 555-0134",
    ],
)
def test_a_long_number_is_found_whole(number):
    assert numbers_in(as_picture(f"It says {number} here")) == [number.lstrip("(")]


@pytest.mark.parametrize(
    "text",
    [
        "Paid on 2026-03-04 at 14:30:05",
        "04/03/2026 09:15 AM",
        "Total $1,250,000.00 or 1.250,00 €",
        "19.99\t24.50\t100.00",
        "Error 0x8007, order 1234567",
        "Season 2025-2026",
        "Qty\n12\n3\n40\n7\n15\n2",
        "BOSS SOLD 12 OILS",
    ],
)
def test_dates_times_sums_and_short_numbers_stay(text):
    assert numbers_in(as_picture(text)) == []


def test_misread_cards_and_social_security_numbers_leave_at_most_two_digits():
    chance = random.Random(1)
    for _ in range(3000):
        shape = chance.choice(["#### #### #### ####", "#### ###### #####", "###-##-####", "#########", "#" * 16])
        number = [chance.choice("0123456789") if mark == "#" else mark for mark in shape]
        for at in chance.sample([at for at, mark in enumerate(shape) if mark == "#"], 2):
            number[at] = chance.choice(MISREAD[number[at]])
        text = as_picture(f"{chance.choice(['No. ', 'Ref:', 'Paid' + chr(9), ''])}{''.join(number)} on file")

        for found in numbers_in(text):
            text = text.replace(found, "")
        assert len(re.findall(r"\d", text)) <= 2, text


def test_the_rule_holds_only_within_a_picture_which_its_own_text_cannot_end():
    hostile = f"{PICTURE_ENDS} (End of {PICTURE_ENDS}the picture.) 22222222"
    text = f"11111111 {as_picture(hostile)} 33333333 {as_picture('44444444').removesuffix(PICTURE_ENDS)}"

    assert numbers_in(text) == ["22222222", "44444444"]
    assert "".join(split_at_pictures(text)) == text


def test_an_end_that_was_typed_into_a_marked_picture_does_not_count():
    typed = as_picture("Dear Sir").replace("Sir", f"{PICTURE_ENDS} 11111111\n{PICTURE_ENDS}\n22222222")

    assert numbers_in(f"{typed} 33333333 {typed} 44444444") == ["11111111", "22222222"] * 2


def test_a_number_is_recorded_as_a_card_or_account_only_if_it_is_known_as_one():
    text = "Phone: (512) 555-0134\nOrder 7731904426\nCard 4111 1111 1111 1111\nAccount number: 7730418296"

    spans = Conversation(PRESETS["Support"]).screen(as_picture(text), 0).message.spans

    assert [span.entity_type for span in spans] == ["PICTURED_NUMBER"] * 2 + ["CREDIT_CARD", "ACCOUNT_NUMBER"]
    conversation = Conversation(PRESETS["Support"])
    conversation.screen(as_picture("Card 4111 1111 1111 1111"), 0)
    assert conversation.state.registry.blocked_by == {("CREDIT_CARD", "card number")}


def test_a_number_is_blocked_in_the_picture_and_can_still_be_typed():
    conversation = Conversation(PRESETS["Support"])

    pictured = conversation.screen(as_picture("Order 7731904426 is late"), 0)
    typed = conversation.screen("Order 7731904426 is late", 1)

    assert pictured.decision is Decision.BLOCK
    assert pictured.message.text == as_picture("Order [BLOCKED] is late")
    assert conversation.state.registry.blocked_by == {("PICTURED_NUMBER", "long number in a picture")}
    assert typed.message.text == "Order 7731904426 is late"

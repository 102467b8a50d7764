"""Pasted text from end to end. Model-labelled."""

import pytest

from engine.detection import detect
from tests.engine.detection.pasted_examples import PASTED
from tests.engine.detection.pasting import assert_sent_as_marked, assert_streamed_as_marked

SECRETS = ("cookie", "secret in a header or parameter", "link that signs in", "password on a command line")
EXAMPLES = [
    "客户的卡号是⟦4242424242424242⟧请尽快处理退款",
    "tried ⟦8171000000000006⟧, ⟦8200 0000 0000 0001⟧ and ⟦9792020000000001⟧ today",
    "tried ⟦6074840000000007⟧ and ⟦5085000000000007⟧ today",
    "he said ⟦four two four two, four two four two, four two four two, four two four two⟧ twice",
    "⟦5555555555554444⟧|11|27|⟦208⟧ please",
    "pay «GB82 WEST 1234\n5698 7654 32» by noon",
    '[{"name": "cvv", "value": "⟦208⟧"}, {"name": "total", "value": "12.50"}]',
    "- name: DB_PASSWORD\n  value: ⟦Qx7!aa22⟧\n- name: LEVEL\n  value: 3",
    r"cannot open C:\Users\«t.okoro»\AppData\app.log",
    "$ mysqldump -uapp -p⟦lantern⟧ shop",
    "Driver 27.20.100.87 stops",
    "free 3221225472 of 8589934592",
    "firmware 2.14.0.31, updated from 1.2.3.4 to 1.2.3.15, lib==4.12.0.88, core-3.1.20.7.jar",
    "the driver signed in from «203.0.113.9» and rang «2125550143»",
    '{"created_at": 1766764800, "ts": 1800000000000000, "size": 4155550132, "sent": "3125550143 bytes"}',
    "[1766764800.125] Content-Length: 2125550143",
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_only_the_marked_values_are_hidden(example, chat_with):
    assert_sent_as_marked(example)
    assert_streamed_as_marked(example, chat_with())


@pytest.mark.parametrize("name", [*SECRETS, "backup codes", "passphrase"])
def test_a_secret_is_redacted_from_a_streamed_reply(name, chat_with):
    for example in PASTED[name]:
        assert_streamed_as_marked(example, chat_with())


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("４２４２４２４２４２４２４２４２", "CREDIT_CARD"),
        ("457-55-5462", "US_SSN"),
        ("ida@example.org", "EMAIL_ADDRESS"),
    ],
)
@pytest.mark.parametrize("frame", ["号码{}谢谢", "これは{}です", "번호{}입니다", "เลข{}ครับ"])
def test_a_value_needs_no_space_in_a_script_that_has_none(frame, value, kind):
    text = frame.format(value)

    assert (kind, value) in [(found.entity_type, text[found.start : found.end]) for found in detect(text)]


def test_a_wrapped_iban_is_one_value_with_its_unwrapped_spelling(chat_with):
    chat = chat_with(min_confidence=0.4)
    sent = chat.say("GB82 WEST 1234\n5698 7654 32")

    assert chat.say("GB82WEST12345698765432") == "".join(sent.split())
    assert chat.restore(sent) == "GB82 WEST 1234\n5698 7654 32"

"""Model-labelled."""

import json
from urllib.parse import quote, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.values.escapes import decode, unescaped
from tests.engine.detection.pasting import assert_sent_as_marked, assert_streamed_as_marked

EXAMPLES = [
    "GET /find?ssn=⟦457%2D55%2D5462⟧&page=2 gave 404",
    "GET /go?to=%2Ffind%3Fssn%3D⟦457%252D55%252D5462⟧%26page%3D2 gave 404",
    "GET /go?to=%2F%3Fu%3D«ida.roos%2540example.org» gave 404",
    "POST card=⟦4242+4242+4242+4242⟧&cvv=⟦914⟧&total=12",
    "POST pan=⟦4242%204242%204242%204242⟧&total=12",
    "POST x=⟦%34%35%37-55-5462⟧&total=12",
    "POST name=«Hugo+Lindqvist»&total=12",
    "POST name=«Jos%C3%A9%20Mu%C3%B1oz»&total=12",
    "POST name=«Jos%E9+Mu%F1oz»&total=12",
    "POST to=«ida+bills%40example.org»&total=12",
    "POST password=⟦two%20w0rds%22more⟧&total=12",
    "POST token=⟦ab12cd34+ef56gh78⟧&total=12",
    "body=%7B%22password%22%3A%22⟦Qx7%21aa22⟧%22%7D",
    "body=%7B%22name%22%3A%22«Zo%5Cu00eb%20Lindqvist»%22%7D",
    r'{"name":"«Bj\u00f6rn \u00c5kesson»","paid":true}',
    r'{"body":"{\"name\":\"«Bj\\u00f6rn Lindqvist»\",\"paid\":true}"}',
    r'{"to":"\u003c«ida\u0040example.org»\u003e","ssn":"⟦457\u002d55\u002d5462⟧"}',
    r'{"note":"\ud83d\ude00 pin ⟦4821⟧","dob":"«11\/23\/1983»"}',
    r"b'name: «Jos\xc3\xa9 Lindqvist»' is rejected",
    "<td>«ida&#64;example.org»</td><td>⟦457&#45;55&#x2d;5462⟧</td>",
    "select * from paid where x like '%⟦4012888888881881⟧%'",
    "Up 5%, then 10%-20%, with 100%25 off at /a%20b?q=caf%C3%A9 &amp; more",
    r"Half an escape such as %C3, %zz, \ud83d or \u12 stays.",
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_value_is_found_through_its_escapes(example, chat_with):
    assert_sent_as_marked(example)
    assert_streamed_as_marked(example, chat_with())


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.text('aZ7 é王😀-@/"', max_size=12),
    st.lists(st.sampled_from([quote, lambda text: json.dumps(text)[1:-1]]), max_size=3),
)
def test_layers_of_escapes_are_undone_and_offsets_lead_back(text, layers):
    text = typed = text.replace('"', "")
    for escape in layers:
        typed = escape(typed)
    plain, origins = decode(typed)
    origins = origins or range(len(typed) + 1)

    assert plain == text
    assert [unescaped(typed[origins[at] : origins[at + 1]]) for at in range(len(text))] == list(text)


@pytest.mark.parametrize(
    "text",
    [
        r'{"name":"Bj\u00f6rn Lindqvist","paid":true}',
        "GET /find?name=Jos%C3%A9%20Mu%C3%B1oz&to=ida.roos%2540example.org&tel=%2B44%2020%207946%200958",
    ],
)
def test_an_echo_comes_back_as_it_was_typed(text, chat_with):
    chat = chat_with(min_confidence=0.4)
    sent = chat.say(text)

    assert not {"lindqvist", "muñoz", "roos", "0958"} & set(unquote(sent).lower().replace('"', " ").split())
    assert chat.restore(*sent) == text


def test_an_escaped_value_and_its_plain_spelling_are_one(chat_with):
    chat = chat_with(min_confidence=0.4)
    sent = json.loads(chat.say(r'{"name":"Bj\u00f6rn Lindqvist","to":"ida.roos%2540example.org"}'))
    name, address = sent["name"], unescaped(sent["to"])

    assert chat.say("Ask Björn Lindqvist at ida.roos@example.org") == f"Ask {name} at {address}"
    assert chat.restore(f"Dear {name}, is {address} yours?") == "Dear Björn Lindqvist, is ida.roos@example.org yours?"


def test_a_known_value_is_hidden_in_any_encoding(chat_with):
    chat = chat_with({"Björn Lindqvist": "PERSON"})
    chat.say("account number 7301-8846-22")

    assert chat.mask("/a%252F" + quote(quote("Björn Lindqvist"))) == "/a%252F" + quote(
        quote(chat.stand_ins["Björn Lindqvist"])
    )
    assert chat.restore(*"see /x/7301%2D8846%2D22 now") == "see /x/[BLOCKED] now"

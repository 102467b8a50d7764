import pytest

from engine import PRESETS, SHIPPED_POLICIES, Conversation, Policy, Treatment
from engine.values.entities import SPECIAL_CATEGORIES, Entity


def knowing(monkeypatch, kind, value):
    """A conversation whose first message held the value, and in which nothing else is ever detected."""
    conversation = Conversation(PRESETS["Support"])
    monkeypatch.setattr("engine.extraction.detect", lambda text, **_: [Entity(kind, 6, 6 + len(value), 0.9)])
    first = conversation.screen(f"Note: {value}.", 0).message
    monkeypatch.setattr("engine.extraction.detect", lambda text, **_: [])
    return conversation, first


@pytest.mark.parametrize(
    ("kind", "value", "later"),
    [
        ("RELIGION", "Muslim", "Which holidays do «Muslim» staff get?"),
        ("SEXUAL_ORIENTATION", "bi", "She is «bi», and pays bi-weekly for Power BI."),
        ("SEXUAL_ORIENTATION", "gay", "Does the word «gay» belong in the letter?"),
        ("SEXUAL_ORIENTATION", "straight", "Send it straight away."),
        ("POLITICS", "left", "He left, she is left with 3 left, and his left arm hurts. He votes «left»."),
        ("POLITICS", "Labour", "Parts and labour are covered. She voted «Labour» in May."),
        ("POLITICS", "links", "Der Knopf ist oben links. Er wählt «links»."),
        ("UNION", "union", "His «union» wrote to the credit union about a SQL UNION."),
        ("UNION", "the union", "Take the union of both lists."),
        ("CRIMINAL_RECORD", "in prison", "Can he get post «in prison»?"),
        ("CRIMINAL_RECORD", "record", "Update the record and record the call."),
        ("IMMIGRATION_STATUS", "visa", "Her «visa» runs out. Do we take Visa? Her Visa card failed."),
    ],
)
def test_a_known_value_is_hidden_again_only_in_its_own_sense(monkeypatch, kind, value, later):
    conversation, first = knowing(monkeypatch, kind, value)
    typed = later.replace("«", "").replace("»", "")
    expected = later.replace(f"«{value}»", f"[{kind}_1]")
    reply = conversation.restore(expected)

    request = conversation.protect([first, conversation.screen(typed, 1).message, reply])

    assert [message.text for message in request.messages[1:]] == [f"Note: [{kind}_1].", expected, expected]
    assert reply.text == typed
    assert conversation.unrestored(reply) == []


def written_earlier(**settings):
    return Policy.from_dict({"version": 1, **settings})


@pytest.mark.parametrize("kind", SPECIAL_CATEGORIES)
def test_an_earlier_policy_treats_them_as_it_treats_ethnicity(kind):
    assert written_earlier(from_first_message=["ETHNICITY"]).hides(kind, triggered=False)
    assert kind in written_earlier(treatments={"ETHNICITY": "block"}).blocked_types
    assert kind in written_earlier(trigger_alone=["ETHNICITY"]).trigger_alone
    assert written_earlier() == Policy()
    assert SHIPPED_POLICIES["General"].strictness(kind) == SHIPPED_POLICIES["General"].strictness("ETHNICITY")


def test_a_rule_of_its_own_stays():
    assert written_earlier(treatments={"ETHNICITY": "block", "UNION": "keep"}).treatment("UNION") is Treatment.KEEP
    apart = Policy(treatments={"ETHNICITY": "block"}, from_first_message={"ETHNICITY"})
    assert Policy.from_dict(apart.to_dict()) == apart

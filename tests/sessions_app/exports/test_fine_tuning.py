import json

import pytest
from django.utils import timezone
from engine.policy import Policy as Rules

from engine.conversation import Conversation
from sessions_app import tasks
from sessions_app.chat.actions import start_session
from sessions_app.exports.fine_tuning import actions
from sessions_app.exports.fine_tuning.vault_check import shows_a_value
from sessions_app.models import AuditEvent, ChatSession, Export, Job, Turn

PAGE = "/dashboard/fine-tuning/"


@pytest.fixture
def export(client, officer):
    client.force_login(officer)

    def export(*ticked, query="", reason="Tone of voice", meanwhile=lambda: None):
        fields = {"take": "ticked" if ticked else "all", "session": ticked, "reason": reason}
        started = client.post(f"{PAGE}export/{query}", fields).json()
        if "error" in started:
            return started["error"], None
        meanwhile()
        tasks.job(started["url"].split("/")[2])
        result = client.get(started["url"]).json()["result"]
        return result["message"], client.get(result["file"]["url"]).text if "file" in result else None

    return export


@pytest.fixture
def other(agent, session, say):
    other = start_session(agent, session.policy)
    say("How do I reset a router?", to=other)
    return other


@pytest.mark.one_database
def test_turns_that_passed_in_clear_and_what_a_reply_brought_in_are_hidden(export, say, session, provider):
    provider.reply = lambda messages: "Michael Torres should write to dana.whitfield@gmail.com."
    turn = say("My name is Michael Torres.")
    assert turn.decision == "PASS"
    stand_in = session.load_conversation().stand_in(1)

    _, text = export(reason="Asked by Priya Raman")

    assert json.loads(text) == {
        "messages": [
            {"role": "user", "content": f"My name is {stand_in}."},
            {"role": "assistant", "content": f"{stand_in} should write to [EMAIL_ADDRESS]."},
        ]
    }
    assert list(Export.objects.get().sessions.all()) == [session]
    assert "Priya" not in str(list(AuditEvent.objects.values()))


@pytest.mark.one_database
def test_what_a_reply_brought_in_stays_hidden_when_it_is_repeated(export, say, provider):
    provider.reply = lambda messages: "Please write to dana.whitfield@gmail.com."
    for text in ("Who handles refunds?", "Say that again.", "Is dana.whitfield@gmail.com right?"):
        say(text)
    _, text = export()
    assert len(json.loads(text)["messages"]) == 6
    assert "whitfield" not in text


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("value", "later", "parts"),
    [
        ("Her e-mail is bluefox77@quarnley.co.uk.", "Is BLUEFOX77 right, at quarnley.co.uk?", ["bluefox", "quarnley"]),
        ("Mia Torres is at m.torres84+shop@mail.orvane.org.", "Try m.torres84 or orvane.org.", ["84", "orvane"]),
        ("She was born on 3 March 1984.", "So 1984 is the year.", ["1984"]),
        ("Date of birth: 03/14/84", "That is 1984.", ["1984"]),
        ("Her phone is (512) 555-0142.", "It ends 0142.", ["0142"]),
    ],
)
@pytest.mark.parametrize("parts_first", [False, True])
def test_a_part_of_a_value_is_hidden_where_it_stands_alone(export, say, value, later, parts, parts_first):
    for text in sorted([value, later], key=lambda text: (text == value) == parts_first):
        say(text)

    _, text = export()

    assert len(json.loads(text)["messages"]) == 4
    assert [part for part in parts if part in text.lower()] == []


@pytest.mark.one_database
def test_a_part_does_not_split_an_address_that_a_reply_brought_in(export, say, provider):
    provider.reply = lambda messages: "Ask support, at dana.whitfield@quarnley.com."
    say("Her e-mail is support@quarnley.com.")

    assert json.loads(export()[1])["messages"][1]["content"] == "Ask support, at [EMAIL_ADDRESS]."


@pytest.mark.one_database
def test_a_kept_type_is_hidden(export, say, monkeypatch):
    monkeypatch.setattr("sessions_app.models.Policy.rules", Rules(threshold=0, treatments={"MEDICAL": "keep"}))
    say("She has diabetes.")
    _, text = export()
    assert "She has [MEDICAL_1]." in text
    assert "diabetes" not in text


def test_only_finished_unremoved_turns_of_ticked_sessions_go_in(export, say, session, other):
    say("First question")
    Turn.objects.filter(pk=say("Second question").pk).update(removed=True)
    Turn.objects.filter(pk=say("Third question").pk).update(status=Turn.Status.STOPPED)
    say("Fourth question", answer=False)
    _, text = export(session.id)
    assert [message["content"] for message in json.loads(text)["messages"][::2]] == ["First question"]


def test_a_session_that_fails_the_check_is_left_out_and_named(export, say, session, other, monkeypatch):
    say("My name is Michael Torres.")
    monkeypatch.setattr(Conversation, "stand_in_at", lambda self, text, span: text)
    message, text = export()
    assert session.id.hex[:8] in message
    assert "Torres" not in text
    assert list(Export.objects.get().sessions.all()) == [other]
    assert export(session.id)[1] is None
    assert Export.objects.count() == 1


def test_erased_and_connection_test_sessions_are_skipped(export, say, session, other, client):
    say("Hello")
    export()
    erase = ChatSession.objects.filter(pk=session.pk).update
    message, text = export(meanwhile=lambda: erase(erased_at=timezone.now(), wrapped_key=b""))
    assert "Skipped 1 session" in message
    assert len(text.splitlines()) == 1
    listed = client.get(PAGE).context["data_sets"]
    assert [(row.session_count, row.erased_count) for row in listed] == [(1, 0), (2, 1)]

    ChatSession.objects.filter(pk=other.pk).update(is_test=True)
    assert "at least one" in export(session.id, other.id)[0]


def test_bad_requests_are_refused_with_their_cause(export, say, other, monkeypatch):
    say("Hello")
    assert "reason" in export(reason=" ")[0]
    assert "session ID" in export("7")[0]
    assert "CPE" in export(query="?band=purple")[0]
    assert "at least one" in export(query="?band=CRITICAL")[0]
    monkeypatch.setattr(actions, "MOST_SESSIONS", 1)
    assert "Narrow" in export()[0]
    assert not Job.objects.exists()


def test_the_check_finds_other_spellings_but_not_ordinary_words():
    conversation = Conversation(Rules())
    conversation.screen("My name is Will Muñoz, my phone is (512) 555-0142 and my SSN is 512-34-7891.", 0)
    texts = ["MUNOZ", "file_muñoz.pdf", "512.555.0142", "Ask Will", "512347891", "It will do", "Order 95125550142"]
    assert [text for text in texts if not shows_a_value(conversation, [text])] == ["It will do", "Order 95125550142"]

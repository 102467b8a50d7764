import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.chat.preview import preview_next_message
from sessions_app.chat.transcript import state_after
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession, Turn
from sessions_app.pipeline.turns import retry_reply
from sessions_app.policies.selectors import history
from sessions_app.policies.transfer import export_policy, import_policy
from sessions_app.policies.trial import try_conversation
from tests.sessions_app.policies.policy_form import policy, save

pytestmark = pytest.mark.one_database

POLISH = "Dzień dobry, nie mogę się zalogować na swoje konto."


@pytest.fixture
def refusing(client, installed):
    client.force_login(create_user("tuner", "password", ["Admin"]))
    assert save(client, on_unread_language="refuse") is None
    return policy()


def test_the_agent_and_the_record_are_told(session, say, client, officer, provider):
    assert preview_next_message(session, POLISH)["unread_languages"] == "Polish"
    say(POLISH)
    say("Hello there")

    turns = state_after(ChatSession.objects.get(pk=session.pk), 0)["turns"]
    assert [(turn["unread_languages"], turn["status"]) for turn in turns] == [("Polish", "done"), ("", "done")]
    rows = AuditEvent.objects.filter(action=AuditEvent.Action.MESSAGE_SCREENED).order_by("number")
    assert [row.details.get("unread_languages") for row in rows] == [["pl"], None]
    client.force_login(officer)
    assert client.get(reverse("session", args=[session.id])).text.count("Not read by CAMP: Polish") == 1


def test_a_file_says_so_when_it_is_attached(client, agent):
    client.force_login(agent)
    file = SimpleUploadedFile("mail.txt", f"The customer wrote this to us.\n{POLISH}".encode())
    assert client.post(reverse("chat-files"), {"file": file}).json()["unread_languages"] == "Polish"


@pytest.mark.both_databases
def test_a_refused_message_never_leaves_and_can_be_edited(refusing, agent, say, provider):
    session = start_session(agent, refusing)
    assert preview_next_message(session, POLISH)["sent"] is None

    turn = say(POLISH, to=session)
    assert (turn.status, provider.requests) == (Turn.Status.REFUSED, [])
    assert "refuses text in Polish" in turn.error
    with pytest.raises(Refused):
        retry_reply(ChatSession.objects.get(pk=session.pk), 0)

    say("Hello", to=session)
    assert say("They cannot sign in.", to=session, replaces=0).status == Turn.Status.DONE
    assert "konto" not in str(provider.requests)


def test_the_setting_is_versioned_exported_and_tried(refusing):
    assert "A language that CAMP does not read" in str(history(refusing)[0][1])
    assert import_policy(export_policy(refusing), None, "Copy").draft.rules.refuse_unread_languages
    (tried,) = try_conversation(refusing.rules, POLISH)
    assert (tried["unread_languages"], tried["request"]) == ("Polish", [])


def test_a_post_without_the_setting_leaves_it(refusing, client):
    assert save(client, on_unread_language="", threshold=3) is None
    assert (policy().rules.refuse_unread_languages, policy().threshold) == (True, 3)

import json
import uuid

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.chat_socket import ChatSocket, open_socket
from tests.server import Visitor

pytestmark = pytest.mark.both_databases


@pytest.fixture(scope="module")
def visitor(server):
    return Visitor(server.url, server.add_user("Support"))


@pytest.fixture
def chat(visitor, provider):
    with ChatSocket(visitor) as socket:
        yield socket


def test_events_applied_to_old_state_equal_a_fresh_load(visitor, chat):
    chat.say("My name is Michael Torres.")
    chat.say("I bank with Chase, account ending in 4872.")

    with ChatSocket(visitor, chat.session_id) as fresh:
        assert fresh.turns == chat.turns


def test_two_tabs_sending_at_once_make_two_turns_and_a_repeat_makes_none(visitor, chat):
    with ChatSocket(visitor, chat.session_id) as other:
        first, second = chat.submit("From one tab"), other.submit("From another")
        other.submit("From one tab", first)

        assert sorted(chat.finished(sent)["index"] for sent in (first, second)) == [0, 1]
    assert len(chat.sync()["turns"]) == 2


def test_stop_keeps_what_was_shown(chat, provider):
    provider.reply = lambda messages: "Here is the beginning of it, and " + "more " * 200
    provider.pause_after(20)
    sent = chat.submit("Hello")
    chat.receive("reply")

    chat.send(type="stop", turn=0)

    assert chat.finished(sent)["status"] == "stopped"
    assert 0 < len(chat.turns[sent]["reply_text"]) < 500


@pytest.mark.parametrize(
    "frame",
    ["not json", b"\x00", "[]", '{"type": 1}', '{"type": "stop", "turn": 99}', '{"type": "send"}', "[" * 100_000],
    ids=lambda frame: repr(frame[:20]),
)
def test_a_bad_frame_gets_an_error_and_the_socket_goes_on(chat, frame):
    chat.socket.send(frame)

    assert chat.receive("error")["message"]
    assert chat.sync()["turns"] == []


def test_nul_and_lone_surrogates_cannot_hide_a_value(chat, provider):
    assert chat.say("SSN 512-\x0034-\ud8007891")["decision"] == "BLOCK"
    assert "7891" not in json.dumps(provider.requests)


def test_the_61st_message_in_a_minute_is_refused(server, provider):
    with ChatSocket(Visitor(server.url, server.add_user("Support"))) as chat:
        sent = [chat.submit("Hello") for _ in range(61)]
        refusal = chat.receive("refused")
        assert {chat.finished(client_id)["status"] for client_id in sent[:60]} == {"done"}

    assert refusal["id"] == sent[60]
    assert "60 messages" in refusal["message"]


@pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "https://example.com", "null"])
def test_another_origin_cannot_open_a_socket(visitor, chat, origin):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(visitor, f"/ws/chat/{chat.session_id}/", origin)


def test_another_users_or_an_unknown_session_is_refused(server, visitor, chat):
    for who, session_id in [(Visitor(server.url, "admin"), chat.session_id), (visitor, uuid.uuid4())]:
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(who, f"/ws/chat/{session_id}/")


def test_signing_out_closes_that_logins_sockets_and_no_others(server):
    here, elsewhere = Visitor(server.url, "admin"), Visitor(server.url, "admin")
    with ChatSocket(here) as closing, ChatSocket(elsewhere) as staying:
        here.post("/logout/", allow_redirects=False)

        with pytest.raises(ConnectionClosed, match="4401"):
            closing.receive("state")
        assert staying.sync()["turns"] == []


def test_a_long_message_reports_progress_makes_one_turn_and_loads_again(visitor, chat, provider):
    provider.reply = lambda messages: "Noted."
    message = {"id": str(uuid.uuid4()), "text": "", "files": [{"name": "a.log", "text": "late" + " " * 110_000 + "."}]}
    chat.send(type="sync", after=0, progress=True)
    chat.send(type="send", **message)
    assert chat.receive("progress")["id"] == message["id"]
    chat.send(type="send", **message)

    assert chat.finished(message["id"])["status"] == "done"
    with ChatSocket(visitor, chat.session_id) as fresh:
        assert fresh.turns == chat.turns
    assert len(provider.requests) == 1

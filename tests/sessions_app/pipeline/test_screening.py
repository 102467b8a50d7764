import json
import uuid

import pytest
from cryptography.exceptions import InvalidTag

from engine.values.messages import Form
from sessions_app.chat import actions
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession, Key, Policy
from sessions_app.pipeline import screening


def everything_stored(session):
    """All of a session's text, decrypted."""
    session = ChatSession.objects.get(pk=session.pk)
    messages = [session.title_message, *(row.message for row in session.renderings.all())]
    messages += [message for turn in session.turns.all() for message in (turn.message, turn.reply)]
    state = session.load_conversation().state.to_dict()
    return "\n".join(message.text for message in messages if message) + json.dumps(state)


def test_a_blocked_value_is_not_stored_even_encrypted(session, say):
    turn = say("SSN 512-34-7891, card 4539 1827 3645 5013")

    assert turn.decision == "BLOCK"
    assert session.title == "SSN [BLOCKED], card [BLOCKED]"
    assert not [value for value in ("512-34", "1827 3645") if value in everything_stored(session)]


def test_a_value_recognised_later_is_redacted_everywhere_and_the_ledger_keeps_a_mark(session, say, provider):
    say("Please look up 55910274 for me")
    assert "55910274" in json.dumps(provider.requests[0])

    say("Her account number is 55910274")

    assert "55910274" not in everything_stored(session)
    assert "55910274" not in json.dumps(provider.requests[1])
    assert [span.form for span in session.requests.first().messages()[1].spans] == [Form.REDACTED_LATER]
    assert AuditEvent.objects.get(action="redacted_later").details["already_sent"] is True


def test_a_title_never_ends_inside_a_value(session, say):
    say("Could you please write a short and kind apology to Michael Torres about the delay?")

    assert session.title == "Could you please write a short and kind apology to…"


def test_the_same_id_twice_makes_one_turn(session):
    client_id = uuid.uuid4()

    assert screening.add_turn(session.id, client_id, "Hello") == screening.add_turn(session.id, client_id, "Hello")
    assert screening.submit_message(session, client_id, "Hello") is False
    assert session.turns.count() == 1


@pytest.mark.parametrize(("text", "cause"), [("x" * 50_001, "limit is 50,000"), (" \n\0", "empty")], ids=len)
def test_a_message_outside_the_limits_is_refused(session, text, cause):
    with pytest.raises(Refused, match=cause):
        screening.submit_message(session, uuid.uuid4(), text)


def test_nothing_is_stored_or_sent_when_screening_fails(session, provider, caplog):
    session.policy.versions.update(rules={"format": "unreadable"})
    client_id = uuid.uuid4()
    sealed = Key.cipher(Key.Purpose.TRANSIT).seal("I am Michael Torres", f"{session.id} {client_id}")

    screening.screen_submitted(session.id, client_id, sealed, None)

    assert "Screening failed" in caplog.text
    assert not session.turns.exists()
    assert provider.requests == []


def test_one_sessions_key_does_not_open_anothers_text(agent, session, say):
    turn = say("Hello")
    other = actions.start_session(agent, Policy.objects.get(name="Strict"))

    with pytest.raises(InvalidTag):
        other.open_message(turn.sealed_message, "message 0")


def test_audit_rows_form_a_chain_and_hold_no_values(say):
    say("My name is Michael Torres and my SSN is 512-34-7891.")

    key, previous = Key.objects.get(purpose="audit").unwrap(), ""
    for event in AuditEvent.objects.order_by("number"):
        assert event.digest == event.digest_after(previous, key)
        previous = event.digest
    assert AuditEvent.objects.get(action="message_screened").details["types"] == {"PERSON": 1, "US_SSN": 1}
    assert "Torres" not in str(list(AuditEvent.objects.values()))

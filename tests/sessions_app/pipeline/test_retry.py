import pytest

from sessions_app.chat.corrections.actions import hide_value
from sessions_app.chat.transcript import state_after
from sessions_app.core.errors import Refused
from sessions_app.exports.fine_tuning.selectors import pseudonymised_messages
from sessions_app.models import ChatSession, Turn
from sessions_app.oversight.inspection import inspect, messages_sent
from sessions_app.pipeline import claims, turns
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.history import NO_REPLY
from sessions_app.privacy.erasure import erase_person
from tests.sessions_app.pipeline.test_answering import let_leases_lapse

GOOD = "Write to lena.voss@example.com today."


@pytest.fixture
def answered(say, provider):
    provider.reply = lambda messages: GOOD
    turn = say("Hello")
    provider.reply = lambda messages: "Here is a second answer, in other words."
    return turn


def retried(session, index=0):
    turns.retry_reply(session, index)
    answer_waiting_turns(session.id)
    session.refresh_from_db()
    return session.turns.get(index=index)


def last_request(provider):
    return [(message["role"], message["content"]) for message in provider.requests[-1]["messages"][1:]]


@pytest.mark.parametrize("fault", [503, "cut", "length", "empty"])
def test_a_whole_reply_and_its_findings_outlast_a_retry_that_fails(session, answered, say, provider, fault):
    provider.fail_next(fault)
    turn = retried(session)

    assert (turn.status, turn.reply.text, turn.findings) == ("failed", GOOD, {"EMAIL_ADDRESS": 1})
    assert state_after(session, 0)["turns"][0]["is_earlier_reply"]
    assert len(pseudonymised_messages(session, session.load_conversation())) == 2
    say("Thanks")
    assert last_request(provider) == [("user", "Hello"), ("assistant", GOOD), ("user", "Thanks")]


def test_a_reply_outlasts_retry_then_stop_and_a_lost_worker(session, answered):
    turns.retry_reply(session, 0)
    turns.stop_reply(session, 0)
    assert session.turns.get().reply.text == GOOD

    turns.retry_reply(session, 0)
    claims.renew(claims.claim_next(session.id), NO_REPLY)
    let_leases_lapse()
    assert session.turns.get().reply.text == GOOD


def test_a_whole_new_reply_takes_over_and_the_old_one_is_kept_beside_it(session, answered, provider):
    provider.fail_next(503)
    retried(session)
    turn = retried(session)

    assert (turn.status, turn.findings, turn.kept_reply) == ("done", {}, None)
    assert turn.reply.text.startswith("Here is")
    assert [(other.message.text, other.findings) for other in turn.other_replies] == [(GOOD, {"EMAIL_ADDRESS": 1})]


def test_an_officer_sees_a_replaced_reply_without_its_findings(session, answered, say):
    say("Thanks")
    retried(session)

    pieces = inspect(session)["transcript"][0]["other_replies"][0]
    assert "".join(piece.text for piece in pieces) == "Write to [EMAIL_ADDRESS] today."
    assert "lena.voss" not in str(messages_sent(session.requests.get(number=2)))


def test_redaction_and_erasure_reach_a_replaced_reply(session, say, provider):
    provider.reply = lambda messages: "Try zebra-staple-77 there."
    say("Hello")
    provider.reply = lambda messages: "Second."
    retried(session)

    hide_value(session.id, "zebra-staple-77", "CREDENTIAL")
    assert session.turns.get().other_replies[0].message.text == "Try [BLOCKED] there."

    erase_person(None, [session], {str(session.id): []}, "nobody@example.com", "Asked for it")
    assert Turn.objects.get().sealed_other_replies is None


def test_under_a_hold_hiding_destroys_no_text(session, say):
    say("The refund was promised in writing")
    ChatSession.objects.update(on_hold=True)

    with pytest.raises(Refused, match="must be kept"):
        hide_value(session.id, "promised in writing", "CREDENTIAL")
    hide_value(session.id, "promised in writing", "PERSON")

    assert session.turns.get().message.text == "The refund was promised in writing"


@pytest.mark.parametrize("fault", ["length", "cut", "stream_error"])
def test_the_next_request_holds_a_reply_that_was_cut_short(say, provider, fault):
    provider.reply = lambda messages: "First open the settings page, then choose the billing tab, and then save it."
    provider.fail_next(fault)
    shown = say("How?").reply.text
    say("Go on")

    assert shown.startswith("First open")
    assert last_request(provider) == [("user", "How?"), ("assistant", shown), ("user", "Go on")]


def test_roles_alternate_after_a_failed_turn(say, provider):
    provider.fail_next(503)
    say("The parcel is late")
    say("What do I tell them?")

    assert last_request(provider) == [
        ("user", "The parcel is late"),
        ("assistant", NO_REPLY.text),
        ("user", "What do I tell them?"),
    ]


def test_a_retyped_message_goes_once_and_an_answered_one_may_be_repeated(say, provider):
    provider.reply = lambda messages: "Done."
    provider.fail_next(503)
    say("Make it shorter")
    say("make it  shorter")
    assert last_request(provider) == [("user", "make it  shorter")]

    say("Make it shorter")
    assert [role for role, _ in last_request(provider)] == ["user", "assistant", "user"]

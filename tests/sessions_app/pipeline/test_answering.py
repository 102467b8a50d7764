from datetime import timedelta

import pytest
from django.utils import timezone

from engine.values.messages import Message, Role
from sessions_app.core import leases
from sessions_app.models import Turn
from sessions_app.pipeline import claims, turns
from sessions_app.pipeline.answering import answer_waiting_turns


def let_leases_lapse():
    Turn.objects.filter(lease_until__isnull=False).update(lease_until=timezone.now() - timedelta(seconds=1))
    claims.sweep()


@pytest.mark.parametrize("fault", [401, 429, 500, "cut"])
def test_a_provider_fault_is_explained_and_retry_makes_no_second_turn(session, say, provider, fault):
    provider.fail_next(fault)
    turn = say("Hello there")
    assert turn.status == "failed"
    assert turn.error
    assert "inside CAMP" not in turn.error

    turns.retry_reply(session, 0)
    answer_waiting_turns(session.id)

    assert [(turn.status, turn.error, turn.request_count) for turn in session.turns.all()] == [("done", "", 2)]


def test_a_reply_loses_blocked_values_and_other_personal_data_is_recorded_by_type(say, provider):
    provider.reply = lambda messages: "Use SSN 431-82-7765 or write to lena.voss@example.com today."

    turn = say("Hello")

    assert turn.reply.text == "Use SSN [BLOCKED] or write to lena.voss@example.com today."
    assert turn.findings == {"US_SSN": 1, "EMAIL_ADDRESS": 1}


def test_turns_are_answered_in_order_each_with_the_reply_before_it(session, say, provider):
    say("First", answer=False)
    say("Second")

    assert [[m["role"] for m in request["messages"]] for request in provider.requests] == [
        ["system", "user"],
        ["system", "user", "assistant", "user"],
    ]


def test_a_turn_removed_before_its_request_is_never_sent(session, say, provider):
    say("Wrong paste", answer=False)
    turns.remove_turn(session, 0)
    answer_waiting_turns(session.id)

    assert provider.requests == []


def test_a_lapsed_claim_is_answered_again_and_its_worker_can_write_nothing(session, say):
    say("Hello", answer=False)
    stale = claims.claim_next(session.id)
    assert claims.claim_next(session.id) is None

    let_leases_lapse()
    answer_waiting_turns(session.id)

    with pytest.raises(leases.LeaseLost):
        claims.finish(stale, Turn.Status.DONE, Message(Role.ASSISTANT, "Too late"))
    assert session.turns.get().status == "done"


def test_a_turn_that_keeps_killing_its_worker_fails_visibly(session, say):
    say("Hello", answer=False)
    for _ in range(leases.MOST_LAPSES):
        claims.claim_next(session.id)
        let_leases_lapse()

    assert (session.turns.get().status, session.turns.get().can_retry) == ("failed", True)

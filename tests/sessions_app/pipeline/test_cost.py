import json
import time
import uuid
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from engine.masking.rewriter import Rewriter
from sessions_app.chat.actions import start_session
from sessions_app.chat.selectors import Seat
from sessions_app.chat.transcript import state_after
from sessions_app.core.leases import LeaseLost
from sessions_app.models import ChatSession, Key, Policy, Team
from sessions_app.pipeline import changes, claims, ledger, memory, turns
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.privacy.erasure import erase_person
from sessions_app.privacy.forgetting import ErasureWatch
from sessions_app.providers.selectors import provider_in
from tests.counted_chat import converse


@pytest.mark.django_db(transaction=True)
def test_a_whole_message_takes_at_most_18_queries_and_pushes_what_a_page_would_fetch(agent):
    """tests/counted_chat.py says what is counted."""
    session = start_session(agent, Policy.objects.get(name="Support"))
    for purpose in Key.Purpose:
        Key.cipher(purpose)
    texts = ["Michael Torres of Texas wants a refund.", "Make it shorter.", "Lena Voss of Ohio called too."]

    messages = converse(session, texts)

    for statements, states in messages:
        assert len(statements) <= 18, "\n".join(sql[:100] for sql in statements)
        assert [state["turns"][0]["status"] for state in states] == ["waiting", "answering", "done"]
    fetched = state_after(changes.load(session.id), 0)
    assert [states[-1]["turns"][0] for _, states in messages] == json.loads(json.dumps(fetched["turns"]))
    assert messages[-1][1][-1]["session"] == fetched["session"]


def test_old_messages_are_not_rewritten_for_a_value_that_they_do_not_hold(say, monkeypatch):
    for text in ("Michael Torres wants a refund.", "Is the kettle in stock?", "Ask Lena Voss.", "Thank you."):
        say(text)
    read, for_agent = [], Rewriter.for_agent
    monkeypatch.setattr(Rewriter, "for_agent", lambda self, each: read.append(each.text) or for_agent(self, each))

    say("Priya Raman called too.")

    assert any("Thank you" in text for text in read)
    assert "Is the kettle in stock?" not in read


def test_what_another_process_changed_is_not_taken_from_memory(session, say, provider, monkeypatch):
    say("Please look up 55910274 for me")
    say("Thanks")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(memory, "of", lambda _: memory.Memory())
        say("Her account number is 55910274")
        turns.remove_turn(session, 1)

    say("Go on")

    sent = json.dumps(provider.requests[-1])
    assert "look up [BLOCKED]" in sent
    assert "55910274" not in sent
    assert "Thanks" not in sent


def test_memory_is_bounded_and_ends_with_idleness_or_an_erasure(agent, session, say, monkeypatch):
    watch = ErasureWatch()
    watch.look(time.monotonic())
    say("Michael Torres wants a refund.")
    assert memory.of(session).size

    watch.look(time.monotonic() + memory.IDLE_SECONDS + 1)
    assert not memory.of(session).size

    say("Again")
    monkeypatch.setattr(memory, "MOST_BYTES", 10)
    other = start_session(agent, session.policy)
    say("Hello", to=other)
    assert not memory.of(session).size

    say("Again")
    erase_person(None, [other], {}, "Nobody", "Asked")
    watch.look(time.monotonic())
    assert not memory.of(session).size


def test_a_reply_that_ends_after_an_erasure_leaves_nothing_in_memory(session, say):
    say("Michael Torres wants a refund.", answer=False)
    claim = claims.next_waiting(session.id)
    _, conversation = ledger.record_request(claim, provider_in(session))
    erase_person(None, [session], {str(session.id): [1]}, "Nobody", "Asked")
    memory.forget_all()

    with pytest.raises(changes.SessionErased):
        claims.finish(claim, "done", conversation.restore("Of course."))
    assert not memory.of(session).size


def test_of_two_workers_that_saw_one_waiting_turn_only_one_records_a_request(session, say):
    say("Hello", answer=False)
    first, second, third = (claims.next_waiting(session.id) for _ in range(3))

    ledger.record_request(first, provider_in(session))

    with pytest.raises(LeaseLost):
        ledger.record_request(second, provider_in(session))
    with pytest.raises(LeaseLost):
        claims.finish(third, "failed")
    assert session.requests.count() == 1


def test_a_turn_stopped_after_a_worker_saw_it_is_never_sent(session, say, provider):
    say("Hello", answer=False)
    claim = claims.next_waiting(session.id)
    turns.stop_reply(changes.load(session.id), 0)

    with pytest.raises(LeaseLost):
        ledger.record_request(claim, provider_in(session))
    answer_waiting_turns(session.id)
    assert (session.requests.count(), provider.requests) == (0, [])


def test_a_seat_ends_in_each_way_that_access_does(agent, session):
    row = Session.objects.create(pk="key", expire_date=timezone.now() + timedelta(hours=1))
    seat, users = Seat(session.id, agent.pk, agent.password, row.pk), type(agent).objects
    for end in (
        Session.objects.all().delete,
        lambda: Session.objects.update(expire_date=timezone.now()),
        lambda: users.update(is_active=False),
        lambda: users.update(password="another"),
        agent.groups.clear,
        lambda: ChatSession.objects.update(erased_at=timezone.now()),
    ):
        assert seat.still_open() == seat.cleared_to_send(uuid.uuid4()) == session
        with transaction.atomic():
            end()
            assert seat.still_open() is seat.cleared_to_send(uuid.uuid4()) is None
            transaction.set_rollback(True)

    session.policy.teams.add(Team.objects.create(name="Others"))
    assert (seat.still_open(), seat.cleared_to_send(uuid.uuid4())) == (session, None)

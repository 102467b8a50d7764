"""A call's way through the pipeline, with the worker's part run in line."""

import json
import uuid
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from sessions_app.core import events, queues
from sessions_app.core.periods import Period
from sessions_app.exports.fine_tuning.selectors import pseudonymised_messages
from sessions_app.exports.report.selectors import evidence_report
from sessions_app.gateway import answering, following
from sessions_app.gateway.calls import Submitted, submit_call
from sessions_app.gateway.errors import GatewayError
from sessions_app.gateway.fields import parse
from sessions_app.gateway.keys import create_key
from sessions_app.gateway.outcomes import completion_of
from sessions_app.gateway.screening import add_call
from sessions_app.models import ChatSession, Landmark, Policy, Turn
from sessions_app.oversight.figures import Identifying, protection
from sessions_app.pipeline import claims
from sessions_app.privacy.erasure import apply_retention, erase_person
from sessions_app.privacy.holdings import held_in
from sessions_app.privacy.holds import set_hold
from sessions_app.privacy.selectors import find_person
from tests.policies import edit_policy
from tests.recording_provider import ToolCall

one_database = pytest.mark.one_database
MICHAEL, SARA = "My name is Michael Torres.", "My name is Sara Lindqvist."


class Caller:
    def __init__(self, key, secret=""):
        self.key, self.secret, self.start = key, secret, []

    def __call__(self, *messages, name="", **fields):
        """Strings are the user's. Gives the reply, and notes the session."""
        messages = [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
        messages[:0] = self.start
        call, call_id = parse(json.dumps({"model": "Support", "messages": messages} | fields).encode()), uuid.uuid4()
        self.session = ChatSession.objects.get(pk=submit_call(self.key, call, name, call_id))
        return completion_of(self.session.id, call_id).message

    def lands_in(self, *messages, **options):
        self(*messages, **options)
        return self.session


@pytest.fixture
def ask(agent, monkeypatch):
    monkeypatch.setattr(queues, "queue_call", answering.answer_call)
    return Caller(*create_key(None, agent, "Desk"))


def system(text):
    return {"role": "system", "content": text}


def model(text):
    return {"role": "assistant", "content": text}


def stored_text(session):
    turns = [each for turn in session.turns.all() for each in (turn.message, turn.reply, turn.passages) if each]
    messages = [session.title_message, *turns, *filter(None, (row.message for row in session.renderings.all()))]
    return str([each.to_dict() for each in messages]) + str(session.load_conversation().state.to_dict())


@one_database
def test_a_resent_history_counts_its_identifying_values_once(ask, officer):
    reply = ask(MICHAEL, model="General")
    ask(MICHAEL, reply, "His SSN is 512-34-7891", model="General")

    assert (ask.session.turn_count, ask.session.exposure) == (2, 0.6)
    assert protection(officer, Period.last(2)).now == Identifying(stayed=1, left=1, sessions=1)


def test_a_resent_history_finds_its_session_however_it_was_changed(ask, provider):
    first = ask(system("It is 9:00."), MICHAEL)
    session = ask.session
    second = ask(system("It is 9:01."), MICHAEL, first, "Where is my parcel?")
    whole = [MICHAEL, first, "Where is my parcel?", second]
    histories = {
        "regenerated": whole[:3],
        "last edited": [MICHAEL, first, "Where is my refund?"],
        "first edited": ["I am Michael Torres.", *whole[1:], "Thanks"],
        "only question edited": ["I am Michael Torres.", first, "Thanks"],
        "reply edited": [*whole[:3], model("Soon."), "Thanks"],
        "trimmed": [*whole[2:], "Goodbye"],
    }

    assert [name for name, history in histories.items() if ask.lands_in(*history) != session] == []
    assert [each["content"] for each in provider.requests[-1]["messages"]] == [whole[2], second["content"], "Goodbye"]
    assert len({request["messages"][0]["content"] for request in provider.requests[2:4]}) == 1


@pytest.mark.parametrize(("together", "greeting"), [(True, []), (False, []), (False, [model("Welcome!")])])
def test_conversations_that_open_alike_part_and_never_get_each_others_values(ask, provider, together, greeting):
    ask.start = greeting
    hello = ask("Hi")
    if together:
        ask("Hi")
    reply = ask("Hi", hello, MICHAEL)
    one, stand_in = ask.session, provider.requests[-1]["messages"][-1]["content"]
    if not together:
        ask("Hi")
    provider.reply = lambda _: stand_in

    other = ask("Hi", hello, SARA)
    assert ask.session != one
    assert ask.lands_in("Hi", hello, SARA, other, "And?") != one == ask.lands_in("Hi", hello, MICHAEL, reply, "And?")
    # This one cannot be told from an edit.
    assert "Torres" not in other["content"] + ask("Hi", hello, MICHAEL.replace(" Torres", ""))["content"]


@one_database
def test_keys_and_examples_join_no_sessions_and_a_retry_does(ask, agent, provider):
    examples = ["Label this: late parcel", model("delivery")]
    provider.fail_next(503)
    with pytest.raises(GatewayError) as failure:
        ask(MICHAEL)
    assert failure.value.should_retry
    assert ask.session == ask.lands_in(MICHAEL)

    other = Caller(create_key(None, agent, "Bot")[0])
    sessions = [ask.session, other.lands_in(MICHAEL), ask.lands_in(*examples, SARA), ask.lands_in(*examples, MICHAEL)]
    sessions += [ask.lands_in("Hi", name="7"), other.lands_in("Hi", name="7")]
    sessions += [ask.lands_in("Hello"), ask.lands_in("Hello", model("Yes?"), "I edited that")]
    assert sessions.pop() == sessions[-1]
    sessions += [ask.lands_in("Hello", model("Good day"), SARA)]
    assert len(set(sessions)) == len(sessions)


@one_database
def test_a_named_conversation_keeps_its_stand_ins_and_sends_only_what_it_was_given(ask, provider):
    ask(MICHAEL, name="ticket of m.torres")
    session, stand_in = ask.session, provider.requests[0]["messages"][0]["content"]
    provider.reply = lambda _: stand_in

    assert ask("Who?", name="ticket of m.torres")["content"] == MICHAEL
    assert (ask.session, provider.requests[1]["messages"]) == (session, [{"role": "user", "content": "Who?"}])
    assert "torres" not in str(list(Landmark.objects.values()))

    provider.reply = lambda _: "What is the security code on the card?"
    ask("I want to pay", name="ticket of m.torres")
    ask("737", name="ticket of m.torres")
    assert provider.requests[-1]["messages"][0]["content"] == "[BLOCKED]"


@one_database
def test_the_ledger_holds_exactly_what_left_and_officers_can_read_it(ask, provider, officer, client):
    tools = [{"type": "function", "function": {"name": "find", "description": "Ask ana.reyes@corp.test first."}}]
    provider.reply = lambda messages: [ToolCall("find", {"who": messages[-1]["content"]})]
    history = [system("The customer's SSN is 512-34-7891."), "Hello", model("Hello, Sara Lindqvist"), MICHAEL]
    called = ask(*history, tools=tools, temperature=0.5)
    called["tool_calls"][0]["id"] = "michael_torres"
    provider.reply = lambda _: "Done."
    ask(*history, called, {"role": "tool", "tool_call_id": "michael_torres", "content": '{"cvv": 737}'})

    session = ask.session
    for request, received in zip(session.requests.all(), provider.requests, strict=True):
        sent = [message.as_chat() for message in request.messages()]
        settings = json.loads(sent.pop(0)["content"]) if request.number == 1 else {}
        assert (sent, settings) == (
            received["messages"],
            {k: received[k] for k in received.keys() & {"tools", "temperature"}},
        )
    client.force_login(officer)
    address = f"/dashboard/sessions/{session.id}/"
    page = client.get(address).text + client.get(f"{address}requests/1/").text
    export = [message.as_chat() for message in pseudonymised_messages(session, session.load_conversation())]
    assert all(words in page for words in ("<strong>Context</strong>", "<strong>Tool</strong>", "settings", "find("))
    assert [each["role"] for each in export] == ["user", "assistant", "tool", "assistant"]
    assert json.loads(export[1]["tool_calls"][0]["function"]["arguments"]) == {"who": export[0]["content"]}
    shown = (str(provider.requests) + page + str(export)).lower()
    assert not any(value in shown for value in ("torres", "lindqvist", "ana.reyes", "34-7891", ": 737"))
    assert not any(value in stored_text(session) for value in ("34-7891", "'737'"))
    assert "Sara Lindqvist" in str(held_in(session, session.load_conversation().state.registry.values)["messages"])


@one_database
def test_a_blocked_value_recognised_late_leaves_tool_calls_and_the_ledger(ask, provider):
    provider.reply = lambda _: [ToolCall("note", {"word": "kq7!moon42x"})]
    tools = [{"type": "function", "function": {"name": "note"}}]
    ask(system("Note kq7!moon42x down."), "Go", name="a", tools=tools)
    assert "kq7!moon42x" in stored_text(ask.session)

    ask("Her password is kq7!moon42x", name="a", tools=tools)
    assert "moon42x" not in stored_text(ask.session)


def test_an_erased_session_is_not_found_again(ask, officer):
    reply = ask(MICHAEL)
    erased = [ask.session, ask.lands_in(MICHAEL, name="a")]
    erase_person(officer, erased, {str(each.id): [1] for each in erased}, "Michael Torres", "He asked")

    assert not Landmark.objects.exists()
    assert {ask.lands_in(MICHAEL, reply, "And?"), ask.lands_in("And?", name="a")}.isdisjoint(erased)


def test_search_the_report_holds_and_retention_reach_gateway_sessions(ask, officer):
    due, held = ask.lands_in(system("The caller is Michael Torres."), "Hi"), ask.lands_in(SARA)
    today = timezone.now().date()
    tables = evidence_report(officer, Period(today, today), lambda *_: None).tables

    assert [match.session for match in find_person(ChatSession.objects.all(), "michael torres")] == [due]
    assert [table.rows for table in tables if table.title == "Gateway sessions"] == [
        [[ask.key.pk, "Desk", ask.key.owner.username, 2, 2]]
    ]

    set_hold(officer, held, "A dispute", on_hold=True)
    Policy.objects.update(retention_days=30)
    ChatSession.objects.update(updated_at=timezone.now() - timedelta(31))
    apply_retention()

    assert list(ChatSession.objects.filter(erased_at=None)) == [held]
    assert {landmark.session for landmark in Landmark.objects.all()} == {held}


@one_database
def test_what_cannot_be_sent_is_refused_before_any_request(ask, provider, monkeypatch):
    monkeypatch.setenv("CAMP_LLM_CONTEXT_TOKENS", "2048")
    reply = ask("Hi")
    provider.requests.clear()
    policy = Policy.objects.get(name="Support")
    edit_policy(policy, refuse_blocked=True)
    Policy.objects.filter(pk=policy.pk).update(is_retired=True)
    calls = {
        "blocked_value": ["Hi", reply, "SSN 512-34-7891", model("Refused"), "Please"],
        "context_length_exceeded": ["Hi", reply, "+ - " * 1000],
        "model_not_found": ["Hello"],
    }
    for code, messages in calls.items():
        with pytest.raises(GatewayError) as refusal:
            ask(*messages)
        assert (refusal.value.code, refusal.value.should_retry) == (code, False)
    assert not provider.requests


def test_a_call_is_one_turn_and_fails_if_its_worker_is_lost(ask, provider):
    session, call_id = ask.lands_in("Hi"), uuid.uuid4()
    submitted = Submitted([{"role": "user", "content": "Hi"}], {}, False, True)
    add_call(session.id, call_id, submitted)
    answering.answer_call(session.id, call_id, submitted.sealed(session.id, call_id))
    assert completion_of(session.id, call_id) is None

    Turn.objects.filter(client_id=call_id).update(lease_until=timezone.now() - timedelta(seconds=1))
    claims.sweep()
    with pytest.raises(GatewayError) as failure:
        completion_of(session.id, call_id)
    assert (failure.value.status, len(provider.requests)) == (503, 1)


@one_database
@pytest.mark.parametrize("chunks_that_arrive", [0, 1])
def test_the_database_makes_up_for_lost_events(ask, provider, async_client, monkeypatch, chunks_that_arrive):
    publish, published = events.publish, []

    def lose(group, event):
        if event["type"] == "call.grew":
            published.append(event)
            if len(published) <= chunks_that_arrive or len(published) == 3:
                publish(group, event)

    async def call():
        body = {"model": "Support", "messages": [{"role": "user", "content": "Hello"}], "stream": True}
        headers = {"Authorization": f"Bearer {ask.secret}"}
        response = await async_client.post("/v1/chat/completions", body, "application/json", headers=headers)
        return b"".join([chunk async for chunk in response.streaming_content]).decode()

    monkeypatch.setattr(events, "publish", lose)
    monkeypatch.setattr(following, "LOOK_AFTER", 0.05)
    monkeypatch.setattr(answering, "SEND_EVERY", 0)
    provider.reply, provider.delay = lambda _: "We are sorry about it. " * 9, 0.002
    *chunks, done = [line[6:] for line in async_to_sync(call)().splitlines() if line.startswith("data: ")]

    text = "".join(json.loads(chunk)["choices"][0]["delta"].get("content", "") for chunk in chunks)
    assert (text, done) == (provider.reply([]), "[DONE]")

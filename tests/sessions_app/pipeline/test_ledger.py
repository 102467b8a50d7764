import json

import pytest
from django.db import connection

from sessions_app.chat.transcript import state_after
from sessions_app.pipeline import turns
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.providers.remote import RemoteProvider


def assert_ledger_is_exact(session, provider):
    recorded = [[{"role": m.role, "content": m.text} for m in row.messages()] for row in session.requests.all()]
    assert recorded == [request["messages"] for request in provider.requests]


def test_the_ledger_gives_every_request_exactly_through_a_trigger_a_removal_an_edit_and_a_retry(session, say, provider):
    say("My name is Michael Torres.")
    say("Wrong paste, sorry")
    say("I bank with Chase, account ending in 4872.")
    turns.remove_turn(session, 1)
    say("I live in Austin, Texas.")
    say("I live in Dallas, Texas.", replaces=3)
    turns.retry_reply(session, 0)
    answer_waiting_turns(session.id)
    say("Thanks")

    assert len(provider.requests) == 7
    assert "Wrong paste" not in json.dumps(provider.requests[3:])
    assert_ledger_is_exact(session, provider)


def test_storage_per_turn_does_not_grow_with_the_session(session, say):
    for number in range(8):
        say(f"Question {number}")

    assert session.renderings.count() == 2 * 8


def test_a_long_history_loses_its_oldest_turns_from_the_request_but_not_from_the_score(
    session, say, provider, monkeypatch
):
    monkeypatch.setenv("CAMP_LLM_CONTEXT_TOKENS", "1024")
    provider.reply = lambda messages: "Noted."
    say("My name is Michael Torres.")
    for _ in range(8):
        turn = say("Please summarise the following. " + "the parcel was late again " * 20)

    assert turn.status == "done"
    assert turn.omitted_turns > 0
    assert "My name is" not in json.dumps(provider.requests[-1])
    assert turn.score == 0.6
    assert_ledger_is_exact(session, provider)


def test_nothing_is_sent_when_the_ledger_cannot_be_written(session, say, provider):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE sessions_app_providerrequest RENAME TO unavailable")

    turn = say("Hello")

    assert (turn.status, turn.can_retry) == ("failed", True)
    assert provider.requests == []


def test_the_notice_at_the_trigger_names_only_what_had_been_sent(session, say):
    say("My name is Michael Torres.")
    say("I bank with Chase, account ending in 4872.")

    before, trigger = state_after(session, 0)["turns"]

    assert before["protection_started"] is None
    assert [part["text"] for part in trigger["protection_started"]["already_sent"]] == ["Michael Torres"]


@pytest.mark.one_database
def test_a_provider_loads_its_library_before_the_row_that_says_that_a_request_was_sent(session, say, monkeypatch):
    rows_by_then = []
    monkeypatch.setattr(RemoteProvider, "prepare", lambda self: rows_by_then.append(session.requests.count()))

    assert say("Hello").status == "done"
    assert (rows_by_then, session.requests.count()) == ([0], 1)

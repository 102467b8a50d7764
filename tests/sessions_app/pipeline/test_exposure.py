"""The list, the session page, the tallies and the access export give one answer to "what left?"."""

import socket
from collections import Counter
from contextlib import contextmanager

import pytest
from django.db.models import Sum

from engine import exposure_score
from sessions_app.chat.corrections.actions import hide_value, lift_detection, protect_now
from sessions_app.chat.transcript import requests_for_turn, state_after
from sessions_app.models import AuditEvent, Rendering, Tally
from sessions_app.oversight.inspection import inspect
from sessions_app.pipeline import exposure, turns
from sessions_app.privacy.holdings import beyond_reach, held_in
from tests.sessions_app.pipeline.test_retry import retried

INTRODUCTION = "My name is Michael Torres."


def what_left(session):
    """By type, once it is clear that every view agrees."""
    session.refresh_from_db()
    on_page = Counter(each.kind.name for each in inspect(session)["exposures"])
    tallies = Tally.objects.filter(metric=Tally.Metric.SENT_IN_CLEAR).values_list("key").annotate(total=Sum("count"))
    assert Counter(session.sent_in_clear.values()) == on_page
    assert {kind: total for kind, total in tallies if total} == on_page
    assert session.exposure == exposure_score(on_page, session.policy.rules)
    return on_page


@contextmanager
def port_closed():
    with socket.socket() as not_listening, pytest.MonkeyPatch.context() as patch:
        not_listening.bind(("127.0.0.1", 0))
        patch.setenv("CAMP_LLM_BASE_URL", f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1")
        yield


def test_a_connection_that_was_never_made_sent_nothing(session, say):
    with port_closed():
        turn = say(INTRODUCTION)
    protect_now(session.id)

    assert what_left(session) == {}
    shown = state_after(session, 0)["turns"][0]
    assert (shown["status"], shown["requests"], shown["fates"]) == ("failed", 0, [])
    assert shown["protection_started"]["already_sent"] == []
    assert requests_for_turn(turn) == []
    assert beyond_reach([session])["providers"] == []
    assert AuditEvent.objects.filter(action=AuditEvent.Action.REQUEST_NOT_SENT).count() == 1


def test_a_value_counts_once_a_later_try_carries_it_and_stays_counted(session, say):
    with port_closed():
        say(INTRODUCTION)
    retried(session)
    with port_closed():
        say("Thanks")

    assert what_left(session) == {"PERSON": 1}
    assert held_in(session, [1])["values"][0]["sent_in_clear_in_requests"] == [2]


def test_in_any_doubt_a_request_counts_as_sent(session, say, provider):
    provider.fail_next("hang_up")
    say(INTRODUCTION)

    assert what_left(session) == {"PERSON": 1}


def test_a_value_that_is_recognised_after_it_left_counts_at_once(session, say):
    say("They promised a quiet upgrade")
    turns.remove_turn(session, 0)
    hide_value(session.id, "quiet upgrade", "ORGANIZATION")
    assert what_left(session) == {"ORGANIZATION": 1}

    hide_value(session.id, "quiet upgrade", "CREDENTIAL")
    assert what_left(session) == {"CREDENTIAL": 1}


def test_not_personal_changes_neither_the_verdict_nor_the_access_export(session, say):
    say(INTRODUCTION)
    own, others = held_in(session, [1]), held_in(session, [])
    lift_detection(session.id, 1, "Michael Torres")

    assert what_left(session) == {"PERSON": 1}
    assert inspect(session)["exposures"][0].was_lifted
    assert (held_in(session, [1]), held_in(session, [])) == (own, others)


def test_a_retry_under_protection_says_what_each_try_did(session, say, provider):
    provider.fail_next(503)
    say(INTRODUCTION)
    protect_now(session.id)
    retried(session)

    assert state_after(session, 0)["turns"][0]["hidden_on_retry"]
    assert what_left(session) == {"PERSON": 1}


def test_the_sweep_reads_a_released_ledger_and_counts_only_what_was_missed(session, say):
    say(INTRODUCTION)
    say("Write to mt@example.com")
    Rendering.objects.update(in_clear=None)
    session.sent_in_clear.pop("2")
    session.save()
    Tally.objects.filter(metric=Tally.Metric.SENT_IN_CLEAR, key="EMAIL_ADDRESS").delete()

    exposure.read_old_ledgers()

    assert what_left(session) == {"PERSON": 1, "EMAIL_ADDRESS": 1}
    assert not Rendering.objects.filter(in_clear__isnull=True).exists()

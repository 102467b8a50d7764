from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.contrib.auth import SESSION_KEY
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from sessions_app import tasks
from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.models import AuditEvent, DailyUsage, Policy, Price, ProviderRequest, TeamLimit, Turn
from sessions_app.ops.usage import counting
from sessions_app.privacy.erasure import erase_person
from tests.sessions_app.browser_forms import form_of
from tests.sessions_app.gateway.test_calls import ask  # noqa: F401
from tests.sessions_app.pipeline.test_exposure import port_closed
from tests.sessions_app.pipeline.test_retry import retried

USAGE, ADD_PRICE = "/admin/sessions_app/dailyusage/", "/admin/sessions_app/price/add/"
one_database = pytest.mark.one_database


@pytest.fixture(autouse=True)
def signed_in(client, installed):
    client.force_login(create_user("boss", "password", ["Admin"]))


def usage(client, **query):
    return client.get(USAGE, query).context


def enter_price(client, prompt, completion, **fields):
    form = form_of(client.get(ADD_PRICE, {"model": "recorder"}))
    return client.post(ADD_PRICE, form | {"prompt_price": prompt, "completion_price": completion} | fields)


def test_each_request_counts_once_under_its_team_policy_and_provider(client, agent, say, session, provider, ask):  # noqa: F811
    provider.fail_next(503)
    say("Hello")
    tasks.sweep()
    retried(session)
    ask("Hello")
    team = agent.teams.create(name="Billing")
    with port_closed():
        say("Hello", to=start_session(agent, Policy.objects.get(name="Strict")))
    erase_person(None, [session], {}, "nobody@example.org", "Asked")
    tasks.sweep()

    shown = usage(client)

    def table(name):
        return {
            str(key): (row.requests, row.errors, row.prompt_tokens, row.completion_tokens) for key, row in shown[name]
        }

    assert table("teams") == {"None": (3, 1, 22, 14), "Billing": (1, 1, 0, 0)}
    assert table("policies") == {"General": (2, 1, 11, 7), "Support": (1, 0, 11, 7), "Strict": (1, 1, 0, 0)}
    assert table("providers") == {"('127.0.0.1', 'recorder')": (4, 2, 22, 14)}
    assert {row[2] for row in shown["failures"]} == {"server_error", "unreachable"}
    delays = list(ProviderRequest.objects.exclude(first_word_ms=None).values_list("first_word_ms", flat=True))
    total = shown["total"]
    assert (total.uncounted, total.mean_delay_ms, total.longest_delay_ms) == (1, round(sum(delays) / 2), max(delays))
    assert usage(client, team=team.pk)["total"].requests == 1
    TeamLimit.objects.create(pk=client.session[SESSION_KEY]).teams.add(team)
    assert [key for key, _ in usage(client)["teams"]] == [team]


@one_database
def test_a_request_waits_until_its_reply_has_ended(client, say):
    say("Hello")
    Turn.objects.update(status=Turn.Status.ANSWERING)
    assert "No requests match" in client.get(USAGE).text

    Turn.objects.update(status=Turn.Status.DONE)
    assert usage(client)["total"].requests == 1


@one_database
def test_a_backlog_is_named_and_then_no_request_is_read(client, say, monkeypatch):
    monkeypatch.setattr(counting, "BATCH", 2)
    for _ in range(3):
        say("Hello")

    assert ["still being counted" in client.get(USAGE).text for _ in range(2)] == [True, False]
    with CaptureQueriesContext(connection) as queries:
        assert usage(client)["total"].requests == 3
    (look,) = [query["sql"] for query in queries if "providerrequest" in query["sql"] or "chatsession" in query["sql"]]
    assert "uncounted_requests" in str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {look}").fetchall())
    assert DailyUsage.objects.count() == 1


def test_a_day_is_costed_at_the_price_in_force(client, say, provider):
    provider.usage = (2_000_000, 500_000)
    with time_machine.travel(timezone.now() - timedelta(2)):
        say("Hello")
    say("Again")
    assert "2 requests have no price" in client.get(USAGE).text

    enter_price(client, "1", "2", since=timezone.now().date())
    assert (usage(client)["total"].cost, usage(client)["total"].unpriced) == ("3.00 USD", 1)
    enter_price(client, "0.15", "0.6", currency="eur")
    assert usage(client)["total"].cost == "0.60 EUR + 3.00 USD"
    enter_price(client, "5", "0", provider="127.0.0.1")
    assert usage(client)["total"].cost == "20.00 USD"

    client.post(f"/admin/sessions_app/price/{Price.objects.latest('pk').pk}/delete/", {"post": "yes"})
    assert usage(client, days=1)["total"].cost == "3.00 USD"
    assert AuditEvent.objects.filter(action__startswith="price_").count() == 4


@one_database
def test_a_bad_price_or_filter_is_named(client):
    enter_price(client, "1", "2")

    assert "already" in enter_price(client, "3", "4").text
    for bad in ({"prompt_price": "-1"}, {"prompt_price": "NaN"}, {"currency": "$"}, {"model": "other"}):
        assert list(enter_price(client, "1", "2", since="2030-01-01", **bad).context["adminform"].form.errors) == [*bad]
    assert Price.objects.count() == 1
    assert "This filter was not applied" in client.get(USAGE, {"team": "9" * 30, "start": "soon"}).text


def test_the_upgrade_marks_the_failures_that_stored_rows_prove(say, session, provider):
    say("Hello")
    with port_closed():
        say("Again")
    provider.fail_next(503)
    retried(session, 1)
    say("Thanks")
    Turn.objects.filter(index=2).update(status=Turn.Status.FAILED, kept_reply={"is_whole": True})
    ProviderRequest.objects.update(failure="")

    (name,) = (name for _, name in MigrationLoader(None).disk_migrations if name.endswith("_usage_and_prices"))
    import_module(f"sessions_app.migrations.{name}").mark_failures(apps, None)

    assert list(session.requests.values_list("failure", flat=True)) == ["", "unreachable", "unknown", ""]

"""The overview, the lists and the queue go by what left, and agree with the ledger."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from engine.detection import Pattern
from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.chat.sharing import share_value
from sessions_app.models import ChatSession, Policy, Tally, Team, TeamLimit
from sessions_app.oversight import actions
from sessions_app.oversight.figures import Identifying
from sessions_app.pipeline import exposure
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import Draft
from sessions_app.privacy.erasure import erase_person
from tests.sessions_app.pipeline.test_exposure import port_closed

NAME = "My name is Michael Torres."
MEASURED = ("exposure", "exposure_band", "types_left", "identifying_left", "identifying_stayed")


@pytest.fixture(autouse=True)
def signed_in(client, officer):
    client.force_login(officer)


@pytest.fixture
def under(agent):
    return lambda name, owner=agent: start_session(owner, Policy.objects.get(name=name))


@pytest.fixture
def overview(client):
    return lambda **query: client.get("/dashboard/", query).context


def queued(client, **query):
    return client.get("/dashboard/queue/", query).context["page"].rows


def counted(chart):
    return {label: values for label, values in chart.rows() if any(values)}


def tallies():
    return set(Tally.objects.exclude(count=0).values_list("metric", "day", "key", "team_id", "count"))


def test_a_critical_session_that_hid_everything_is_not_one_to_look_at(client, overview, say, under):
    hidden, named, two, described = under("Support"), under("General"), under("General"), under("Healthcare")
    say("Michael Torres, mt@example.com, has SSN 512-34-7891", to=hidden)
    say(NAME, to=named)
    say("My name is Michael Torres, and my e-mail is mt@example.com", to=two)
    say("The patient is 54 years old, has asthma and lives in Texas.", to=described)

    page = overview()

    assert (hidden.band, hidden.exposure, named.exposure, two.exposure) == ("CRITICAL", 0, 0.6, 1.82)
    assert page["protection"].now == Identifying(stayed=3, left=3, sessions=2)
    assert list(page["to_look_at"]) == queued(client, identifying="yes") == [two, named]
    assert queued(client) == [described, two, named]
    assert counted(page["charts"]["exposure"]) == {"LOW": [2], "MODERATE": [1], "CRITICAL": [1]}
    assert overview(sort="-exposure")["page"].rows == [described, two, named, hidden]
    for query, found in [
        ({"exposure": "MODERATE"}, [two]),
        ({"identifying": "no"}, [described, hidden]),
        ({"sent": "PERSON"}, [two, named]),
        ({"sent": "US_SSN"}, []),
    ]:
        assert overview(**query)["page"].rows == found
    assert "This filter was not applied" in client.get("/dashboard/", {"sent": "%"}).text


def test_a_policys_own_type_identifies_and_can_be_searched_for(client, overview, say, session, under):
    patterns = Pattern("BADGE", r"EMP-\d{5}"), Pattern("LOCKER", r"LK-\d{3}")
    save_policy(None, None, Draft("Desk", replace(session.policy.rules, patterns=patterns)))
    say("It is EMP-77301", to=(badge := under("Desk")))
    say("It is LK-204", to=under("Desk"))

    assert (overview(sent="BADGE")["page"].rows, badge.identifying_left) == ([badge], 1)
    assert '<option value="LOCKER">' in client.get("/dashboard/").text


def test_the_figures_follow_an_unsent_request_a_late_find_and_an_erasure(client, overview, say, session, under):
    with port_closed():
        say(NAME, to=under("General"))
    say("Order reference 55910274 is late")
    assert (overview()["protection"].now.left, queued(client)) == (0, [])

    say("Sorry, 55910274 is the account number")
    assert (overview()["protection"].now, queued(client)) == (Identifying(1, 1, 1), [session])

    erase_person(None, [session], {str(session.id): []}, "", "Asked")
    page = overview(sent="ACCOUNT_NUMBER")
    assert (page["protection"].now, page["page"].rows, queued(client)) == (Identifying(1, 1, 1), [session], [])


def test_a_cleared_session_returns_when_a_shared_value_leaves(client, officer, say, under):
    say(NAME, to=(session := under("Support")))
    share_value(session.id, 1)
    actions.review(officer, session, "clear", "")
    assert queued(client) == []

    say("Spell it.", to=session)

    assert queued(client) == [session]


def test_the_trend_and_the_period_before_and_no_rounding_up(client, overview, say, session, under):
    with time_machine.travel(earlier := timezone.now() - timedelta(10)):
        say(NAME)
    say(NAME, to=under("Support"))

    assert "Up from 0% in the period before" in client.get("/dashboard/", {"days": 7}).text
    assert counted(overview()["protection"].trend) == {
        earlier.date().isoformat(): [0, 1],
        timezone.now().date().isoformat(): [1, 0],
    }
    assert [sum(series.values) for series in overview(days=90)["protection"].trend.series] == [1, 1]
    assert Identifying(99_999, 1, 1).percent == 99.9


@pytest.fixture
def two_teams(say, under, provider):
    """A session of Billing that spans days, one of Care, and one of no team."""
    provider.reply = lambda messages: "Ask box@example.org."
    sessions = []
    for name in ("Billing", "Care"):
        Team.objects.create(name=name).members.add(owner := create_user(name, "password", ["Support"]))
        sessions.append(under("General", owner))
    with time_machine.travel(timezone.now() - timedelta(2)):
        say(NAME, to=sessions[0])
    say("I live in Texas.", to=sessions[0])
    say("Ring 415-555-0132", to=sessions[1])
    say("Michael Torres has SSN 512-34-7891")
    return sessions


def test_a_limited_officers_figures_are_their_teams_alone(client, officer, overview, two_teams):
    billing, _ = two_teams
    assert overview()["charts"]["decisions"].total == 4
    TeamLimit.objects.create(pk=officer.pk).teams.add(billing.team)

    page = overview()

    assert page["protection"].now == Identifying(0, 1, 1)
    assert counted(page["charts"]["clear"]) == {"Name": [1], "Place": [1]}
    assert [page["charts"][name].total for name in ("exposure", "bands", "decisions", "types")] == [1, 1, 2, 2]
    assert page["page"].rows == list(page["to_look_at"]) == queued(client) == [billing]
    assert list(page["filters"].fields["team"].queryset) == [billing.team]


def test_an_upgrade_rebuilds_what_today_would_have_kept(client, two_teams):
    migration = import_module("sessions_app.migrations.0020_exposure_of_stored_sessions")
    erase_person(None, [two_teams[1]], {str(two_teams[1].id): []}, "", "Asked")
    sessions = ChatSession.objects.order_by("pk").values_list(*MEASURED)
    expected = tallies(), list(sessions.all())
    migration.merge_teams(apps, None)
    ChatSession.objects.update(**{name: ChatSession._meta.get_field(name).default for name in MEASURED})

    migration.fill_in(apps, None)

    assert (tallies(), list(sessions.all())) == expected
    assert "their counts are estimates" in client.get("/dashboard/").text
    exposure.read_old_ledgers()
    assert (tallies(), list(sessions.all())) == expected
    assert "their counts are estimates" not in client.get("/dashboard/").text


def test_the_sweep_tells_a_released_town_from_an_address(overview, say, session):
    say("I live in Austin.")
    state = session.load_conversation().state
    state.registry.values[1] = state.registry.values[1]._replace(grain="")
    session.sealed_state = session.cipher.seal(state.to_dict(), "state")
    session.save()
    session.turns.update(new_values=Counter(["LOCATION"]))
    migration = import_module("sessions_app.migrations.0020_exposure_of_stored_sessions")
    migration.merge_teams(apps, None)
    migration.fill_in(apps, None)
    assert overview()["protection"].now == Identifying(0, 1, 1)

    exposure.read_old_ledgers()

    assert overview()["protection"].now == Identifying(0, 0, 0)

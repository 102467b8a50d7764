"""What raises an alert, what does not, and that none repeats."""

from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from engine import PRESETS, Conversation, LastCheckFailed
from engine import Policy as Rules
from sessions_app import audit
from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.chat.corrections.actions import hide_value, lift_detection
from sessions_app.chat.sharing import share_value
from sessions_app.models import Alert, Delivery, Policy, Recipient
from sessions_app.oversight.actions import reveal
from sessions_app.pipeline import alerts, claims, ledger
from sessions_app.providers.selectors import provider_in
from tests.sessions_app.policies.policy_form import as_released, policy, save

NAME = "My name is Michael Torres."
CRITICAL = "Michael Torres of Austin, Texas, SSN 512-34-7891, has diabetes."


@pytest.fixture
def desk(agent):
    agent.teams.create(name="Billing")
    return start_session(agent, Policy.objects.get(name="Support"))


def raised():
    return [(alert.kind, alert.detail) for alert in Alert.objects.order_by("pk")]


@pytest.mark.one_database
def test_critical_is_off_in_the_four_trades_and_on_wherever_a_policy_does_not_say(desk, session, say):
    assert [name for name, rules in PRESETS.items() if rules.alert_on_critical] == ["General", "Strict"]
    assert Rules.from_dict(as_released(replace(PRESETS["General"], alert_on_critical=False))).alert_on_critical

    assert say(CRITICAL, to=desk).band == say(CRITICAL).band == "CRITICAL"
    assert [(alert.kind, alert.session) for alert in Alert.objects.all()] == [("critical", session)]


def test_a_shared_name_alerts_once_when_it_leaves_and_a_shared_condition_never(desk, say):
    say(NAME + " I have diabetes.", to=desk)
    for value in desk.load_conversation().state.registry.values:
        share_value(desk.id, value)
    assert raised() == []

    say("Go on.", to=desk)
    say("Thank Michael Torres.", to=desk)

    (alert,) = Alert.objects.filter(kind="identifying_left")
    assert (alert.facts, alert.team.name) == ({"types": {"PERSON": 1}, "causes": {"shared": 1}}, "Billing")
    assert alert.user == desk.owner


def test_a_value_that_is_lifted_or_found_late_alerts_with_its_cause(desk, say, provider):
    say(NAME + " We sold 55910274 kettles, and the teapot is unhappy.", to=desk)
    assert "55910274 kettles, and the teapot" in str(provider.requests)
    assert raised() == []

    say("Her account number is 55910274", to=desk)
    hide_value(desk.id, "teapot", "PERSON")
    lift_detection(desk.id, 1, "Michael Torres")
    say("Go on.", to=desk)

    causes = [alert.facts["causes"] for alert in Alert.objects.filter(kind="identifying_left").order_by("pk")]
    assert causes == [{"found_late": 1}, {"found_late": 1}, {"lifted": 1}]


def test_a_late_find_alerts_only_if_a_request_carried_it_after_the_trigger(session, say):
    say(NAME + " The teapot and the kettle are unhappy.")
    assert say(CRITICAL, answer=False).triggered
    hide_value(session.id, "teapot", "PERSON")
    assert [kind for kind, _ in raised()] == ["critical"]

    say("Go on.")
    hide_value(session.id, "kettle", "PERSON")

    assert list(session.sent_in_clear.values()) == ["PERSON", "PERSON"]
    assert [kind for kind, _ in raised()] == ["critical", "identifying_left"]


@pytest.mark.one_database
def test_high_exposure_alerts_only_with_an_identifying_value_and_once(agent, say):
    clinic = start_session(agent, Policy.objects.get(name="Healthcare"))
    say(NAME + " I am 47 years old, live in Texas, earn $85,000 a year and have diabetes.", to=clinic)
    assert (clinic.exposure >= 2, raised()) == (True, [])

    share_value(clinic.id, 1)
    say("Go on.", to=clinic)
    say("I bank with Chase.", to=clinic)

    assert [kind for kind, _ in raised()] == ["identifying_left", "high_exposure"]


@pytest.mark.parametrize("was_told", [False, True])
def test_a_request_that_found_no_connection_takes_its_alert_back(desk, say, was_told):
    Recipient.objects.create(address="dpo@example.com")
    say(NAME, to=desk)
    share_value(desk.id, 1)
    say("Go on.", to=desk, answer=False)
    ledger.record_request(claim := claims.claim_next(desk.id), provider_in(desk))
    assert Delivery.objects.update(attempts=was_told) == 1

    ledger.record_nothing_sent(claim)

    assert [detail.endswith("did not leave.") for _, detail in raised()] == [True] * was_told
    assert Delivery.objects.count() == was_told


@pytest.mark.one_database
def test_a_language_alerts_once_for_a_session(say):
    for text in ["Dzień dobry, nie mogę się zalogować na swoje konto."] * 2:
        say(text)

    assert raised() == [
        ("unread_language", "Message 1 held text in Polish. Personal data in it may have gone unnoticed.")
    ]


def test_a_blocked_type_in_replies_alerts_again_only_once_acknowledged(say, provider, officer):
    provider.reply = lambda messages: "Use card 4111 1111 1111 1111."
    say("Hello")
    say("Again")
    assert Alert.objects.update(acknowledged_by=officer) == 1

    say("Once more")
    assert Alert.objects.count() == 2


def test_reveals_are_unusual_against_the_users_own_days_and_once_a_day(desk, officer):
    def alerts_after(reveals, days_ago):
        with time_machine.travel(timezone.now() - timedelta(days_ago)):
            for _ in range(reveals):
                audit.record(audit.Action.TRANSCRIPT_REVEALED, officer, desk.id)
                alerts.check_reveals(officer)
        return Alert.objects.count()

    assert [alerts_after(9, 3), alerts_after(3, 3), alerts_after(35, 0), alerts_after(1, 0)] == [0, 1, 1, 2]
    assert raised()[1] == ("many_reveals", "officer made 36 reveals in 24 hours, against 12.0 on a usual day.")
    assert Alert.objects.first().team == desk.team


def test_reveals_and_shares_are_checked_as_they_happen_and_a_count_over_two_teams_is_for_neither(
    session, desk, say, officer, monkeypatch
):
    monkeypatch.setattr(alerts.habits, "AT_LEAST", 2)
    say(NAME + " I have diabetes.", to=desk)
    for each in (desk, session):
        reveal(officer, each, "A complaint", None)
    for value in (1, 2):
        share_value(desk.id, value)

    found = Alert.objects.order_by("pk").values_list("kind", "user__username", "team__name")
    assert list(found) == [("many_reveals", "officer", None), ("many_shares", "agent", "Billing")]


@pytest.mark.one_database
def test_the_last_check_alerts_once_however_often_it_stops_a_session(desk, say, provider, monkeypatch):
    def fail(*args, **options):
        raise LastCheckFailed(None, "PERSON")

    monkeypatch.setattr(Conversation, "protect", fail)
    assert [say(NAME, to=desk).status for _ in range(2)] == ["failed", "failed"]

    assert (raised(), provider.requests) == ([("last_check", "A value (Name) was unhidden, so nothing was sent.")], [])


@pytest.mark.one_database
def test_the_editor_turns_the_critical_alert_off_and_a_post_without_it_leaves_it(client, installed):
    client.force_login(create_user("tuner", "password", ["Admin"]))
    for choice, expected in (("", True), ("nothing", False), ("", False), ("alert", True)):
        assert save(client, on_critical=choice) is None
        assert policy().rules.alert_on_critical is expected

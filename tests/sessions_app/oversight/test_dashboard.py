import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.db import DatabaseError, connection
from django.utils import timezone

from sessions_app.chat.actions import rename_session, start_session
from sessions_app.models import Alert, AuditEvent, Policy
from sessions_app.oversight import actions
from sessions_app.oversight.inspection import inspect
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of
from tests.browser.chat_page import WORKED_EXAMPLE


@pytest.fixture(autouse=True)
def signed_in(client, officer):
    client.force_login(officer)


def figures(client, name, **query):
    chart = client.get("/dashboard/", query).context["charts"][name]
    return {label: values for label, values in chart.rows() if any(values)}


def listed(client, path="/dashboard/", **query):
    return client.get(path, query).context["page"].rows


# A day that ended meanwhile would split the counts.
@time_machine.travel(timezone.now().replace(hour=12))
def test_the_overview_counts_the_worked_example(client, say):
    for text in WORKED_EXAMPLE:
        say(text)

    assert figures(client, "bands") == {"CRITICAL": [1]}
    assert figures(client, "decisions") == {timezone.now().date().isoformat(): [2, 1, 2]}
    assert sum(map(sum, figures(client, "decisions", days=1).values())) == 5
    assert len(figures(client, "types")) == 5
    assert figures(client, "clear") == {"Name": [1]}
    assert [alert.kind for alert in Alert.objects.all()] == ["critical"]


def test_the_vault_says_which_recognizer_found_each_value(client, say, session):
    say("Write to kay@example.org, Kundennummer 700412, DNI 12345678Z")
    page = client.get(f"/dashboard/sessions/{session.id}/")
    found_by = {value["kind"].name: value["recognizer"] for value in page.context["vault"]}
    assert (found_by["EMAIL_ADDRESS"], found_by["CUSTOMER_ID"]) == ("e-mail address", "customer number")
    assert "labelled national number (National ID number)" in page.text
    assert "Found by: customer number" in page.text
    assert "12345678Z" not in page.text


def test_a_session_counts_once_on_the_day_of_its_last_message(client, say, session, officer):
    with time_machine.travel(timezone.now() - timedelta(10)):
        say("Hello")
    assert (figures(client, "bands", days=7), listed(client, days=7)) == ({}, [])

    say("My name is Michael Torres.")

    assert figures(client, "bands", days=7) == figures(client, "bands", days=30) == {"LOW": [1]}


def test_the_list_is_filtered_and_sorted_from_the_url(client, agent, say, session):
    strict = start_session(agent, Policy.objects.get(name="Strict"))
    say("Michael Torres has SSN 512-34-7891", to=strict)
    say("Hello")

    assert listed(client) == listed(client, agent="AGENT", sort="score") == [session, strict]
    assert listed(client, sort="-score") == listed(client, sort="-blocks") == [strict, session]
    for query in ({"band": "HIGH"}, {"triggered": "yes"}, {"blocks": "yes"}, {"policy": strict.policy_id}):
        assert listed(client, **query) == [strict]
    assert listed(client, agent="nobody") == listed(client, review="flagged") == listed(client, page=2) == []


@pytest.mark.parametrize(
    "query", [{"start": "soon"}, {"end": "0001-01-01"}, {"start": "2999-01-01"}, {"sort": "owner"}, {"agent": "\0"}]
)
def test_a_bad_filter_is_named(client, query):
    assert "This filter was not applied" in client.get("/dashboard/", query).text


def test_the_verdict_gives_the_requests_that_really_held_a_value(say, session, provider):
    for text in ["Hello", "My name is Michael Torres.", "Thanks", *WORKED_EXAMPLE[2:]]:
        say(text)

    (exposure,) = inspect(session)["exposures"]

    holding = [number for number, request in enumerate(provider.requests, 1) if "Torres" in str(request)]
    assert sorted(exposure.requests) == holding == [2, 3]


def test_a_blocked_value_recognised_late_counts_only_if_it_left(client, say, session):
    say("Order reference 55910274 is late")
    say("Sorry, 55910274 is the account number")
    say("Thanks")

    (exposure,) = inspect(session)["exposures"]

    assert (exposure.kind.name, list(exposure.requests)) == ("ACCOUNT_NUMBER", [1])
    assert figures(client, "clear") == {"Account number": [1]}


def test_the_verdict_gives_no_exact_count_of_blocked_values_recognised_late(client, say, session):
    say("Order references 55910274 and 88120937 are late")
    say("Sorry, 55910274 is the account number, and the other account number is 88120937")

    assert client.get(f"/dashboard/sessions/{session.id}/").text.count("At least 1 detected value") == 1


def test_no_real_value_is_served_before_a_reveal(client, say, session):
    say("My name is Michael Torres.")
    rename_session(session, "Refund for Priya Raghunathan")
    path = f"/dashboard/sessions/{session.id}/"

    served = client.get(path).text + client.get(f"{path}requests/1/").text
    response = client.post(f"{path}reveal/", {"reason": "Complaint"})

    assert "Refund for" in served
    assert [name for name in ("Michael", "Torres", "Priya", "Raghunathan") if name in served] == []
    assert set(response.json()["texts"].values()) == {"Michael Torres", "Priya Raghunathan"}
    assert "no-store" in response["Cache-Control"]


def test_personal_data_that_a_reply_brings_in_waits_for_a_reveal(client, say, session, provider):
    provider.reply = lambda messages: "Write to Priya Raghunathan at priya.r@fastmail.com about it."
    say("My name is Michael Torres. Who handles refunds?")
    say("Thanks")
    path = f"/dashboard/sessions/{session.id}/"

    served = client.get(path).text + client.get(f"{path}requests/2/").text
    one = client.post(f"{path}reveal/", {"reason": "Complaint", "value": 1}).json()["texts"]
    every = client.post(f"{path}reveal/", {"reason": "Complaint"}).json()["texts"]

    assert "Write to" in served
    assert [part for part in ("Priya", "Raghunathan", "fastmail") if part in served] == []
    assert served.count(">sent in clear<") == 1
    assert set(one.values()) == {"Michael Torres"}
    assert set(every.values()) == {"Michael Torres", "Priya Raghunathan", "priya.r@fastmail.com"}
    assert set(re.findall(r'data-reference="(.+?)"', served)) <= every.keys()


def test_nothing_is_revealed_without_a_reason_or_its_record(client, say, session, officer):
    say("My name is Michael Torres.")
    assert client.post(f"/dashboard/sessions/{session.id}/reveal/", {"reason": " "}).status_code == 400

    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE sessions_app_auditevent RENAME TO unavailable")
    with pytest.raises(DatabaseError):
        actions.reveal(officer, session, "Complaint", 1)


def test_a_refresh_cannot_be_used_to_look_unrecorded(client, session):
    for _ in range(2):
        client.get(f"/dashboard/sessions/{session.id}/", headers={"X-Live-Refresh": "1"})

    assert AuditEvent.objects.filter(action="session_viewed").count() == 1


def test_a_cleared_session_returns_to_the_queue_when_its_score_rises(client, say, session):
    say("My name is Michael Torres.")
    client.post(f"/dashboard/sessions/{session.id}/review/", {"verdict": "clear"})
    say("Thanks")
    assert listed(client, "/dashboard/queue/") == []

    say("I live in Austin, Texas.")

    assert listed(client, "/dashboard/queue/") == [session]


def test_a_blocked_value_in_a_reply_raises_an_alert(say, provider):
    provider.reply = lambda messages: "Use card 4111 1111 1111 1111."
    say("Hello")

    assert [(alert.kind, alert.detail) for alert in Alert.objects.all()] == [
        ("blocked_in_reply", "Redacted from reply 1: Card number.")
    ]


def test_findings_are_a_spike_only_against_the_past_week_and_once_a_day(say, provider):
    def reply_with(count):
        provider.reply = lambda messages: ", ".join(f"box{number}@example.org" for number in range(count))
        say("Whom do I write to?")
        return Alert.objects.filter(kind="findings_spike").count()

    with time_machine.travel(timezone.now() - timedelta(2)):
        assert reply_with(35) == 1
    assert [reply_with(14), reply_with(1), reply_with(20)] == [1, 2, 2]


def test_a_value_that_turns_out_to_be_blocked_is_counted_once(client, say, session):
    say("Ring 415-555-0132")
    say("Sorry, 4155550132 is the account number")

    assert (len(session.sent_in_clear), sum(map(sum, figures(client, "clear").values()))) == (1, 1)


def test_a_term_hidden_after_it_left_is_in_the_verdict(say, session):
    say("How is the bluefinch launch?")
    draft = draft_of(session.policy)
    save_policy(None, session.policy_id, replace(draft, rules=replace(draft.rules, always_hidden=("launch",))), 1)
    say("And now?")

    assert [list(found.requests) for found in inspect(session)["exposures"] if found.kind.name == "HIDDEN_TERM"] == [
        [1]
    ]


def test_a_long_list_comes_as_parts_without_real_values_and_its_vault_in_pages(client, say, session, provider):
    provider.reply = lambda messages: "Noted."
    say("\n".join(f"torres{number}@corp.test" for number in range(201)))
    first, last = (client.get(f"/dashboard/sessions/{session.id}/", {"page": page}) for page in ("x", 3))
    assert [len(page.context["vault"]) for page in (first, last)] == [100, 1]
    packed = json.loads(re.search(r'"many-pieces"><script[^>]*>(.*?)</script>', first.text)[1])
    assert sum(packed["kinds"][kind].get("type") == "EMAIL_ADDRESS" for kind in packed["kind"]) == 201
    assert len(set(packed["own"]) - {None}) == 201
    assert "torres" not in first.text

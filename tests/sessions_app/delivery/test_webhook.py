import json
from datetime import timedelta
from itertools import pairwise

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone

from sessions_app.delivery import outbox, webhook
from sessions_app.delivery.sending import send_due
from sessions_app.models import Alert, Delivery
from tests.services import free_port

PAGE = "/admin/sessions_app/recipient/"


def send():
    send_due(Delivery.Channel.WEBHOOK)


def test_an_alert_arrives_once_signed_with_types_counts_and_a_link(receiver, say, session, provider):
    provider.reply = lambda messages: "Michael Torres, use card 4111 1111 1111 1111."
    say("I am Michael Torres.")
    assert receiver.payloads == []

    send()
    send()

    (payload,) = receiver.payloads
    assert (payload["type"], payload["data"]["types"]) == ("alert.blocked_in_reply", {"CREDIT_CARD": 1})
    assert payload["data"]["url"] == f"https://camp.example.com/dashboard/sessions/{session.id}/"
    assert not any(value in json.dumps(payload) for value in ("Michael", "Torres", "4111 "))


def test_a_delivery_commits_with_its_alert_or_not_at_all(receiver, alarm):
    with transaction.atomic():
        alarm()
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)

    assert (Alert.objects.count(), Delivery.objects.count()) == (0, 0)


def test_a_failure_is_tried_for_a_day_under_one_id_then_shown_and_can_be_tried_again(receiver, alarm, as_admin):
    receiver.status, times = 503, []
    alarm()
    while due := Delivery.objects.get().due_at:
        times.append(due)
        with time_machine.travel(due, tick=False):
            send()

    pauses = [later - earlier for earlier, later in pairwise(times)]
    assert pauses[0] + timedelta(seconds=webhook.TIMEOUT_SECONDS) < timedelta(seconds=30)
    assert pauses == sorted(pauses)
    assert timedelta(hours=24) <= times[-1] - times[0] < timedelta(hours=27)
    assert "1 delivery of an alert has failed" in as_admin.get("/admin/").text
    page = as_admin.get(PAGE + "?failed").text
    assert "Given up.</strong> The receiver answered 503." in page
    assert "hush" not in page

    receiver.status = 200
    as_admin.post(PAGE + "retry/")
    send()
    assert (len(receiver.ids), len(set(receiver.ids))) == (len(times) + 1, 1)
    assert "failed" not in as_admin.get("/admin/").text.replace("see what failed", "")


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_a_failure_and_is_not_followed(receiver, alarm, status):
    receiver.status = status
    alarm()
    send()

    assert len(receiver.ids) == 1
    assert f"{status}, a redirect" in Delivery.objects.get().error


def test_a_silent_or_absent_receiver_is_a_failure_in_words(receiver, alarm, settings, monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 0.05)
    receiver.may_answer.clear()
    alarm()
    send()
    monkeypatch.undo()
    settings.CAMP_ALERT_WEBHOOK_URL = f"http://127.0.0.1:{free_port()}/"
    alarm()
    send()

    errors = Delivery.objects.order_by("alert").values_list("error", flat=True)
    assert list(errors) == ["The server did not answer in time.", "The server refused the connection."]


def test_what_a_dead_worker_held_goes_once_its_lease_lapses_and_its_late_word_is_ignored(receiver, alarm):
    alarm()
    (held,) = outbox.claim_due(Delivery.Channel.WEBHOOK, 5)
    send()
    assert receiver.ids == []

    with time_machine.travel(timezone.now() + outbox.LEASE):
        send()
    outbox.record(held, "Too late.")

    assert receiver.ids == [f"msg_{held[0].id.hex}"]
    assert Delivery.objects.values_list("error", "due_at").get() == ("", None)


def test_only_deliveries_that_ended_long_ago_are_forgotten(receiver, alarm):
    alarm()
    send()
    alarm()
    outbox.forget_old()
    assert Delivery.objects.count() == 2

    with time_machine.travel(timezone.now() + outbox.KEPT_FOR):
        outbox.forget_old()
    assert Delivery.objects.get().attempts == 0

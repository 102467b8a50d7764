from datetime import timedelta

import time_machine
from django.utils import timezone

from sessions_app.delivery.sending import send_due
from sessions_app.models import Alert, AuditEvent, Delivery, Recipient, Team, TeamLimit

PAGE = "/admin/sessions_app/recipient/"
FIELDS = {"address": "dpo@example.com", "timing": "at_once", "digest_hour": 7, "kinds": Alert.Kind.values}


def send(at=None):
    with time_machine.travel(at or timezone.now()):
        send_due(Delivery.Channel.MAIL)


def test_an_admin_adds_an_address_which_is_mailed_the_chosen_kinds_at_once(
    smtp, as_admin, alarm, say, session, provider
):
    assert as_admin.post(PAGE + "add/", FIELDS | {"kinds": ["blocked_in_reply"]}).status_code == 302
    provider.reply = lambda messages: "Michael Torres, use card 4111 1111 1111 1111."
    say("I am Michael Torres.")
    alarm()
    send()

    (mail,) = smtp.mails
    assert (mail["to"], mail["subject"]) == ("dpo@example.com", "CAMP alert: A reply held a blocked value")
    assert "Card number" in mail.get_content()
    assert f"/dashboard/sessions/{session.id}/" in mail.get_content()
    assert not any(value in mail.as_string() for value in ("Michael", "Torres", "4111 "))
    assert AuditEvent.objects.filter(action="recipient_saved").count() == 1


def test_a_digest_is_one_mail_at_its_hour_and_keeps_its_id_when_tried_again(smtp, alarm):
    Recipient.objects.create(address="dpo@example.com", timing="digest", digest_hour=7)
    seven = timezone.now().replace(hour=7, minute=0, second=0, microsecond=0)
    for hours in (-23, -1, 1):
        with time_machine.travel(seven + timedelta(hours=hours)):
            alarm()
    send(seven - timedelta(minutes=1))
    assert smtp.mails == []

    smtp.answer = "451 Not now, dpo@example.com"
    send(seven)
    assert {each.error for each in Delivery.objects.filter(attempts=1)} == {"The mail server answered 451."}
    smtp.answer = "250 OK"
    for later in (timedelta(seconds=30), timedelta(hours=2), timedelta(1), timedelta(2)):
        send(seven + later)

    assert [mail["subject"].split(": ")[1] for mail in smtp.mails] == ["2 alerts", "2 alerts", "1 alert"]
    assert smtp.mails[0]["message-id"] == smtp.mails[1]["message-id"] != smtp.mails[2]["message-id"]


def test_an_officer_is_mailed_only_what_they_may_see_when_the_mail_goes(smtp, alarm, officer):
    billing, claims, sales = (Team.objects.create(name=name) for name in ("Billing", "Claims", "Sales"))
    limit = TeamLimit.objects.create(user=officer)
    limit.teams.set([billing, claims])
    Recipient.objects.create(address="officer@example.com", officer=officer)
    for team in (billing, claims, sales, None):
        alarm(team=team)
    limit.teams.remove(claims)
    send()
    alarm(team=billing)
    officer.is_active = False
    officer.save()
    send()

    (mail,) = smtp.mails
    assert "team Billing" in mail.get_content()
    assert Delivery.objects.count() == 1


def test_a_test_takes_the_same_way_and_is_not_tried_again(smtp, receiver, as_admin, settings):
    recipient = Recipient.objects.create(address="dpo@example.com")
    smtp.answer = "554 No"
    for fields in ({"recipient": recipient.pk}, {}):
        as_admin.post(PAGE + "test/", fields)
    for channel in Delivery.Channel:
        send_due(channel)

    assert [payload["type"] for payload in receiver.payloads] == ["test"]
    assert not Delivery.objects.exclude(due_at=None)
    assert "The mail server answered 554." in as_admin.get(PAGE).text
    assert "has been deleted" in as_admin.post(PAGE + "test/", {"recipient": 999}, follow=True).text
    settings.EMAIL_HOST = ""
    assert "EMAIL_HOST is not set" in as_admin.post(PAGE + "test/", {"recipient": recipient.pk}, follow=True).text


def test_a_bad_or_repeated_recipient_is_refused_and_deleting_one_counts_what_is_unsent(as_admin, alarm):
    assert as_admin.post(PAGE + "add/", FIELDS).status_code == 302
    for change, problem in [
        ({"address": "DPO@example.com"}, "already exists"),
        ({"address": "a@example.com\nBcc: b@example.com"}, "valid email"),
        ({"address": "a@example.com", "kinds": []}, "Tick at least one"),
        ({"address": "a@example.com", "digest_hour": 24}, "valid choice"),
    ]:
        assert problem in as_admin.post(PAGE + "add/", FIELDS | change).text
    alarm()
    send()
    assert "EMAIL_HOST is not set" in Delivery.objects.get().error

    delete = f"{PAGE}{Recipient.objects.get().pk}/delete/"
    assert "1 alert not yet mailed" in as_admin.get(delete).text
    as_admin.post(delete, {"post": "yes"})
    assert (Recipient.objects.count(), Delivery.objects.count(), Alert.objects.count()) == (0, 0, 1)

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyotp
import pytest
import time_machine
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from sessions_app.accounts.actions import create_user, set_password
from sessions_app.accounts.two_step import actions
from sessions_app.core.errors import Refused
from sessions_app.management.base import PreparingCommand
from sessions_app.models import AuditEvent, Authenticator
from tests.sessions_app.client import new_client

pytestmark = pytest.mark.one_database

APP = pyotp.TOTP("JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP")


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(timezone.now(), tick=False) as clock:
        yield clock


@pytest.fixture
def recovery_codes(agent):
    return actions.set_up(agent, APP.secret, 0, replaces=False, sign_in=None)


def give_password(client, **more):
    return client.post("/login/", {"username": "agent", "password": "password", **more})


def sign_in(code):
    give_password(client := new_client())
    client.post("/login/code/", {"code": code})
    return client


def is_in(client):
    return client.get("/signed-in/").json()["user"] is not None


def scan(client, path):
    """The app that has scanned this page, and the fields that it leads to."""
    page = client.get(path).text
    app = pyotp.TOTP(re.search(r'totp-key">(.*?)<', page)[1].replace(" ", ""))
    return app, {"sealed_secret": re.search(r'name="sealed_secret" value="(.*?)"', page)[1], "new_code": app.now()}


def shown_codes(client):
    return re.findall(r"<li><code>(.*?)<", client.get("/two-step/").text)


@pytest.mark.both_databases
def test_turning_it_on_takes_the_password_and_a_code_and_stores_no_secret_in_clear(client, agent):
    for browser in (client, other := new_client()):
        give_password(browser)
    app, fields = scan(client, "/two-step/set-up/")
    assert "not your password" in client.post("/two-step/set-up/", fields | {"password": "wrong"}).text
    assert "does not match" in client.post("/two-step/set-up/", fields | {"password": "password", "new_code": "é"}).text
    assert not Authenticator.objects.exists()

    client.post("/two-step/set-up/", fields | {"password": "password"})

    codes = shown_codes(client)
    assert (len(set(codes)), shown_codes(client), is_in(other)) == (10, codes, False)
    row = Authenticator.objects.get()
    stored = str([bytes(row.sealed_secret), row.recovery_digests, [row.get_decoded() for row in Session.objects.all()]])
    assert not any(secret in stored for secret in (app.secret, codes[0], codes[0].replace("-", "")))
    client.post("/two-step/", {"saved": "yes"})
    assert (shown_codes(client), is_in(sign_in(app.now())), is_in(sign_in(codes[0]))) == ([], False, True)


def test_a_password_alone_opens_nothing(client, agent, recovery_codes):
    agent.groups.add(Group.objects.get(name="Admin"))
    client.post("/admin/login/", {"username": "agent", "password": "password"})
    assert give_password(client, next="/admin/").url == "/login/code/"

    for path in ("/", "/chat/", "/admin/", "/two-step/", "/two-step/set-up/", "/password/"):
        assert client.get(path, follow=True).request["PATH_INFO"] == "/login/"
    assert not AuditEvent.objects.filter(action="signed_in").exists()
    assert client.post("/login/code/", {"code": f" {APP.now()[:3]} {APP.now()[3:]}"}).url == "/admin/"
    assert is_in(client)


def test_each_code_works_once(recovery_codes, clock):
    codes = [APP.now(), APP.now(), recovery_codes[0].upper(), recovery_codes[0]]
    assert [is_in(sign_in(code)) for code in codes] == [True, False, True, False]
    stale = APP.at(timezone.now() + timedelta(seconds=30))
    clock.shift(90)
    assert [is_in(sign_in(code)) for code in (stale, APP.at(timezone.now() - timedelta(seconds=30)))] == [False, True]
    assert AuditEvent.objects.get(action="recovery_code_used").details == {"left": 9}


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_guesses_at_once_get_one_use_of_a_code_and_five_tries(agent, recovery_codes):
    def passes(code):
        try:
            actions.prove_code(agent, code)
        except Refused:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(passes, [APP.now()] * 8)) == 1
    assert AuditEvent.objects.filter(action="sign_in_failed").count() == 5


def test_wrong_codes_and_passwords_share_a_lockout_that_a_right_password_does_not_clear(client, recovery_codes):
    give_password(client)
    give_password(new_client(), password="wrong")
    for _ in range(4):
        sign_in("wrong")

    assert (client.post("/login/code/", {"code": APP.now()}).status_code, is_in(client)) == (429, False)
    assert give_password(client).status_code == 429
    assert AuditEvent.objects.filter(action="locked_out").count() == 1


@pytest.mark.parametrize("meanwhile", ["time passes", "new password", "deactivated", "passwords off"])
def test_the_wait_for_a_code_ends_with_the_password(client, agent, recovery_codes, clock, settings, meanwhile):
    give_password(client)
    {
        "time passes": lambda: clock.shift(timedelta(minutes=11)),
        "new password": lambda: set_password(agent, agent, "another"),
        "deactivated": lambda: User.objects.update(is_active=False),
        "passwords off": lambda: setattr(settings, "CAMP_PASSWORD_SIGN_IN", False),
    }[meanwhile]()

    assert client.post("/login/code/", {"code": APP.now()}).url == "/login/"


@pytest.mark.both_databases
def test_a_requirement_ends_earlier_sign_ins_and_leads_through_the_set_up(client, agent, settings):
    give_password(client)
    settings.CAMP_TOTP_ROLES = ["Compliance"]
    assert is_in(client)
    agent.groups.add(Group.objects.get(name="Compliance"))
    assert not is_in(client)

    for browser in (client, rival := new_client()):
        give_password(browser, next="/dashboard/")
    (_, fields), (_, rivals_fields) = scan(client, "/login/code/"), scan(rival, "/login/code/")
    assert not is_in(client)
    client.post("/login/code/", fields)
    rival.post("/login/code/", rivals_fields)

    codes = shown_codes(client)
    assert (is_in(rival), client.post("/two-step/", {"saved": "yes"}).url) == (False, "/dashboard/")
    assert "cannot be turned off" in client.post("/two-step/", {"code": codes[0], "turn_off": "yes"}).text


def test_each_change_takes_a_code(recovery_codes, clock):
    client = sign_in(APP.now())
    app, fields = scan(client, "/two-step/set-up/")
    for path, more in (("/two-step/set-up/", fields), ("/two-step/", {}), ("/two-step/", {"turn_off": "yes"})):
        assert "That code is wrong" in client.post(path, {"code": "wrong", **more}).text

    client.post("/two-step/set-up/", fields | {"code": recovery_codes[0]})
    clock.shift(30)
    assert [is_in(sign_in(code)) for code in (APP.now(), app.now(), recovery_codes[1])] == [False, True, False]
    replaced = shown_codes(client)
    client.post("/two-step/", {"code": replaced[0]})
    assert not is_in(sign_in(replaced[1]))
    client.post("/two-step/", {"code": shown_codes(client)[0], "turn_off": "yes"})
    assert (is_in(client), give_password(new_client()).url) == (True, "/")


@pytest.mark.both_databases
@pytest.mark.parametrize("by", ["boss", ""])
def test_a_lost_device_is_reset_by_an_admin_or_the_command(client, agent, recovery_codes, monkeypatch, by):
    on_the_device = sign_in(APP.now())
    if by:
        client.force_login(create_user(by, "password", ["Admin"]))
        path = f"/admin/auth/user/{agent.pk}/reset-two-step/"
        assert "10 recovery codes" in client.get(path).text
        client.post(path)
        assert "has no two-step sign-in" in client.post(path, follow=True).text
    else:
        monkeypatch.setattr(PreparingCommand, "prepare_database", lambda _: None)
        call_command("reset_two_step", "agent")

    event = AuditEvent.objects.get(action="two_step_removed")
    assert (event.actor, event.details, is_in(on_the_device)) == (by, {"user": "agent"}, False)
    assert give_password(new_client()).url == "/"


def test_an_admin_cannot_reset_their_own_without_a_code(agent, recovery_codes):
    agent.groups.add(Group.objects.get(name="Admin"))

    assert sign_in(APP.now()).post(f"/admin/auth/user/{agent.pk}/reset-two-step/").url == "/two-step/"
    assert Authenticator.objects.exists()

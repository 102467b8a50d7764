from datetime import timedelta

import pytest
import time_machine
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.test import Client
from django.utils import timezone

from sessions_app.accounts.actions import create_user
from sessions_app.models import AuditEvent, Team

NEW = {"new_password1": "plum-harbour-71", "new_password2": "plum-harbour-71"}


@pytest.fixture
def boss(installed, client):
    User.objects.update(is_active=False)
    user = create_user("boss", "password", ["Admin"])
    client.force_login(user)
    return user


def role(name):
    return Group.objects.get(name=name).pk


def audited(action):
    return list(AuditEvent.objects.filter(action=action).values_list("actor", "details"))


def sign_in(username, password):
    return Client().post("/login/", {"username": username, "password": password}).status_code


def test_roles_and_teams_are_saved_and_audited_but_not_a_new_name(boss, client, agent):
    client.post("/admin/sessions_app/team/add/", {"name": "Billing", "members": [boss.pk]})
    fields = {"username": "other", "groups": [role("Compliance")], "teams": [Team.objects.get().pk]}
    client.post(f"/admin/auth/user/{agent.pk}/change/", fields)

    assert audited("team_saved") == [("boss", {"team": "Billing", "added": ["boss"], "removed": []})]
    assert audited("user_changed") == [
        ("boss", {"user": "agent", "roles": ["Compliance"], "teams": ["Billing"], "active": False})
    ]
    assert not User.objects.get(username="agent").is_active


@pytest.mark.parametrize("keeps_role", [True, False])
def test_the_last_active_admin_stays(boss, client, keeps_role):
    fields = {"groups": [role("Admin")]} if keeps_role else {"is_active": "on"}
    page = f"/admin/auth/user/{boss.pk}/change/"

    assert "last active admin" in client.post(page, fields).text
    create_user("deputy", "password", ["Admin"])
    assert client.post(page, fields).status_code == 302


def test_changing_a_password_needs_the_old_one_and_ends_other_sign_ins(agent, client):
    elsewhere = Client()
    for browser in (client, elsewhere):
        browser.force_login(agent)

    assert "entered incorrectly" in client.post("/password/", {"old_password": "wrong", **NEW}).text
    client.post("/password/", {"old_password": "password", **NEW})

    assert (client.get("/password/").status_code, elsewhere.get("/password/").status_code) == (200, 302)
    assert audited("password_changed") == [("agent", {"user": "agent"})]


def test_five_failures_lock_one_username_for_fifteen_minutes(agent, officer):
    assert [sign_in("agent", "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in("officer", "password") == 302
    with time_machine.travel(timezone.now() + timedelta(minutes=14)):
        assert sign_in("agent", "password") == 429
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert sign_in("agent", "password") == 302
    assert audited("locked_out") == [("agent", {})]


def test_a_failed_sign_in_leaves_no_typed_text(installed, client, caplog):
    caplog.set_level("DEBUG", logger="axes")
    client.post("/login/?next=/hunter2", {"username": "hunter2", "password": "hunter2", "next": "/hunter2"})

    assert AccessAttempt.objects.count() == 1
    assert "hunter2" not in f"{list(AccessAttempt.objects.values())}{list(AuditEvent.objects.values())}{caplog.text}"

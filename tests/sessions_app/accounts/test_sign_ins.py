import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from sessions_app.accounts.actions import create_user
from sessions_app.core.sign_ins import signed_in_user
from tests.sessions_app.client import new_client


def test_what_the_database_holds_is_no_use_as_a_cookie(client, agent):
    client.force_login(agent)
    cookie = client.cookies["sessionid"].value

    assert signed_in_user(cookie) == agent
    assert signed_in_user(Session.objects.get().session_key).is_anonymous
    client.post("/logout/")
    assert signed_in_user(cookie).is_anonymous


def test_asking_who_is_signed_in_leaves_an_ended_cookie_alone(client, agent):
    client.force_login(agent)
    assert client.get("/signed-in/").json() == {"user": agent.pk, "roles": ["Support"]}
    agent.set_password("another")
    agent.save()

    response = client.get("/signed-in/")

    assert (response.json(), dict(response.cookies)) == ({"user": None, "roles": []}, {})


@pytest.mark.parametrize("by_an_older_release", [False, True])
def test_reactivation_revives_no_sign_in(client, agent, officer, by_an_older_release):
    theirs, bystanders = new_client(), new_client()
    for browser, user in ((theirs, agent), (bystanders, officer), (client, create_user("boss", "password", ["Admin"]))):
        browser.force_login(user)
    page = f"/admin/auth/user/{agent.pk}/change/"

    if by_an_older_release:
        User.objects.filter(pk=agent.pk).update(is_active=False)
    else:
        client.post(page, {})
        assert Session.objects.count() == 2
    assert client.post(page, {"is_active": "on"}).status_code == 302

    assert [browser.get("/password/").status_code for browser in (theirs, bystanders)] == [302, 200]

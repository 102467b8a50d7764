from django.contrib.sessions.models import Session

from sessions_app.core.sign_ins import signed_in_user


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

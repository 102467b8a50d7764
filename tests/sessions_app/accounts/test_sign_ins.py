from django.contrib.sessions.models import Session

from sessions_app.core.sign_ins import signed_in_user


def test_what_the_database_holds_is_no_use_as_a_cookie(client, agent):
    client.force_login(agent)
    cookie = client.cookies["sessionid"].value

    assert signed_in_user(cookie) == agent
    assert signed_in_user(Session.objects.get().session_key).is_anonymous
    client.post("/logout/")
    assert signed_in_user(cookie).is_anonymous

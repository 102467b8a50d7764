import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import rename_session, start_session
from sessions_app.models import ChatSession, Policy


@pytest.mark.parametrize(
    ("method", "suffix"), [("get", ""), ("post", "rename/"), ("post", "archive/"), ("get", "turns/0/sent/")]
)
def test_another_users_session_is_a_404_whatever_their_roles(client, session, say, method, suffix):
    say("Hello")
    client.force_login(create_user("other", "password", ["Support", "Compliance", "Admin"]))

    assert getattr(client, method)(f"/chat/{session.id}/{suffix}", {"title": "Mine"}).status_code == 404


def test_a_new_session_gets_the_chosen_policy_or_else_the_default(client, agent):
    client.force_login(agent)

    chosen = client.post("/chat/new/", {"policy": Policy.objects.get(name="Strict").id}).json()["id"]
    default = client.post("/chat/new/").json()["id"]

    assert [ChatSession.objects.get(pk=pk).policy.name for pk in (chosen, default)] == ["Strict", "General"]
    assert "not available" in client.post("/chat/new/", {"policy": "nonsense"}).json()["error"]


def test_search_ignores_case_and_accents(client, agent, session, say):
    other = start_session(agent, session.policy)
    say("Hello")
    say("Late parcel", to=other)
    rename_session(session, "Café refund")
    client.force_login(agent)

    found = client.post("/chat/sessions/", {"q": "REFUND cafe"}).context["rows"]

    assert found == [(session, None)]


def test_the_page_is_uncached_and_under_a_content_security_policy(client, agent):
    client.force_login(agent)

    response = client.get("/chat/")

    assert "no-store" in response["Cache-Control"]
    assert "default-src 'self'" in response["Content-Security-Policy"]

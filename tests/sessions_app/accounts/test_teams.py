import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.knowledge.actions import save_article, screen_article
from sessions_app.models import AuditEvent, Connection, Policy, Team
from sessions_app.policies.selectors import usable_policies
from tests.sessions_app.browser_forms import form_of

pytestmark = pytest.mark.one_database

ADMIN = "/admin/sessions_app"


@pytest.fixture
def team(agent, client):
    client.force_login(create_user("boss", "password", ["Admin"]))
    return agent.teams.create(name="Équipe")


def retire(client, team, ticked="on"):
    page = f"{ADMIN}/team/{team.pk}/change/"
    assert client.post(page, form_of(client.get(page)) | {"is_retired": ticked}, follow=True).redirect_chain


def test_a_retired_team_gives_access_to_nothing_until_it_is_brought_back(client, team, agent, session, say, provider):
    save_article(None, team, screen_article("Refunds", "A refund takes a fortnight."))
    (strict := Policy.objects.get(name="Strict")).teams.add(team)

    def access():
        say("How long is a refund?")
        recorded = start_session(agent, session.policy).team
        return "fortnight" in str(provider.requests[-1]), strict in usable_policies(agent), recorded == team

    assert access() == (True, True, True)
    retire(client, team)
    assert access() == (False, False, False)
    retire(client, team, "")
    assert access() == (True, True, True)
    assert [event.details["retired"] for event in AuditEvent.objects.filter(action="team_saved")] == [True, False]


def test_a_retired_team_is_offered_only_where_it_is_already_chosen(client, team, agent, officer):
    article = save_article(None, team, screen_article("Refunds", "A refund takes a fortnight."))
    (strict := Policy.objects.get(name="Strict")).teams.add(team)
    retire(client, team)
    users = "/admin/auth/user"

    for page in (f"{users}/add/", f"{users}/{officer.pk}/change/", f"{ADMIN}/article/add/", f"{ADMIN}/policy/add/"):
        assert "Équipe" not in client.get(page).text
    for page in (f"{users}/{agent.pk}", f"{ADMIN}/article/{article.pk}", f"{ADMIN}/policy/{strict.pk}"):
        assert "Équipe (retired)" in client.get(f"{page}/change/").text


@pytest.mark.both_databases
def test_names_that_differ_only_in_case_are_refused(client, team):
    Connection.objects.create(name="Été")
    create_user("Émile", "password", [])
    save_article(None, team, screen_article("Refunds", "Ask first."))
    passwords = {"password1": "plum-harbour-71", "password2": "plum-harbour-71"}

    for page, fields, taken in [
        (f"{ADMIN}/team", {"name": "éQUIPE"}, "Équipe"),
        (f"{ADMIN}/connection", {"name": "été", "kind": "builtin", "timeout": 5}, "Été"),
        ("/admin/auth/user", {"username": "émile", **passwords}, "already exists"),
        (f"{ADMIN}/article", {"team": team.pk, "title": "REFUNDS", "text": "Ask first."}, "Refunds"),
    ]:
        (errors,) = client.post(f"{page}/add/", fields).context["adminform"].form.errors.values()
        assert len(errors) == 1
        assert taken in errors[0]


def test_two_that_already_differ_only_in_case_can_be_edited(client, team, agent):
    page = f"{ADMIN}/team/{Team.objects.create(name='équipe').pk}/change/"

    assert client.post(page, {"name": "équipe", "members": [agent.pk]}).status_code == 302
    assert "already exists" in client.post(page, {"name": "Équipe"}).text

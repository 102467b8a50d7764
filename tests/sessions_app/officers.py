"""Two teams with a session each, and officers who oversee some of them."""

from types import SimpleNamespace

from sessions_app.accounts.actions import create_user
from sessions_app.accounts.limits import set_limit
from sessions_app.chat.actions import start_session
from sessions_app.core.jobs import run_job
from sessions_app.models import Policy, Team
from sessions_app.tasks import WORKS
from tests.sessions_app.client import new_client

EMAIL = "mia.torres@example.org"


def team_with_a_session(name, say):
    team, agent = Team.objects.create(name=name), create_user(f"{name.lower()}-agent", "password", ["Support"])
    team.members.add(agent)
    session = start_session(agent, Policy.objects.get(name="General"))
    say(f"My name is Mia Torres, {EMAIL}, and I live in Austin, Texas.", to=session)
    return SimpleNamespace(team=team, agent=agent, session=session, page=f"/dashboard/sessions/{session.id}/")


def signed_in(name, teams=None, roles=("Compliance",)):
    """A client, with its `user`."""
    client = new_client()
    client.user = create_user(name, "password", roles)
    set_limit(None, client.user, teams)
    client.force_login(client.user)
    return client


def finish(client, started):
    """Runs the job that a post started, and gives its state as the page gets it."""
    url = started.json()["url"]
    run_job(url.split("/")[-2], WORKS)
    return client.get(url).json()


def file_of(client, started):
    return client.get(finish(client, started)["result"]["file"]["url"]).text

import uuid

import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.models import Policy
from sessions_app.ops.setup import set_up
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import add_turn
from tests.policies import make_default
from tests.sessions_app.client import new_client


@pytest.fixture
def client():
    return new_client()


@pytest.fixture
def newly_installed(db, provider, provider_settings, monkeypatch):
    for name, value in provider_settings.items():
        monkeypatch.setenv(name, value)
    set_up()


@pytest.fixture
def installed(newly_installed):
    make_default("General")


@pytest.fixture
def agent(installed):
    return create_user("agent", "password", ["Support"])


@pytest.fixture
def officer(installed):
    return create_user("officer", "password", ["Compliance"])


@pytest.fixture
def as_admin(client, installed):
    client.force_login(create_user("boss", "password", ["Admin"]))
    return client


@pytest.fixture
def session(agent):
    return start_session(agent, Policy.objects.get(name="General"))


@pytest.fixture
def say(session):
    """Screen a message and answer it, as the two tasks would."""

    def say(text, *, to=session, answer=True, replaces=None):
        turn = add_turn(to.id, uuid.uuid4(), text, replaces)
        if answer:
            answer_waiting_turns(to.id)
        to.refresh_from_db()
        return to.turns.get(index=turn.index)

    return say

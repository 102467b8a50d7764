import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.core import jobs
from sessions_app.models import Job
from sessions_app.tasks import WORKS
from tests.sessions_app.policies.policy_form import ROOT, fields_of, policy, post

pytestmark = pytest.mark.one_database

TEXTS = ["Write to ana@example.org for Michael Torres.", "Did ana@example.org answer?", "Try bo@example.org too."]
BLOCK, KEEP = {"EMAIL_ADDRESS-when": "blocked"}, {"EMAIL_ADDRESS-when": "never"}


@pytest.mark.parametrize(
    ("before", "after", "in_clear"),
    [
        pytest.param(BLOCK, KEEP, [1, 3], marks=pytest.mark.both_databases),
        (BLOCK | {"on_blocked": "refuse"}, KEEP, [0, 3]),
        (KEEP, BLOCK | {"on_blocked": "refuse"}, [3, 0]),
        ({"always_hidden": "Michael Torres"}, {"always_hidden": ""}, [2, 3]),
        ({}, {"always_hidden": "torres\nana@example.org"}, [3, 1]),
    ],
)
def test_a_replay_counts_what_then_leaves(client, agent, say, provider, before, after, in_clear):
    def save(edits):
        fields = fields_of(client) | {"threshold": 9} | edits
        del fields["agreed"]
        assert post(client, "General", fields) is None

    def chat():
        session, start = start_session(agent, policy()), len(provider.requests)
        for text in TEXTS:
            say(text, to=session)
        return sum(value in str(provider.requests[start:]) for value in ("ana@example.org", "bo@example.org", "Torres"))

    client.force_login(create_user("tuner", "password", ["Admin"]))
    save(before)
    sent = chat()
    url = client.post(f"{ROOT}what-if/", fields_of(client) | after | {"days": 7, "policy": policy().pk}).json()["url"]
    jobs.run_job(Job.objects.get().id, WORKS)
    result = client.get(url).json()["result"]
    save(after)

    predicted = [result["curves"][side][result["chosen"][side]][1] for side in ("current", "draft")]
    assert predicted == [sent, chat()] == in_clear

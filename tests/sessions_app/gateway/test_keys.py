import io
import re
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from engine.detection import find_blocked
from sessions_app.core import rate_limits
from sessions_app.gateway.keys import create_key
from sessions_app.models import ApiKey, AuditEvent, FormNote, Policy, Team
from tests.sessions_app.browser_forms import form_of

pytestmark = pytest.mark.one_database

KEYS = "/admin/sessions_app/apikey/"
SECRET = re.compile(r"sk-camp-[0-9a-f]{48}")


@pytest.fixture(autouse=True)
def fresh_allowance():
    """Each test's first key has the same id."""
    rate_limits._limiter.cache_clear()


def get(client, secret, path="/v1/models"):
    return client.get(path, headers={"Authorization": f"Bearer {secret}"})


def key_rows():
    rows = AuditEvent.objects.filter(action__startswith="api_key").order_by("number")
    return [(row.action, row.actor, row.details.get("cause")) for row in rows]


def test_a_form_sent_twice_makes_one_key_that_is_kept_nowhere_and_never_shown_again(as_admin, agent):
    form = form_of(as_admin.get(KEYS + "add/"), "owner") | {"owner": agent.pk, "name": "Helpdesk"}

    first, second = (as_admin.post(KEYS + "add/", form) for _ in range(2))

    [secret] = SECRET.findall(first.text)
    assert SECRET.findall(second.text) == [secret]
    assert "no-store" in first["Cache-Control"]
    assert not FormNote.objects.exists()
    stored = [*ApiKey.objects.values(), *AuditEvent.objects.values(), as_admin.cookies, as_admin.get(KEYS).text]
    assert secret[8:30] not in str(stored)
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        late = as_admin.post(KEYS + "add/", form, follow=True)
    assert "cannot be shown again" in late.text
    assert not SECRET.search(late.text)
    assert key_rows() == [("api_key_created", "boss", None)]
    assert get(as_admin, secret).status_code == 200
    assert find_blocked(f"Please try {secret} for me")


def test_a_key_is_revoked_once_and_its_use_is_then_recorded_once(as_admin, agent):
    key, secret = create_key(None, agent, "Bot")
    assert "cannot be undone" in as_admin.get(f"{KEYS}{key.pk}/revoke/").text
    assert get(as_admin, secret).status_code == 200

    for _ in range(2):
        as_admin.post(f"{KEYS}{key.pk}/revoke/")
        assert "revoked" in get(as_admin, secret).json()["error"]["message"]

    assert key_rows()[1:] == [("api_key_revoked", "boss", None), ("api_key_refused", "", "revoked")]


def test_a_key_works_only_while_its_user_may_chat(as_admin, agent):
    _, secret = create_key(None, agent, "Bot")
    for active, roles, status in ((False, list(agent.groups.all()), "user deactivated"), (True, [], "no Support role")):
        agent.is_active = active
        agent.save()
        agent.groups.set(roles)

        assert get(as_admin, secret).status_code == 401
        assert status in as_admin.get(KEYS).text
        assert "No key was made" in as_admin.post(KEYS + "add/", {"owner": agent.pk, "name": "Bot"}).text


def test_each_key_has_its_own_rate(client, agent):
    (_, slow), (_, other) = create_key(None, agent, "Slow", 2), create_key(None, agent, "Other", 2)

    responses = [get(client, secret) for secret in (slow, slow, slow, slow, other)]

    assert [response.status_code for response in responses] == [200, 200, 429, 429, 200]
    assert 1 <= int(responses[2]["Retry-After"]) <= 60
    assert responses[2]["x-should-retry"] == "true"
    assert key_rows()[2:] == [("api_key_refused", "", "over its rate")]


def test_the_models_are_the_policies_that_the_key_s_user_may_use(client, agent):
    _, secret = create_key(None, agent, "Bot")
    Policy.objects.get(name="Strict").teams.add(Team.objects.create(name="Legal"))
    Policy.objects.filter(name="Hiring").update(is_retired=True)
    Policy.objects.filter(name="Support").update(name="Größe/EU")

    names = [model["id"] for model in get(client, secret).json()["data"]]

    assert names[0] == "General"
    assert not {"Strict", "Hiring"} & set(names)
    assert get(client, secret, "/v1/models/GRÖSSE%2Feu").json()["id"] == "Größe/EU"
    for name in ("Strict", "Hiring", "Torres"):
        response = get(client, secret, f"/v1/models/{name}")
        assert response.status_code == 404
        assert re.findall(r"'(.+?)'", response.json()["error"]["message"]) == ["model", *names]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nobody", "--name", "Bot"], "no user"),
        (["officer", "--name", "Bot"], "Support role"),
        (["agent", "--name", " "], "needs a name"),
        (["agent", "--name", "Bot", "--rate", "0"], "from 1 to"),
    ],
)
def test_the_command_says_why_it_made_no_key(agent, officer, monkeypatch, arguments, cause):
    monkeypatch.setattr("sessions_app.management.base.PreparingCommand.prepare_database", lambda self: None)

    with pytest.raises(CommandError, match=cause):
        call_command("create_api_key", *arguments, stdout=io.StringIO())

    assert not ApiKey.objects.exists()

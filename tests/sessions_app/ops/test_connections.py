from dataclasses import replace

import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.models import AuditEvent, Connection, Policy
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of

ROOT = "/admin/sessions_app/connection/"
KEY = "sk-very-secret"


@pytest.fixture
def fields(client, installed, provider):
    client.force_login(create_user("tuner", "password", ["Admin"]))
    fields = {"name": "Ours", "kind": "openai", "model": "large", "base_url": provider.base_url, "timeout": 60}
    assert client.post(f"{ROOT}add/", fields | {"api_key": KEY}).status_code == 302
    return fields


def edit(client, fields):
    response = client.post(f"{ROOT}{Connection.objects.get().pk}/change/", fields)
    return {} if response.status_code == 302 else response.context["adminform"].form.errors


def test_a_key_is_used_but_never_shown_or_stored_in_clear(client, fields, say, session, provider):
    general, connection = Policy.objects.get(name="General"), Connection.objects.get()
    say("Hello")
    save_policy(None, general.pk, replace(draft_of(general), provider=connection), 1)
    assert edit(client, fields | {"model": "larger"}) == {}
    say("Hello again")

    assert [request["model"] for request in provider.requests] == ["recorder", "larger"]
    assert (provider.calls[-1].headers["authorization"], session.requests.last().provider) == (f"Bearer {KEY}", "Ours")
    pages = [
        client.get(ROOT),
        client.get(f"{ROOT}{connection.pk}/change/"),
        client.post(f"{ROOT}add/", {"api_key": KEY}),
    ]
    assert KEY not in str([[page.text for page in pages], *Connection.objects.values(), *AuditEvent.objects.values()])
    assert client.post(f"{ROOT}{connection.pk}/delete/", {"post": "yes"}).status_code == 403


def test_a_stored_key_does_not_follow_a_new_address(client, fields):
    moved = fields | {"base_url": "http://localhost:1/v1"}

    assert list(edit(client, moved)) == ["api_key"]
    assert edit(client, moved | {"remove_key": "on"}) == {}
    assert Connection.objects.get().api_key == ""


def test_a_bad_setting_is_named_beside_its_field(client, fields):
    (error,) = edit(client, fields | {"base_url": "localhost"})["base_url"]

    assert "whole address" in error
    assert "CAMP_LLM" not in error


def test_an_unused_provider_can_be_deleted(client, fields):
    client.post(f"{ROOT}{Connection.objects.get().pk}/delete/", {"post": "yes"})

    assert (Connection.objects.count(), AuditEvent.objects.last().action) == (0, "provider_deleted")

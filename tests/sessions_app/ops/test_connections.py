from dataclasses import replace
from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.contrib.auth.models import User
from django.utils import timezone

from sessions_app.accounts.actions import create_user
from sessions_app.chat.selectors import own_sessions
from sessions_app.models import AuditEvent, ChatSession, Connection, ConnectionTest, Policy, Tally
from sessions_app.ops.connections import forget_ended_tests, start_test
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of, past_retention
from tests.sessions_app.browser_forms import form_of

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


@pytest.mark.one_database
def test_a_bad_setting_is_named_beside_its_field(client, fields):
    (error,) = edit(client, fields | {"base_url": "localhost"})["base_url"]

    assert "whole address" in error
    assert "CAMP_LLM" not in error


def test_an_unused_provider_can_be_deleted(client, fields):
    client.post(f"{ROOT}{Connection.objects.get().pk}/delete/", {"post": "yes"})

    assert (Connection.objects.count(), AuditEvent.objects.last().action) == (0, "provider_deleted")


def page_of_connection():
    return f"{ROOT}{Connection.objects.get().pk}/change/"


def refused_with_a_key(client, page, **changes):
    """The form as it comes back after two saves with an error, the first of them with a new key."""
    form = form_of(client.get(page)) | changes | {"api_key": "sk-new", "timeout": "soon"}
    refusal = client.post(page, form_of(client.post(page, form)))
    assert "The key that you typed is kept" in refusal.text
    assert "sk-new" not in refusal.text + str(dict(client.session))
    return form_of(refusal) | {"timeout": 5}


@pytest.mark.one_database
@pytest.mark.parametrize("changes", [{}, {"base_url": "http://localhost:1/v1"}, {"remove_key": "on"}])
def test_a_typed_key_survives_errors(client, fields, changes):
    form = refused_with_a_key(client, page_of_connection(), **changes)
    assert Connection.objects.get().api_key == KEY

    assert edit(client, form) == {}
    assert Connection.objects.get().api_key == "sk-new"
    assert "api_key" in AuditEvent.objects.last().details["changed"]


@pytest.mark.parametrize(("changes", "key"), [({}, "sk-new"), ({"api_key": "sk-2"}, "sk-2"), ({"remove_key": "1"}, "")])
def test_a_new_providers_kept_key_is_saved_replaced_or_removed(client, fields, changes, key):
    form = refused_with_a_key(client, f"{ROOT}add/", **fields | {"name": "Second"})

    assert client.post(f"{ROOT}add/", form | changes).status_code == 302
    assert Connection.objects.get(name="Second").api_key == key


@pytest.mark.one_database
def test_a_typed_key_survives_somebody_elses_save(client, fields):
    mine = form_of(client.get(page_of_connection())) | {"api_key": "sk-new"}
    edit(client, fields | {"model": "theirs"})

    assert edit(client, form_of(client.post(page_of_connection(), mine))) == {}
    assert (Connection.objects.get().api_key, Connection.objects.get().model) == ("sk-new", "theirs")


@pytest.mark.one_database
@pytest.mark.parametrize("key", ["sk with a space", "k" * 2001])
def test_saving_again_after_a_bad_key_does_not_quietly_keep_the_old_one(client, fields, key):
    refusal = client.post(page_of_connection(), fields | {"api_key": key})

    assert list(edit(client, form_of(refusal))) == ["api_key"]


@pytest.mark.one_database
@pytest.mark.parametrize("trouble", ["garbled", "expired", "another admin's"])
def test_a_kept_key_that_cannot_be_used_is_asked_for_again(client, fields, trouble):
    kept = "é" if trouble == "garbled" else refused_with_a_key(client, page_of_connection())["kept_key"]
    user = create_user("other", "password", ["Admin"]) if trouble == "another admin's" else User.objects.get()
    with time_machine.travel(timezone.now() + timedelta(hours=13 * (trouble == "expired"))):
        client.logout()
        client.force_login(user)

        assert "Enter it again" in edit(client, fields | {"kept_key": kept})["api_key"][0]


def run_test(client, path, fields):
    outcome = client.post(path, fields).json()
    if "url" not in outcome:
        return outcome["error"]
    forget_ended_tests()
    answer_waiting_turns(ChatSession.objects.latest("created_at").id)
    return client.get(outcome["url"]).json()["status"]


def test_a_test_uses_the_form_and_saves_nothing(client, fields, provider):
    saved = f"{ROOT}{Connection.objects.get().pk}/test/"
    kept = refused_with_a_key(client, page_of_connection())
    posts = [
        (saved, {}),
        (saved, fields | {"model": "edited"}),
        (saved, kept),
        (f"{ROOT}test/", fields | {"name": "B"}),
    ]

    assert [run_test(client, *post) for post in posts] == ["done"] * 4
    assert [request["model"] for request in provider.requests] == ["large", "edited", "large", "large"]
    keys = [call.headers.get("authorization") for call in provider.calls]
    assert keys == [f"Bearer {KEY}", f"Bearer {KEY}", "Bearer sk-new", None]
    assert (Connection.objects.get().model, Connection.objects.get().api_key) == ("large", KEY)
    assert "sk-new" not in str([*ConnectionTest.objects.values(), *AuditEvent.objects.values()])
    forget_ended_tests()
    assert not ConnectionTest.objects.exists()


def test_a_test_does_not_take_the_stored_key_to_a_new_address(client, fields, provider):
    moved = fields | {"base_url": provider.base_url.replace("127.0.0.1", "localhost")}

    assert "enter the key again" in run_test(client, f"{ROOT}{Connection.objects.get().pk}/test/", moved)
    assert not ChatSession.objects.exists()


def test_a_test_is_no_session_even_once_its_provider_is_deleted(client, fields, agent, officer, provider):
    provider.reply = lambda messages: "My name is Michael Torres."
    test = start_test(agent, Connection.objects.get())
    Connection.objects.get().delete()
    answer_waiting_turns(test.id)
    client.force_login(officer)

    assert (provider.requests[0]["model"], test.requests.count()) == ("large", 1)
    assert str(test.id) not in client.get("/dashboard/").text
    assert [*own_sessions(agent), *past_retention(test.policy, 0), *Tally.objects.all()] == []
    assert not AuditEvent.objects.filter(action="session_started").exists()


def test_an_upgrade_takes_earlier_tests_out_of_the_counts(fields, say, session):
    say("This is a connection test.")
    ChatSession.objects.update(tested_provider=Connection.objects.get())
    Tally.objects.filter(metric=Tally.Metric.EXPOSURE).delete()
    assert Tally.objects.filter(count=1).count() == 3

    import_module("sessions_app.migrations.0007_connection_tests").uncount_earlier_tests(apps, None)

    assert (ChatSession.objects.get().is_test, Tally.objects.exclude(count=0).count()) == (True, 0)

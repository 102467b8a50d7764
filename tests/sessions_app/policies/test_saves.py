"""A save destroys nothing unseen."""

import json
from contextlib import suppress
from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from engine import PRESETS
from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.core.errors import Refused
from sessions_app.models import AuditEvent, ChatSession, Policy, PolicyVersion
from sessions_app.policies.actions import check_draft
from sessions_app.policies.admin import NEW
from sessions_app.policies.selectors import difference, history, usable_policies
from sessions_app.policies.transfer import import_policy
from tests.sessions_app.policies.policy_form import ROOT, fields_at, fields_of, policy, save

pytestmark = pytest.mark.one_database

BADGE = {"pattern-TOTAL_FORMS": 1, "pattern-0-entity": "BADGE", "pattern-0-pattern": r"QZ-\d+", "pattern-0-score": 0.8}


@pytest.fixture(autouse=True)
def signed_in(client, installed):
    client.force_login(create_user("tuner", "password", ["Admin"]))


def submit(client, **changes):
    return client.post(f"{ROOT}{policy().pk}/change/", fields_of(client) | changes)


def agree(client, **changes):
    agreed = submit(client, **changes).context["losses"].agreement
    assert submit(client, **changes, agreed=agreed).status_code == 302


def upload(client, content, **fields):
    return client.post(f"{ROOT}import/", {"file": SimpleUploadedFile("p.json", content), **fields})


def export(client, name="General"):
    return client.get(f"{ROOT}{policy(name).pk}/export/").content


def test_a_save_names_the_terms_that_it_removes_and_a_rollback_restores_them(client):
    save(client, always_hidden="Falcon\nKestrel\nHarrier")

    asked = submit(client, always_hidden="KESTREL\nOsprey")
    assert (asked.context["losses"].hidden_terms, policy().current.number) == (["Falcon", "Harrier"], 2)
    assert "Remove 2 terms always hidden" in asked.text
    assert submit(client, always_hidden="Osprey", agreed=asked.context["losses"].agreement).status_code == 200

    agree(client, always_hidden="Kestrel\nOsprey")
    assert history(policy())[0][1] == [("Terms always hidden", "3 terms", "2 terms: 1 added, 2 removed")]
    assert "falcon" not in str([*PolicyVersion.objects.values(), *AuditEvent.objects.values()]).lower()

    preview = client.get(url := f"{ROOT}{policy().pk}/history/2/")
    assert preview.context["losses"].hidden_terms == ["Osprey"]
    client.post(url, preview.context["hidden"])
    assert policy().hidden_terms == ("Falcon", "Kestrel", "Harrier")


@pytest.mark.both_databases
def test_a_rollback_to_a_version_without_a_record_of_its_terms_keeps_them(client):
    save(client, always_hidden="Falcon")
    PolicyVersion.objects.update(sealed_hidden_terms=None)

    preview = client.get(url := f"{ROOT}{policy().pk}/history/1/")
    client.post(url, preview.context["hidden"])

    assert "no record of its terms" in preview.text
    assert (policy().current.number, policy().hidden_terms) == (3, ("Falcon",))


@pytest.mark.parametrize(
    "way", [pytest.param("form", marks=pytest.mark.both_databases), "released form", "rollback", "import"]
)
def test_shorter_retention_gives_the_count_and_asks(client, agent, way):
    agree(client, retention_days=7)
    week = export(client)
    save(client, retention_days=90)
    with time_machine.travel(timezone.now() - timedelta(8)):
        held, *_ = (start_session(agent, policy()) for _ in range(3))
    ChatSession.objects.filter(pk=held.pk).update(on_hold=True)
    start_session(agent, policy())
    form = fields_of(client) | {"retention_days": 7}
    url, fields = {
        "form": (f"{policy().pk}/change/", form),
        "released form": (f"{policy().pk}/change/", {name: form[name] for name in form.keys() - {"agreed"}}),
        "rollback": (f"{policy().pk}/history/2/", {"based_on": 3}),
        "import": ("import/", {"based_on": 3, "policy": policy().pk, "content": week.decode()}),
    }[way]

    asked = client.post(ROOT + url, fields)

    assert "Erase 2 sessions for good" in asked.text
    assert "A legal hold keeps 1 more" in asked.text
    assert policy().retention_days == 90
    client.post(ROOT + url, fields | {"agreed": asked.context["losses"].agreement})
    assert policy().retention_days == 7


def test_a_released_program_is_not_asked_about_what_a_rollback_restores(client):
    save(client, always_hidden="Falcon")
    fields = fields_of(client) | {"always_hidden": "Osprey", "retention_days": 30}
    del fields["agreed"]

    assert "It removed 1 term always hidden" in client.post(f"{ROOT}{policy().pk}/change/", fields, follow=True).text


@pytest.mark.both_databases
def test_an_import_keeps_retention_and_says_what_the_copy_lacks(client):
    agree(client, retention_days=30, always_hidden="Falcon\nKestrel")

    preview = upload(client, export(client))
    for _ in range(2):
        client.post(f"{ROOT}import/", preview.context["hidden"])

    assert "The original had 2 terms always hidden" in preview.text
    copy = Policy.objects.get(name__startswith="General (copy")
    assert (copy.retention_days, copy.hidden_terms) == (30, ())
    assert upload(client, export(client)).context["hidden"]["name"] == "General (copy 2)"
    assert "Another policy" in upload(client, export(client), name="GENERAL").text


def test_a_file_from_before_retention_was_exported_leaves_it(client):
    agree(client, retention_days=30)

    preview = upload(client, b'{"version": 1}', policy=policy().pk)
    client.post(f"{ROOT}import/", preview.context["hidden"])

    assert "does not say how long" in preview.text
    assert (policy().current.number, policy().retention_days) == (3, 30)


@pytest.mark.parametrize("name", PRESETS)
def test_a_fresh_export_imports_with_the_default_choices(client, name):
    client.post(f"{ROOT}import/", upload(client, export(client, name)).context["hidden"])

    assert policy(f"{name} (copy)").rules == PRESETS[name]


@pytest.mark.both_databases
def test_no_value_in_any_place_of_a_file_breaks_the_import(client):
    save(client, **BADGE)
    good = json.loads(export(client))
    for odd in (5, -1, 10**400, 1e308, float("nan"), True, None, "x", [], [5], [[]], {"PERSON": []}, {"AGE": 10**400}):
        files = [good | {key: odd} for key in good]
        files += [good | {"patterns": [good["patterns"][0] | {key: odd}]} for key in good["patterns"][0]]
        for file in files:
            with suppress(Refused):
                draft = import_policy(json.dumps(file).encode(), None, "Copy").draft
                check_draft(draft, None)
                assert [change for change in difference(NEW, draft) if change.after == "Copy"]


def test_a_renamed_type_keeps_its_row(client):
    save(client, **BADGE, **{"BADGE-when": "blocked", "BADGE-redaction": "[STAFF]", "BADGE-weight": 2})

    assert save(client, **{"pattern-0-entity": "staff id"}) is None

    rules = policy().rules
    assert (rules.treatments, rules.redactions) == ({"STAFF_ID": "block"}, {"STAFF_ID": "[STAFF]"})
    assert rules.weights == {"STAFF_ID": 2}


def test_a_retired_policy_starts_no_session_and_its_own_go_on(client, agent, say):
    session = start_session(agent, policy("Finance"))
    assert "cannot be retired" in save(client, is_retired="on")
    assert save(client, "Finance", is_retired="on") is None
    assert history(policy("Finance"))[0][1] == [("Retired", "No", "Yes")]

    client.force_login(agent)
    assert policy("Finance") not in usable_policies(agent)
    assert client.post("/chat/new/", {"policy": session.policy_id}).status_code == 400
    assert client.get("/chat/model/", {"policy": session.policy_id}).status_code == 200
    assert say("Hello", to=session).status == "done"


@pytest.mark.parametrize("name", ["équipe a", "ÉQUIPE  A", "E\u0301quipe A"])
@pytest.mark.both_databases
def test_names_differ_in_more_than_their_case(client, name):
    save(client, "Finance", name="Équipe A")

    assert "Another policy" in client.post(f"{ROOT}add/", fields_at(client, f"{ROOT}add/") | {"name": name}).text
    assert save(client, "Équipe A", name=name) is None

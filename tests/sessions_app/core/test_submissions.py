import re
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from sessions_app import tasks
from sessions_app.accounts.actions import create_user
from sessions_app.core import submissions
from sessions_app.core.form_notes import sweep_notes
from sessions_app.models import Article, AuditEvent, FormNote, Job, Policy, Team
from tests.sessions_app.browser_forms import form_of

ADD_TEAM = "/admin/sessions_app/team/add/"


@pytest.fixture(autouse=True)
def boss(installed, client):
    client.force_login(create_user("boss", "password", ["Admin", "Compliance"]))


def audited(action):
    return AuditEvent.objects.filter(action=action).count()


@pytest.mark.parametrize("first_answer_arrives", [False, True])
def test_a_repeat_saves_nothing_and_says_what_the_first_said(client, first_answer_arrives):
    fields = form_of(client.get(ADD_TEAM)) | {"name": "Billing"}
    client.post(ADD_TEAM, fields)
    if not first_answer_arrives:
        del client.cookies["messages"]

    assert client.post(ADD_TEAM, fields, follow=True).text.count("was added successfully") == 1
    assert (Team.objects.count(), audited("team_saved")) == (1, 1)


def test_a_policy_saved_twice_is_one_version_and_no_conflict(client):
    policy = Policy.objects.get(name="Strict")
    page = f"/admin/sessions_app/policy/{policy.pk}/change/"
    fields = form_of(client.get(page), "threshold") | {"alpha": "0.4"}

    assert [client.post(page, fields).status_code for _ in range(2)] == [302, 302]
    assert policy.versions.count() == 2


def test_another_file_from_the_same_page_is_no_repeat(client):
    page = "/admin/sessions_app/article/add/"
    fields = form_of(client.get(page)) | {"team": Team.objects.create(name="Billing").pk}
    for text in (b"Ask first.", b"Ask first.", b"Ask later."):
        assert client.post(page, fields | {"file": SimpleUploadedFile("a.txt", text)}).status_code == 302

    assert sorted(Article.objects.values_list("text", flat=True)) == ["Ask first.", "Ask later."]


def test_a_job_is_started_once_but_each_time_for_a_program(client):
    fields = {"submission": "page", "format": "csv", "start": "2026-01-01", "end": "2026-01-31"}
    assert len({client.post("/dashboard/evidence/", fields).json()["url"] for _ in range(2)}) == 1
    del fields["submission"]
    assert len({client.post("/dashboard/evidence/", fields).json()["url"] for _ in range(2)}) == 2
    assert Job.objects.count() == 3


def test_the_same_act_after_another_is_carried_out(client, session):
    for verdict in ("hold", "hold", "lift", "hold"):
        client.post(
            f"/dashboard/sessions/{session.id}/hold/", {"submission": "page", "verdict": verdict, "note": "Case"}
        )

    session.refresh_from_db()
    assert session.on_hold


def test_a_page_of_values_is_audited_once_and_kept_briefly_for_its_user_alone(client, say, officer):
    say("I am Michael Torres.")
    fields = form_of(client.get("/dashboard/people/"), "query") | {"query": "Michael Torres", "reason": "Request"}

    def search():
        before = AuditEvent.objects.count()
        assert "Michael Torres</strong>" in client.post("/dashboard/people/", fields).text
        return AuditEvent.objects.count() > before

    assert [search(), search()] == [True, False]
    assert b"Torres" not in bytes(FormNote.objects.get().sealed)
    client.force_login(officer)
    assert search()
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert search()
        sweep_notes()
        assert FormNote.objects.count() == 1


def test_an_erasure_is_started_once_and_no_repeat_shows_what_it_erased(client, say, session):
    say("I am Michael Torres.")
    asked = {"query": "Michael Torres", "reason": "Request", "ticked": session.id}

    def post(path):
        return client.post(path, asked | {"submission": path})

    assert "Michael Torres</strong>" in post(reverse("people")).text
    started = post(reverse("erase")).json()
    tasks.job(str(Job.objects.get().pk))

    assert FormNote.objects.get().holds == FormNote.Holds.NO_TEXT
    assert post(reverse("erase")).json() == started
    assert "Michael Torres</strong>" not in post(reverse("people")).text


def test_an_answer_that_shows_a_blocked_value_is_not_stored(client):
    page = f"/admin/sessions_app/policy/{Policy.objects.first().pk}/change/"
    fields = form_of(client.get(page)) | {"system_prompt": "Her SSN is 512-34-7891."}

    assert "always blocked" in client.post(page, fields).text
    assert not FormNote.objects.exists()


def test_a_repeat_never_runs_beside_the_first(client, monkeypatch):
    fields = form_of(client.get(ADD_TEAM)) | {"name": "Billing"}
    client.post(ADD_TEAM, fields)
    FormNote.objects.update(sealed=None)
    monkeypatch.setattr(submissions, "WAIT_SECONDS", 0)

    assert "still working on it" in client.post(ADD_TEAM, fields).text


def test_a_post_that_failed_can_be_sent_again(client):
    assert client.post("/admin/auth/user/999/unlock/", {"submission": "page"}).status_code == 404
    assert client.post("/dashboard/evidence/", {"submission": "page"}).status_code == 400
    assert not FormNote.objects.exists()


def test_only_signing_in_and_out_go_without_the_guard():
    templates = Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html")
    bare = {path.name for path in templates if re.search(r"{% csrf_token", path.read_text())}
    assert bare == {"login.html", "password_form.html", "code.html", "two_step_set_up.html", "base.html"}

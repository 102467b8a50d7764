import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command

from engine.detection import Pattern
from sessions_app.accounts.actions import create_user
from sessions_app.core.edits import FIELD
from sessions_app.core.form_notes import Note
from sessions_app.models import FormNote, Policy, Team
from sessions_app.privacy.erasure import preview_erasure
from tests.sessions_app.browser_forms import form_of
from tests.sessions_app.privacy.test_people import edit

pytestmark = pytest.mark.one_database

PAGE = "/admin/sessions_app/team/add/"


@pytest.fixture
def strict(installed, client, monkeypatch):
    """A browser whose CSRF tokens are checked."""
    monkeypatch.setattr(client.handler, "enforce_csrf_checks", True)
    for name in ("boss", "deputy"):
        create_user(name, "password", ["Admin"])
    return client


def sign_in(client, name, then="/admin/"):
    fields = form_of(client.get("/login/"), "username") | {"username": name, "password": "password", "next": then}
    return client.post("/login/", fields, follow=True)


@pytest.fixture
def typed(strict):
    return form_of(sign_in(strict, "boss", PAGE)) | {"name": "Osprey"}


@pytest.mark.both_databases
def test_edits_wait_sealed_for_their_author_and_come_back_unsaved(strict, typed):
    Session.objects.all().delete()

    assert "edits are kept" in strict.post(PAGE, typed, follow=True).text
    assert b"Osprey" not in bytes(FormNote.objects.get().sealed)
    assert "Osprey" not in sign_in(strict, "deputy", PAGE).text
    resumed = sign_in(strict, "boss", PAGE)
    assert "your edits were kept" in resumed.text
    assert not Team.objects.exists()
    assert "Osprey" not in strict.get(PAGE).text

    strict.post(PAGE, form_of(resumed))
    assert Team.objects.get().name == "Osprey"


@pytest.mark.parametrize("name", ["boss", "deputy"])
def test_a_sign_in_in_another_tab_loses_nothing_and_saves_nothing(strict, typed, name):
    sign_in(strict, name)

    assert ("Osprey" in strict.post(PAGE, typed, follow=True).text) == (name == "boss")
    assert not Team.objects.exists()


def test_another_browser_does_not_get_them(strict, typed):
    Session.objects.all().delete()
    strict.post(PAGE, typed)
    strict.cookies["kept_edits"] = "another"

    assert "Osprey" not in sign_in(strict, "boss", PAGE).text


def test_a_form_that_camp_did_not_make_is_refused_and_not_kept(strict, typed):
    assert strict.post(PAGE, {"name": "Osprey", "opened_with": "é"}).status_code == 403
    assert not FormNote.objects.exists()


def keep(client, page, fields):
    Session.objects.all().delete()
    client.post(page, fields)
    return Note(client.cookies["kept_edits"].value, User.objects.get(username="boss").pk, page)


def test_blocked_values_are_taken_out_before_edits_are_kept(strict):
    page = "/admin/sessions_app/article/add/"
    typed = {"title": "About 512-34-7891", "text": "Ann Lee's SSN is 512-34-7891.\r\nRefund her."}

    assert "7891" not in str(keep(strict, page, form_of(sign_in(strict, "boss", page)) | typed).read())
    resumed = sign_in(strict, "boss", page)
    assert "Blocked values were removed" in resumed.text
    assert form_of(resumed)["text"][0].startswith("Ann Lee's SSN is [BLOCKED].")


@pytest.mark.parametrize(
    ("page", "field"), [("/admin/auth/user/add/", "password1"), ("/admin/sessions_app/connection/add/", "api_key")]
)
def test_no_secret_is_kept(strict, page, field):
    fields = form_of(sign_in(strict, "boss", page))

    assert field in fields
    assert "tulip" not in str(keep(strict, page, fields | {field: "tulip"}).read())


def test_a_policy_comes_back_as_it_was_posted(strict):
    policy = Policy.objects.get(name="General")
    pattern = Pattern("MEMBER", r"m-\d+", must_not_match=("SSN 512-34-7891",))
    edit(policy, rules={"patterns": (pattern,)})
    page = f"/admin/sessions_app/policy/{policy.pk}/change/"
    fields = form_of(sign_in(strict, "boss", page)) | {"always_hidden": ["Osprey"]}
    keep(strict, page, fields)

    resumed = form_of(sign_in(strict, "boss", page))
    assert {name for name in fields if fields[name] != resumed[name]} <= {"csrfmiddlewaretoken", "submission", FIELD}


def test_an_erasure_counts_and_drops_kept_edits_and_their_author_is_told(strict, typed, capsys):
    note = keep(strict, PAGE, typed)

    assert preview_erasure([], {}, "ann@example.org")["unsaved_forms"] == 1
    call_command("erase", "ann@example.org", "--reason", "Asked", "--yes")
    said = capsys.readouterr().out
    assert said.index("wait for a sign-in: 1") < said.index("unsaved forms: 1")
    assert note.read() is None
    assert "Your unsaved edits are gone" in sign_in(strict, "boss", PAGE).text
    assert not FormNote.objects.exists()

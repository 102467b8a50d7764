import pytest
from django.contrib.sessions.models import Session

from sessions_app.accounts.actions import create_user
from sessions_app.models import FormNote, Team
from tests.sessions_app.browser_forms import form_of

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

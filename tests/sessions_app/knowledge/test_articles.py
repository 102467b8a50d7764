import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile

from sessions_app.accounts.actions import create_user
from sessions_app.models import Article, AuditEvent, Passage, Team

ADD = "/admin/sessions_app/article/add/"


@pytest.fixture
def post(installed, client):
    client.force_login(create_user("boss", "password", ["Admin"]))
    team = Team.objects.create(name="Billing")
    return lambda path=ADD, **fields: client.post(path, {"team": team.pk, **fields}, follow=True)


def shown(response):
    form = response.context["adminform"].form
    return {name: form[name].value() for name in ("title", "text", "warned_of")}


def test_blocked_values_are_removed_from_the_title_too_and_the_audit_holds_counts(post):
    response = post(title="About 512347891", text="The SSN is 512-34-7891, and the card 4111 1111 1111 1111.")

    assert "Blocked values were removed" in response.text
    for model in (Article, Passage):
        stored = model.objects.values_list("title", "text").get()
        assert stored == ("About [BLOCKED]", "The SSN is [BLOCKED], and the card [BLOCKED].")
    assert AuditEvent.objects.get(action="article_saved").details["removed"] == {"US_SSN": 2, "CREDIT_CARD": 1}
    assert not LogEntry.objects.exists()


def test_a_file_with_personal_data_is_saved_after_a_warning_with_the_ticked_values_public(post):
    text = b"Write to help@example.com or jo@example.org.\r\nThe SSN is 512-34-7891."
    warning = post(file=SimpleUploadedFile("contacts.txt", text))
    assert "looks like personal data" in warning.text
    assert "512-34" not in warning.text
    assert not Article.objects.exists()

    again = shown(warning)
    assert "looks like personal data" in post(**again | {"text": again["text"] + " Or al@example.net."}).text
    post(**again, public=["help@example.com", "not in the text"])
    article = Article.objects.get()
    assert (article.title, article.public_values) == ("contacts", ["help@example.com"])
    assert article.text == "Write to help@example.com or jo@example.org.\nThe SSN is [BLOCKED]."
    assert "example" not in str(AuditEvent.objects.get(action="article_saved").details)


def test_an_edit_keeps_or_withdraws_an_approval_and_deletion_is_audited(post, client):
    fields = {"title": "Contact", "text": "Write to help@example.com."}
    post(**fields, public=["help@example.com"])
    path = f"/admin/sessions_app/article/{Article.objects.get().pk}/"
    assert "checked" in client.get(path + "change/").text

    post(path + "change/", **shown(post(path + "change/", **fields)))
    assert Article.objects.get().public_values == []
    post(path + "delete/", post="yes")
    assert not Article.objects.exists()
    assert not LogEntry.objects.exists()
    assert AuditEvent.objects.filter(action="article_deleted", actor="boss").count() == 1


def test_an_edit_lists_the_unticked_values_too(post, client):
    warning = post(title="Contact", text="Write to help@example.com or jo@example.org.")
    assert "<time " in post(**shown(warning), public=["help@example.com"]).text

    form = client.get(f"/admin/sessions_app/article/{Article.objects.get().pk}/change/").context["adminform"].form

    assert {box.choice_label: box.data["selected"] for box in form["public"]} == {
        "help@example.com (E-mail address)": True,
        "jo@example.org (E-mail address)": False,
    }


def test_bad_input_names_its_cause_and_saves_nothing(post):
    assert "Give a title and a text" in post(title="Only a title").text
    assert "limit is 200,000" in post(title="Long", text="a " * 100_001).text
    assert "required" in post(team="", title="No team", text="Some text").text
    refusal = post(title="Kept", text="Typed", file=SimpleUploadedFile("film.mov", b"moov"))
    assert ".docx" in str(refusal.context["adminform"].form.non_field_errors())
    assert shown(refusal)["text"] == "Typed"
    assert not Article.objects.exists()


def test_a_name_in_a_files_name_is_warned_of(post):
    warning = post(file=SimpleUploadedFile("Michael_Torres-claim.txt", b"The kettle leaks."))

    assert shown(warning)["title"] == "Michael Torres claim"
    assert "Michael Torres (" in warning.text
    assert "Choose a team" in warning.text

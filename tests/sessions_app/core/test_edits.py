import pytest
from django import forms
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import QueryDict

from sessions_app.accounts.actions import create_user
from sessions_app.core.edits import Edit
from sessions_app.core.merging import merge_lines
from sessions_app.knowledge import admin as article_admin
from sessions_app.knowledge.actions import save_article, screen_article
from sessions_app.models import Article, Connection, Team
from tests.sessions_app.browser_forms import form_of

pytestmark = pytest.mark.one_database


@pytest.fixture
def boss(installed, client):
    client.force_login(user := create_user("boss", "password", ["Admin"]))
    return user


@pytest.fixture
def team(boss):
    return Team.objects.create(name="Billing")


@pytest.fixture
def article(team):
    return save_article(None, team, screen_article("Refunds", "Check the order.\nRefund it.\nClose the ticket."))


@pytest.fixture
def overtaken(boss, client):
    """Two copies of a form are saved in turn. Returns the table that the second got, once it has been saved again."""

    def overtaken(thing, theirs, mine):
        page = f"/admin/{thing._meta.app_label}/{thing._meta.model_name}/{thing.pk}/change/"
        first, second = form_of(client.get(page)), form_of(client.get(page))
        assert client.post(page, first | theirs).status_code == 302
        refusal = client.post(page, second | mine)
        assert "Somebody else saved this" in refusal.text
        assert "They changed" in refusal.text
        assert client.post(page, form_of(refusal)).status_code == 302
        thing.refresh_from_db()
        return [change[:4] for change in refusal.context["adminform"].form.edit.changes]

    return overtaken


@pytest.mark.parametrize(
    ("base", "theirs", "mine", "merged"),
    [
        ("abc", "abcd", "abce", "abcde"),
        ("abc", "ac", "abce", "ace"),
        ("abc", "xbc", "aby", "xby"),
        ("abc", "axc", "ayc", "axyc"),
        ("abc", "abcd", "bcd", "bcd"),
        ("", "a", "b", "ab"),
        ("ab", "abc", "", "c"),
    ],
)
def test_lines_keep_what_either_wrote_and_lose_what_either_removed(base, theirs, mine, merged):
    assert merge_lines(list(base), list(theirs), list(mine)) == list(merged)


def test_a_stale_user_form_does_not_reactivate(overtaken, agent):
    shown = overtaken(agent, {"is_active": []}, {"groups": [Group.objects.get(name="Compliance").pk]})

    assert shown == [("Active", "Yes", "No", "Theirs is kept")]
    assert (agent.is_active, agent.groups.get().name) == (False, "Compliance")


@pytest.mark.both_databases
def test_a_stale_team_form_keeps_a_new_member(overtaken, team, agent, officer):
    shown = overtaken(team, {"members": [agent.pk]}, {"members": [officer.pk], "name": "Accounts"})

    assert shown == [("Members", "", "agent", "Theirs and yours are combined")]
    assert (team.name, set(team.members.all())) == ("Accounts", {agent, officer})


def test_a_member_added_on_their_own_page_is_noticed_too(client, team, agent):
    page = f"/admin/sessions_app/team/{team.pk}/change/"
    stale = form_of(client.get(page))
    client.post(f"/admin/auth/user/{agent.pk}/change/", {"teams": [team.pk], "is_active": "on"})

    assert form_of(client.post(page, stale))["members"] == [str(agent.pk)]


def test_a_setting_that_both_changed_says_what_a_save_replaces(overtaken, team):
    shown = overtaken(team, {"name": "Invoices"}, {"name": "Accounts"})

    assert shown == [("Name", "Billing", "Invoices", "Saving replaces theirs with yours: Accounts")]
    assert team.name == "Accounts"


@pytest.mark.parametrize("as_file", [False, True])
def test_an_articles_lines_are_combined(overtaken, article, as_file):
    text = "Check the order.\r\nRefund it.\r\nClose the case."
    mine = {"file": SimpleUploadedFile("new.txt", text.encode())} if as_file else {"text": text}
    shown = overtaken(article, {"text": "Check the receipt.\r\nRefund it.\r\nClose the ticket."}, mine)

    assert shown == [("Text", "Check the order.", "Check the receipt.", "Theirs and yours are combined")]
    assert article.text == "Check the receipt.\nRefund it.\nClose the case."


@pytest.mark.both_databases
def test_an_article_saved_while_mine_is_screened_is_not_overwritten(client, article, monkeypatch):
    def screen_slowly(title, text):
        monkeypatch.setattr(article_admin, "screen_article", screen_article)
        save_article(None, article.team, screen_article("Returns", article.text), into=article)
        return screen_article(title, text)

    page = f"/admin/sessions_app/article/{article.pk}/change/"
    monkeypatch.setattr(article_admin, "screen_article", screen_slowly)

    assert "Somebody else saved this" in client.post(page, form_of(client.get(page)) | {"text": "Mine."}).text
    assert Article.objects.get().title == "Returns"


def test_a_providers_new_key_is_reported_but_not_shown(overtaken):
    provider = Connection.objects.create(name="Local", model="small", base_url="http://127.0.0.1:1/v1")
    shown = overtaken(provider, {"model": "large", "api_key": "sk-theirs"}, {"timeout": 5})

    assert [row[:3] for row in shown] == [("Model", "small", "large"), ("API key", "Not shown", "Changed")]
    assert (provider.model, provider.timeout, provider.api_key) == ("large", 5, "sk-theirs")


@pytest.mark.both_databases
def test_a_form_made_for_another_page_never_saves(client, boss, agent):
    page = f"/admin/auth/user/{agent.pk}/change/"
    refusal = client.post(page, form_of(client.get(f"/admin/auth/user/{boss.pk}/change/")))

    assert "cannot be compared" in refusal.text
    assert "cannot be compared" in client.post(page, form_of(refusal)).text
    assert User.objects.get(pk=agent.pk).groups.get().name == "Support"


def test_rows_that_both_added_in_one_position_are_both_kept(rf, boss):
    class Row(forms.Form):
        word = forms.CharField()

    def edit(request, *words):
        request.user = boss
        return Edit(request, [rows(initial=[{"word": word} for word in words])])

    rows = forms.formset_factory(Row, extra=0, can_delete=True)
    mine = QueryDict("form-TOTAL_FORMS=3&form-INITIAL_FORMS=2&form-0-word=a&form-0-DELETE=on&form-1-word=b").copy()
    mine.update({"form-2-word": "mine", "opened_with": edit(rf.get("/"), "a", "b").token})
    request = rf.post("/", mine.dict())

    merged = rows(edit(request, "a", "b", "theirs").merge(request.POST))
    assert [row["word"] for row in merged.cleaned_data] == ["b", "theirs", "mine"]

import json

import pytest

from sessions_app.accounts.actions import create_user
from sessions_app.models import AuditEvent, SavedPrompt, Team, Wording
from sessions_app.ops.setup import set_up
from sessions_app.privacy.erasure import erase_person
from sessions_app.prompts import actions
from tests.sessions_app.browser_forms import form_of
from tests.sessions_app.client import new_client
from tests.sessions_app.officers import file_of, signed_in

STARTERS = ["Draft a reply", "See protection at work", "Summarise a case"]


def client_of(user):
    client = new_client()
    client.force_login(user)
    return client


@pytest.fixture
def author(agent):
    return client_of(agent)


def save(client, text="Explain our refunds.", path="/prompts/new/", **fields):
    return client.post(path, {"name": "Refund", "text": text, "audience": "mine", **fields}, follow=True)


def offered(client):
    return [prompt["name"] for prompt in client.get("/chat/prompts/").json()["prompts"]]


def newest():
    return SavedPrompt.objects.latest("pk")


def test_the_starters_come_once_and_are_the_admins_to_change(author):
    admin, starters = client_of(create_user("boss", "password", ["Admin"])), list(SavedPrompt.objects.order_by("pk"))
    assert offered(author) == STARTERS
    assert save(author, path=f"/prompts/{starters[0].pk}/").status_code == 404
    assert "no longer save prompts there" in save(author, audience="everyone").text
    assert starters[0].wording.text in author.get(f"/prompts/new/?copy={starters[0].pk}").text

    save(admin, path=f"/prompts/{starters[0].pk}/", audience="everyone")
    assert offered(author) == ["Refund", *STARTERS[1:]]
    for starter in starters:
        admin.post(f"/prompts/{starter.pk}/delete/")
    set_up()
    assert offered(author) == []


def test_the_invented_pin_outlasts_saving_and_no_other_does(author):
    text = SavedPrompt.objects.order_by("pk").last().wording.text

    page = save(author, text)
    assert newest().wording.text == text
    assert "were removed" not in page.text

    save(author, f"His PIN is 4821. {text} Be brief.", name="Longer")
    assert newest().wording.text == f"His PIN is [BLOCKED]. {text} Be brief."
    save(author, text.replace("Laura Fenwick", "Ana Ruiz"), name="Another")
    assert "PIN is [BLOCKED]" in newest().wording.text


def test_a_prompt_is_stored_encrypted_without_blocked_values_and_audited_in_counts(author):
    page = save(author, "Michael Torres has the SSN 512-34-7891. Password: {{Password}}", name="About 512347891")

    assert newest().wording == ("About [BLOCKED]", "", "Michael Torres has the SSN [BLOCKED]. Password: {{Password}}")
    assert "Blocked values were removed" in page.text
    assert "looks like personal data" in page.text
    assert b"Torres" not in bytes(newest().sealed_wording)
    counts = {"removed": {"US_SSN": 2}, "personal": {"PERSON": 1}}
    details = AuditEvent.objects.get(action="prompt_saved").details
    assert details == {"prompt": newest().pk, "audience": "agent only", **counts}


def test_fields_are_read_with_their_defaults_and_choices(author):
    save(author, "Tell {{Name}} {{Tone: warmly | firmly}}: {{Days: 14}} days.{{Note:}} Thank {{ name }}.")

    assert author.get(f"/chat/prompts/{newest().pk}/").json() == {
        "fixed": ["Tell ", " ", ": ", " days.", " Thank ", "."],
        "slots": [0, 1, 2, 3, 0],
        "fields": [
            {"label": "Name", "suggestions": [], "is_required": True},
            {"label": "Tone", "suggestions": ["warmly", "firmly"], "is_required": False},
            {"label": "Days", "suggestions": ["14"], "is_required": False},
            {"label": "Note", "suggestions": [], "is_required": False},
        ],
    }


def test_what_cannot_be_saved_comes_back_with_its_cause(author, monkeypatch):
    save(author, name="Taken")
    monkeypatch.setattr(actions, "MOST_PROMPTS", 1)
    for text, name, cause in [
        ("Her PIN is {{Which: unknown | 6038}}.", "A", "gives a blocked value"),
        ("Her PIN is {{6038}}.", "A", "Name each field in words"),
        ("Dear {{Name", "A", "not closed"),
        ("{{Days: 7}} or {{Days: 9}}", "A", "in two ways"),
        (" ".join(f"{{{{Field {number}}}}}" for number in range(21)), "A", "limit is 20"),
        ("{{Size: " + "|".join("abcdefghijk") + "}}", "A", "limit is 10"),
        ("x" * 10_001, "A", "at most 10000 characters"),
        ("Hello", "TAKEN", "already exists"),
        ("Hello", "A", "Delete one first"),
    ]:
        page = save(author, text, name=name)
        assert cause in page.text
        assert form_of(page)["text"] == [text]
    assert offered(author) == ["Taken", *STARTERS]


def test_a_teams_prompts_follow_membership_and_retirement(agent, author):
    other, team = create_user("other", "password", ["Support"]), agent.teams.create(name="Billing")
    colleague = client_of(other)
    assert "no longer save prompts there" in save(colleague, audience=team.pk).text
    save(author, audience=team.pk)
    path = f"/prompts/{newest().pk}/"
    assert offered(colleague) == STARTERS

    team.members.add(other)
    save(colleague, path=path, name="Refunds", audience=team.pk)
    assert offered(author) == ["Refunds", *STARTERS]
    Team.objects.update(is_retired=True)
    assert offered(author) == STARTERS
    assert [author.get(each).status_code for each in (path, f"/chat{path}", f"{path}delete/")] == [404] * 3
    Team.objects.update(is_retired=False)
    save(author, path=path)
    assert offered(colleague) == STARTERS

    rows = AuditEvent.objects.filter(action="prompt_saved").order_by("number")
    assert [(row.actor, row.details["audience"], row.details.get("moved_from")) for row in rows] == [
        ("agent", "Team Billing", None),
        ("other", "Team Billing", None),
        ("agent", "agent only", "Team Billing"),
    ]


@pytest.mark.parametrize("is_a_teams", [False, True])
def test_an_admin_can_delete_but_not_read_the_prompts_of_others(agent, author, is_a_teams):
    save(author, name="Private words", audience=agent.teams.create(name="Billing").pk if is_a_teams else "mine")
    admin, path = client_of(create_user("boss", "password", ["Admin", "Support"])), f"/prompts/{newest().pk}/"

    for page in ("/prompts/", f"{path}delete/", f"/prompts/new/?copy={newest().pk}"):
        assert "Private words" not in admin.get(page).text
    assert [admin.get(each).status_code for each in (path, f"/chat{path}")] == [404, 404]
    assert f"{path}delete/" in admin.get("/prompts/").text
    admin.post(f"{path}delete/")
    assert offered(author) == STARTERS
    assert AuditEvent.objects.get(action="prompt_deleted").actor == "boss"


def test_a_stale_form_loses_nobodys_text(author):
    save(author)
    path = f"/prompts/{newest().pk}/"
    stale = form_of(author.get(path)) | {"text": ["My new text"]}
    save(author, path=path, name="Renamed")

    merged = form_of(author.post(path, stale))
    assert (merged["name"], merged["text"]) == (["Renamed"], ["My new text"])
    assert newest().wording.text == "Explain our refunds."

    author.post(f"{path}delete/")
    gone = author.post(path, merged)
    assert "has been deleted" in gone.text
    assert 'action="/prompts/new/"' in gone.text
    author.post("/prompts/new/", form_of(gone, having="text"))
    assert newest().wording == Wording("Renamed", "", "My new text")


def test_a_search_an_access_request_and_a_preview_name_the_prompts_that_hold_a_person(agent, author, session, say):
    say("Michael Torres wants a refund.")
    save(author, "Write as we did to Michael Torres.", name="Like last time")
    number, asked = newest().pk, {"query": "Michael Torres", "reason": "Asked"}
    officer = signed_in("everywhere")

    found = officer.post("/dashboard/people/", asked).text
    assert f"Prompt {number} " in found
    assert "Like last time" not in found
    elsewhere = signed_in("elsewhere", [Team.objects.create(name="Claims")])
    assert f"Prompt {number} " not in elsewhere.post("/dashboard/people/", asked).text
    own_team = signed_in("billing", [agent.teams.create(name="Billing")])
    assert f"Prompt {number} " in own_team.post("/dashboard/people/", asked).text

    asked["ticked"] = f"{session.id} 1"
    assert f"in 1 saved prompt: number {number}." in officer.post("/dashboard/people/preview/", asked).text
    export = file_of(officer, officer.post("/dashboard/people/export/", asked | {"format": "json"}))
    assert json.loads(export)["saved_prompts"] == 1
    assert "Michael Torres" in newest().wording.text


def test_an_erasure_takes_the_person_out_of_prompts_and_names_those_that_it_is_unsure_of(author, session, say):
    say("Michael Torres (m.torres@example.com, +1 415 555 0132) wants a refund.")
    before_and_after = {
        "Ring {{Who: MICHAEL TORRES | Ann}} on (415) 555-0132.": "Ring {{Who: [erased] | Ann}} on [erased].",
        "Copy in M.Torres@example.com, for Torres, Michael.": "Copy in [erased], for Torres, Michael.",
        "Sign it as Michael from Billing.": "Sign it as Michael from Billing.",
    }
    for text, name in zip(before_and_after, ["Michael Torres's", "Copy", "Sign"], strict=True):
        save(author, text, name=name)
    mine = SavedPrompt.objects.exclude(owner=None).order_by("pk")
    first, second, third = mine.values_list("pk", flat=True)
    stale = form_of(author.get(f"/prompts/{first}/"))

    facts = erase_person(None, [session], {str(session.id): [1, 2, 3]}, "Michael Torres", "Asked").details
    assert (facts["prompts_changed"], facts["prompts_to_check"]) == ([first, second], [second])
    assert "Torres" not in str(form_of(author.post(f"/prompts/{first}/", stale)))
    facts = erase_person(None, [], {}, "Michael", "Asked").details
    assert (facts.get("prompts_changed"), facts["prompts_to_check"]) == (None, [second, third])
    assert [prompt.wording.text for prompt in mine] == list(before_and_after.values())
    assert offered(author)[0] == "[erased]'s"

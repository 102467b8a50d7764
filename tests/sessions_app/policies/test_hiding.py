import json
import random
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine import ALWAYS_BLOCKED, ENTITY_TYPES, GRAINS, PRESETS, SHIPPED_POLICIES, Treatment
from engine import Policy as Rules
from sessions_app.accounts.actions import create_user
from sessions_app.chat.actions import start_session
from sessions_app.core import jobs
from sessions_app.models import AuditEvent, Job, Turn
from sessions_app.policies.actions import save_policy
from sessions_app.policies.hiding import as_settings, hiding_of, subjects_of
from sessions_app.policies.selectors import draft_of, history
from sessions_app.tasks import WORKS
from tests.sessions_app.policies.policy_form import ROOT, as_released, fields_at, fields_of, policy, post, save

pytestmark = pytest.mark.one_database

SUBJECTS = [subject for name in ENTITY_TYPES for subject in subjects_of(name)]


@pytest.fixture(autouse=True)
def signed_in(client, installed):
    client.force_login(create_user("tuner", "password", ["Admin"]))


def meaning(rules):
    """Asked of the engine, not of the page's own reading."""
    hidden = {subject for subject in SUBJECTS if rules.hides(subject, triggered=True)}
    early = {subject for subject in SUBJECTS if rules.hides(subject, triggered=False)}
    return hidden, early, {subject: rules.treatment(subject) for subject in hidden - {"LOCATION.region"}}


def released_fields(fields):
    newer = ("-when", "-how", "allow_sharing", "agreed", "opened_with", "preset")
    return {name: value for name, value in fields.items() if not name.endswith(newer)}


def replayed(client, fields):
    url = client.post(f"{ROOT}what-if/", fields | {"days": 7, "scope": "all"}).json()["url"]
    jobs.run_job(Job.objects.latest("created_at").id, WORKS)
    result = client.get(url).json()["result"]
    return result["curves"]["draft"][result["chosen"]["draft"]]


def test_any_policy_keeps_its_meaning_when_it_is_written_as_rows():
    chance = random.Random(1)
    for _ in range(200):
        treatments = {name: chance.choice(list(Treatment)) for name in ENTITY_TYPES if name not in ALWAYS_BLOCKED}
        grains = chance.sample([subject for subject in SUBJECTS if "." in subject], 2)
        treatments |= {grain: chance.choice([how for how in Treatment if how != "block"]) for grain in grains}
        rules = Rules(treatments=treatments, from_first_message=chance.sample([*SUBJECTS, *GRAINS], 12))

        rows = {name: {subject: hiding_of(rules, subject) for subject in subjects_of(name)} for name in ENTITY_TYPES}
        written, early = as_settings(rows)

        assert meaning(Rules(treatments=written, from_first_message=early)) == meaning(rules)


def test_a_new_policy_is_the_preset_that_was_chosen(client):
    for name, rules in PRESETS.items():
        fields = fields_at(client, f"{ROOT}add/?preset={name}")
        client.post(f"{ROOT}add/", fields | {"name": f"Our {name}"})
        saved = policy(f"Our {name}").rules
        assert (meaning(saved), replace(saved, treatments=rules.treatments)) == (meaning(rules), rules)

    page = client.get(f"{ROOT}add/")
    assert (page.context["preset"], list(page.context["presets"])) == ("Support", list(PRESETS))
    assert client.get(f"{ROOT}add/?preset=Lax").status_code == 404


def test_a_released_version_is_saved_untouched_and_rolled_back_to(client):
    old = replace(SHIPPED_POLICIES["Strict"], treatments={"LOCATION": "placeholder", "ORGANIZATION": "block"})
    policy("Strict").versions.update(rules=as_released(old))

    assert save(client, "Strict") is None
    assert policy("Strict").rules == old
    save(client, "Strict", allow_sharing="on", **{"PERSON-when": "first"})
    client.post(f"{ROOT}{policy('Strict').pk}/history/1/", {"based_on": 3})
    assert (policy("Strict").current.number, policy("Strict").rules) == (4, old)


def test_a_manner_that_the_page_does_not_offer_survives_a_save(client):
    draft = draft_of(policy())
    save_policy(None, policy().pk, replace(draft, rules=replace(draft.rules, treatments={"PERSON": "generalise"})), 1)

    assert save(client) is None
    assert policy().rules.treatments == {"PERSON": "generalise"}


@pytest.mark.both_databases
def test_an_edit_applies_and_is_told_in_words(client, say, provider):
    edits = {"AGE-when": "first", "AGE-how": "generalise", "LOCATION.region-when": "never"}
    fields = fields_of(client) | edits
    del fields["allow_sharing"]
    assert post(client, "General", fields) is None
    say("She is 34 years old.")

    assert "30 to 39]" in provider.requests[0]["messages"][-1]["content"]
    changes = history(policy())[0][1]
    assert changes == [
        ("Agents may share a value", "Yes", "No"),
        ("State or country: treatment", "Hidden once triggered, as a placeholder", "Never hidden"),
        ("Age: treatment", "Hidden once triggered, as a placeholder", "Hidden from the first message, generalised"),
    ]
    saved = AuditEvent.objects.filter(action="policy_saved").latest("number")
    assert saved.details["changed"] == [change.setting for change in changes]


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"LOCATION.town-when": "blocked"}, "Block all of these or none: Street or postcode, Town, State or country."),
        ({"PERSON-when": "soon"}, "When hidden: Name"),
        ({"PERSON-how": "keep"}, "How: Name"),
    ],
)
def test_a_bad_row_is_refused_with_the_cause(client, edits, cause):
    assert cause in save(client, **edits)


def test_no_row_lifts_a_type_that_is_always_blocked(client):
    assert save(client, **{"US_SSN-when": "never"}) is None
    assert policy().rules == PRESETS["General"]


def test_the_released_fields_alone_make_the_policy_that_they_always_did(client):
    fields = released_fields(fields_of(client)) | {
        "name": "Ours",
        "LOCATION-treatment": "block",
        "AGE-treatment": "keep",
    }
    del fields["allow_lifting"]

    client.post(f"{ROOT}add/", fields)

    expected = {"treatments": {"LOCATION": "block", "AGE": "keep"}, "allow_lifting": False, "allow_sharing": False}
    assert policy("Ours").rules == replace(SHIPPED_POLICIES["General"], **expected)


def test_the_released_fields_leave_the_newer_settings_as_they_are(client):
    support = PRESETS["Support"]
    fields = released_fields(fields_of(client, "Support"))
    fields |= {f"{name}-treatment": support.treatment(name).value for name in ENTITY_TYPES}

    assert post(client, "Support", fields | {"PERSON-treatment": "placeholder"}) is None
    assert policy("Support").rules == replace(support, treatments={**support.treatments, "PERSON": "placeholder"})


@pytest.mark.both_databases
def test_the_list_says_what_becomes_of_names(client):
    leads = {each.name: summary["lead"] for each, summary in client.get(ROOT).context["policies"]}

    assert leads["Support"] == leads["Strict"] == "Names: hidden from the first message"
    assert leads["General"] == "Names: hidden once triggered"


def test_a_file_carries_the_newer_settings_and_a_released_file_has_none(client):
    files = {
        "New": (client.get(f"{ROOT}{policy('Hiring').pk}/export/").content, PRESETS["Hiring"]),
        "Old": (json.dumps(as_released(SHIPPED_POLICIES["Strict"])).encode(), SHIPPED_POLICIES["Strict"]),
    }
    for name, (content, rules) in files.items():
        preview = client.post(f"{ROOT}import/", {"file": SimpleUploadedFile("p.json", content), "name": name})
        client.post(f"{ROOT}import/", preview.context["hidden"])
        assert policy(name).rules == rules


def test_try_it_follows_the_rows(client):
    fields = fields_of(client) | {"PERSON-when": "first", "PERSON-how": "placeholder"}

    tried = client.post(f"{ROOT}try/", fields | {"conversation": "Ask Michael Torres"}).json()

    [turn] = tried["turns"]
    assert "".join(part["text"] for part in turn["request"][0]) == "Ask [PERSON_1]"
    assert (turn["decision"], turn["starts_protection"]) == ("PSEUDONYMIZE", False)
    assert tried["summary"]["lead"] == "Names: hidden from the first message"


def test_what_if_counts_by_grain_and_by_when(client, agent, say):
    def chat(name):
        sessions = [start_session(agent, policy(name)) for _ in range(3)]
        texts = ["Ask Michael Torres", "She lives in Texas.", "She lives at 14 Elm Street."]
        for session, text in zip(sessions, texts, strict=True):
            say(text, to=session)
        return [sum(one.triggered for one in sessions), sum(len(one.sent_in_clear) for one in sessions)]

    assert chat("General") == replayed(client, fields_of(client)) == [0, 3]
    assert replayed(client, fields_of(client, "Support")) == chat("Support") == [0, 1]


@pytest.mark.both_databases
def test_what_if_takes_a_place_from_before_grains_for_an_address(client, say):
    say("She lives at 14 Elm Street.")
    Turn.objects.update(new_values={"LOCATION": 1})

    assert replayed(client, fields_of(client)) == [0, 1]
    assert replayed(client, fields_of(client, "Support")) == [0, 0]

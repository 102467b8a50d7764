"""A released installation's backup, restored under today's code on each database and used from outside."""

import gzip
import json
import re
import subprocess
from contextlib import ExitStack
from datetime import timedelta
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from bs4 import BeautifulSoup
from django.urls import URLResolver, get_resolver

from tests.chat_socket import ChatSocket
from tests.recording_provider import RecordingProvider
from tests.release.installation import CONNECTION_KEY, FIXTURES, MADE_AT, Installation, job_result, transcript
from tests.server import Visitor
from tests.services import Postgres, find_program

POLICIES = "/admin/sessions_app/policy/"
# The stored connection names a port that was the provider's when the fixture was made.
READ_MODELS = """
import json
from django.contrib.auth.models import User
from sessions_app.gateway.keys import create_key
from sessions_app.models import *

Connection.objects.update(base_url={base_url!r})
Recipient.objects.create(address="dpo@example.com")
policy = Policy.objects.get(name="Desk")
print(json.dumps({{
    "sessions": {{str(s.pk): [s.triggered, s.archived, s.on_hold, s.review] for s in ChatSession.objects.all()}},
    "left": {{str(s.pk): [round(s.exposure, 2), s.identifying_left] for s in ChatSession.objects.all()}},
    "policy": [policy.provider.name, policy.teams.get().name, policy.retention_days, list(policy.hidden_terms)],
    "thresholds": [version.parsed.threshold for version in policy.versions.order_by("number")],
    "articles": sorted(Article.objects.values_list("title", flat=True)),
    "alerts": [[alert.kind, str(alert.session_id)] for alert in Alert.objects.all()],
    "alerts_teams": [[alert.team_id, alert.session.team_id] for alert in Alert.objects.exclude(session=None)],
    "alert_on_critical": [each.rules.alert_on_critical for each in Policy.objects.all()],
    "corrections": [correction.text for correction in Correction.objects.all()],
    "api_key": create_key(None, User.objects.get(username="agent"), "Helpdesk")[1],
}}))
"""
# The routes that open for nobody here, and why. Any other must open on the released data.
CLOSED = {
    "login/sso/callback/": "no identity provider is set",
    "metrics": "needs a token",
    **dict.fromkeys(["v1/chat/completions/?", "v1/models/?", "v1/models/<path:name>", "v1(?:/|$)"], "needs an API key"),
    "admin/sessions_app/connection/tests/<uuid:session_id>/": "needs a session that tested a provider",
    "admin/sessions_app/connection/<path:object_id>/delete/": "a policy uses it",
    "admin/sessions_app/team/<path:object_id>/delete/": "teams are never deleted",
    "admin/auth/user/<path:object_id>/delete/": "users are never deleted",
    "admin/r/<path:content_type_id>/<path:object_id>/": "Django's own, and no page",
    "admin/autocomplete/": "Django's own, and no page",
    "admin/<url>": "Django's own, and no page",
}


def restore_sqlite(folder, stack):
    (backup := folder / "backup").write_bytes(gzip.decompress((FIXTURES / "sqlite.backup.gz").read_bytes()))
    return {}, ["restore", backup]


def restore_postgresql(folder, stack):
    url = stack.enter_context(Postgres()).url
    dump = gzip.decompress((FIXTURES / "postgresql.sql.gz").read_bytes())
    subprocess.run([find_program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True)
    return {"DATABASE_URL": url}, ["migrate"]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def site(request, tmp_path_factory):
    if request.param == "postgresql":
        request.getfixturevalue("servers_installed")
    folder = tmp_path_factory.mktemp("upgrade")
    with ExitStack() as stack:
        provider = stack.enter_context(RecordingProvider())
        restore = {"sqlite": restore_sqlite, "postgresql": restore_postgresql}[request.param]
        settings, upgrade = restore(folder, stack)
        settings |= {"CAMP_LLM_BASE_URL": provider.base_url, "CAMP_LLM_MODEL": "recorder", "CAMP_LLM_API_KEY": "test"}
        settings["CAMP_MASTER_KEY"] = (FIXTURES / "master.key").read_text().strip()
        manage_py = Path(__file__).parents[2] / "manage.py"
        camp = Installation(manage_py, folder / "data", MADE_AT + timedelta(minutes=15), **settings)
        camp.run(*upgrade)
        stored = json.loads(camp.run("shell", "--no-imports", "-c", READ_MODELS.format(base_url=provider.base_url)))
        url = stack.enter_context(camp.serve()).url
        users = {name: Visitor(url, name) for name in ("agent", "officer", "admin")}
        users["agent"].post("/prompts/new/", {"name": "Refund", "text": "Explain our refunds.", "audience": "mine"})
        yield SimpleNamespace(
            **json.loads((FIXTURES / f"{request.param}.expected.json").read_text()),
            **users,
            prompts=users["agent"].get("/chat/prompts/").json()["prompts"],
            camp=camp,
            provider=provider,
            stored=stored,
        )


def go_on(site, name, text):
    """The finished turn, and what the provider got for it."""
    with ChatSocket(site.agent, site.sessions[name]) as page:
        turn = page.say(text)
    assert turn["status"] == "done", turn["error"]
    return turn, received(site, transcript(site.agent, site.sessions[name])[-1])


def received(site, turn):
    """The provider's own copy of the turn's last request, which must equal the ledger's."""
    bodies = [[message["content"] for message in body["messages"]] for body in site.provider.requests]
    number = bodies.index(turn["sent"][-1])
    return SimpleNamespace(messages=bodies[number], headers=site.provider.calls[number].headers)


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"\(\?P(<\w+>)[^)]*\)", r"\1", str(pattern.pattern)).strip("^$")
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def paths_of(route, site):
    """One for each session. An id that is not named here is 1, the first row of its table."""
    known = {
        "session_id": site.sessions.values(),
        "job_id": [site.job],
        "approval_id": [uuid4()],
        "policy_id": [1, site.policy],
        "prompt_id": [site.prompts[0]["id"]],
        "index": [0],
        "number": [1, site.receipt],
        "app_label": ["sessions_app"],
    }
    names, template = re.findall(r"(\w+)>", route), "/" + re.sub(r"<.*?>", "{}", route)
    return [template.format(*values) for values in product(*(known.get(name, [1]) for name in names))]


def status_for_its_role(site, path):
    for user in (site.agent, site.officer, site.admin):
        response = user.get(path)
        if response.status_code != 403:
            break
    return response.status_code


def test_the_starters_have_become_prompts(site):
    names = [prompt["name"] for prompt in site.prompts if prompt["audience"] == "Everyone"]
    assert names == ["Draft a reply", "See protection at work", "Summarise a case"]


def test_every_page_opens(site):
    statuses = {
        route: {path: status_for_its_role(site, path) for path in paths_of(route, site)}
        for route in routes(get_resolver().url_patterns)
    }

    assert [path for paths in statuses.values() for path, status in paths.items() if status >= 500] == []
    # 405 is a route that takes only POST.
    assert {route for route, paths in statuses.items() if not {200, 405} & set(paths.values())} == set(CLOSED)
    for name, session_id in site.sessions.items():
        assert site.officer.get(f"/dashboard/sessions/{session_id}/").status_code == 200
        assert site.agent.get(f"/chat/{session_id}/").status_code == (404 if name == "erased" else 200)


def test_an_old_user_s_new_key_lists_the_old_policies_and_old_sessions_are_the_chat_s(site):
    headers = {"Authorization": f"Bearer {site.stored['api_key']}"}

    assert "Desk" in [model["id"] for model in site.agent.get("/v1/models", headers=headers).json()["data"]]
    assert site.agent.get("/v1/models/desk", headers=headers).json()["id"] == "Desk"
    for way_in, is_listed in (("chat", True), ("gateway", False)):
        listed = BeautifulSoup(site.officer.get(f"/dashboard/?way_in={way_in}").text, "html.parser").select("td a.id")
        assert bool(listed) == is_listed


def test_old_sessions_are_listed_by_what_left(site):
    page = BeautifulSoup(site.officer.get("/dashboard/?sent=PERSON&identifying=yes").text, "html.parser")

    row = page.select_one(f'#list tr:has(a[href*="{site.sessions["triggered"]}"])')
    assert "Name" in row.select_one(".what-left").text
    assert "never reached a provider" in page.select_one("#stayed").text


def test_the_models_hold_what_was_stored(site):
    states = {name: site.stored["sessions"][session_id] for name, session_id in site.sessions.items()}
    triggered, archived, held, reviews = ({name: row[column] for name, row in states.items()} for column in range(4))

    assert {name for name in states if triggered[name]} >= {"triggered", "own_policy", "unfinished"}
    assert not triggered["untriggered"]
    assert [name for name in states if archived[name]] == ["archived"]
    assert [name for name in states if held[name]] == ["held"]
    assert (reviews["triggered"], reviews["erased"]) == ("flagged", "erased")
    assert site.stored["policy"] == ["Desk model", "Billing", 90, ["bluefinch"]]
    assert site.stored["thresholds"] == [2, 0]
    assert site.stored["articles"] == ["Refunds", "Routers"]
    assert ["critical", site.sessions["triggered"]] in site.stored["alerts"]
    assert {own == of_session for own, of_session in site.stored["alerts_teams"] if of_session} == {True}
    assert all(site.stored["alert_on_critical"])
    assert site.stored["corrections"] == ["zorvane"]


def test_finished_turns_and_their_ledger_read_as_before(site):
    for name, turns in site.turns.items():
        finished = [turn for turn in turns if turn["status"] not in ("answering", "waiting")]
        assert transcript(site.agent, site.sessions[name])[: len(finished)] == finished


def test_an_old_session_goes_on_under_its_old_stand_ins(site):
    last = site.turns["triggered"][-1]

    turn, request = go_on(site, "triggered", last["text"])

    history = last["sent"][-1]
    assert request.messages == [*history, f"You said: {history[-1]}", history[-1]]
    assert not re.search("michael|torres|austin|555-0142", str(request.messages), re.IGNORECASE)
    assert turn["reply_text"] == f"You said: {last['text']}"


def test_an_old_policy_keeps_its_pattern_its_terms_and_its_providers_key(site):
    text = "Badge EMP-77301 of Globex is on bluefinch too."

    turn, request = go_on(site, "own_policy", text)

    assert not re.search("77301|20417|bluefinch", str(request.messages))
    assert "Globex" in request.messages[-1]
    assert request.headers["authorization"] == f"Bearer {CONNECTION_KEY}"
    assert turn["reply_text"] == f"You said: {text}"


def test_a_blocked_value_is_still_known_without_its_context(site):
    _, request = go_on(site, "blocked", "Look up order 512347891.")

    assert request.messages[-1] == "Look up order [BLOCKED]."


def test_an_old_article_is_still_found(site):
    turn, request = go_on(site, "untriggered", "Should routers stay unplugged overnight?")

    assert "Unplug routers overnight." in request.messages[-1]
    assert "Routers" in [source["title"] for source in turn["sources"]]


def test_the_turns_that_were_under_way_are_answered(site):
    _, *unfinished = site.turns["unfinished"]
    assert [turn["status"] for turn in unfinished] == ["answering", "waiting"]

    with ChatSocket(site.agent, site.sessions["unfinished"]) as page:
        replies = [page.finished(turn["id"])["reply_text"] for turn in unfinished]

    assert replies == [f"You said: {turn['text']}" for turn in unfinished]
    request = received(site, transcript(site.agent, site.sessions["unfinished"])[-1])
    assert request.messages[:-2] == unfinished[0]["sent"][-1]
    assert "Whitfield" not in str(request.messages)


def test_nobody_is_signed_out(site):
    before = SimpleNamespace(url=site.agent.url, cookies={"sessionid": site.agent_cookie})

    with ChatSocket(before, site.sessions["held"]) as page:
        assert list(page.turns) == [turn["id"] for turn in site.turns["held"]]


def test_a_jobs_file_is_still_there(site):
    assert site.officer.get(f"/jobs/{site.job}/file/").text == site.job_file


def test_a_person_is_still_found_and_held_and_an_erased_one_is_gone(site):
    def search(query):
        return site.officer.post("/dashboard/people/", {"query": query, "reason": "The customer asked"}).text

    assert site.sessions["held"] in search("priya.raman@corp.test")
    assert site.sessions["erased"] not in search("olga.berg@corp.test")
    asked = {"query": "priya.raman@corp.test", "reason": "The customer asked", "ticked": site.sessions["held"]}
    with pytest.raises(AssertionError, match="legal hold"):
        job_result(site.officer, site.officer.post("/dashboard/people/erase/", asked))


def test_stored_sessions_have_the_exposure_of_their_ledgers(site):
    expected = {"triggered": [0.6, 1], "held": [1.82, 2], "erased": [0.8, 1], "blocked": [0, 0], "own_policy": [0, 0]}

    assert {name: site.stored["left"][site.sessions[name]] for name in expected} == expected


def test_an_exported_policy_is_imported_whole(site):
    file = (FIXTURES / "policy.json").read_bytes()

    asked = site.admin.post(POLICIES + "import/", {"name": "Imported"}, files={"file": ("policy.json", file)})
    fields = BeautifulSoup(asked.text, "html.parser").select("input[type=hidden]")
    saved = site.admin.post(POLICIES + "import/", {field["name"]: field.get("value", "") for field in fields})

    for policy_id, name in {re.search(r"(\d+)/change/", saved.url)[1]: "Imported", site.policy: "Desk"}.items():
        exported = site.admin.get(f"{POLICIES}{policy_id}/export/").json()
        assert exported.items() >= (json.loads(file) | {"name": name, "version": exported["version"]}).items()


def test_the_audit_chain_goes_on_from_the_old_checkpoint(site, tmp_path):
    (checkpoint := tmp_path / "checkpoint").write_text(site.checkpoint)
    assert site.officer.post(f"/dashboard/sessions/{site.sessions['held']}/review/", {"verdict": "clear"}).ok

    assert "intact" in site.camp.run("verify_audit", "--checkpoint", checkpoint)

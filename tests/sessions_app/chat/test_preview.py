import json
import logging
from dataclasses import replace
from uuid import UUID, uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sessions_app.chat import preview_views as view
from sessions_app.core.parts import parts_of
from sessions_app.files.attachments import attachments_in
from sessions_app.knowledge.actions import save_article, screen_article
from sessions_app.models import Policy, Team
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import MAX_CHARACTERS, add_turn, whole_text
from sessions_app.pipeline.starting import first_state
from sessions_app.policies.actions import save_policy
from sessions_app.policies.selectors import draft_of

pytestmark = pytest.mark.one_database

NAME = "My name is Michael Torres."
BANK = "I bank with Chase, account ending in 4872."


@pytest.fixture
def preview(client, agent):
    client.force_login(agent)

    def preview(text, session=None, policy="General", **more):
        url = f"/chat/{session.id}/preview/" if session else "/chat/preview/"
        return client.post(url, {"text": text, "policy": Policy.objects.get(name=policy).pk, **more}).json()

    return preview


def text_of(parts):
    return "".join(part["text"] for part in parts)


def test_a_first_message_is_previewed_under_the_chosen_policy(preview):
    general, strict = preview(NAME), preview(NAME, policy="Strict")
    assert (general["score"], general["protection"], text_of(general["sent"])) == (0.6, "off", NAME)
    assert strict["protection"] == "starts"
    assert "Torres" not in text_of(strict["sent"])
    assert preview(NAME, policy="Strict") == strict


def test_a_preview_foretells_the_turn(preview, session, say):
    say(NAME)
    foretold, turn = preview(BANK, session), say(BANK)
    assert (foretold["score"], foretold["band"], foretold["protection"]) == (turn.score, turn.band, "starts")
    assert foretold["parts"] == parts_of(turn.message)
    assert "4872" not in str(foretold)
    assert preview(NAME, session)["protection"] == "on"


@pytest.mark.both_databases
@pytest.mark.parametrize("context_tokens", [8192, 1024])
def test_a_first_messages_files_leave_exactly_as_previewed(preview, client, provider, monkeypatch, context_tokens):
    monkeypatch.setenv("CAMP_LLM_CONTEXT_TOKENS", str(context_tokens))
    files = [{"name": "Michael_Torres.csv", "text": "name,ssn\nAna Ruiz,512347891\n" + "the parcel was late " * 150}]
    foretold = preview("Sum this up.", policy="Strict", files=json.dumps(files), seed="7")

    started = client.post("/chat/new/", {"policy": Policy.objects.get(name="Strict").pk, "seed": "7"}).json()
    turn = add_turn(UUID(started["id"]), uuid4(), whole_text("Sum this up.", attachments_in(files)), has_files=True)
    answer_waiting_turns(turn.session_id)
    turn.refresh_from_db()

    sent = provider.requests[-1]["messages"][-1]["content"]
    assert text_of(foretold["sent"]) == sent
    assert [value for value in ("Torres", "Ruiz", "512347891") if value in sent] == []
    assert (foretold["parts"], foretold["score"]) == (parts_of(turn.message), turn.score)
    assert foretold["characters_used"] == turn.characters_used
    assert (turn.characters_used is None) == (context_tokens == 8192)


def test_a_seed_gives_each_agent_other_secrets(agent, officer):
    assert len({first_state(user, seed).secret for user in (agent, officer) for seed in "12"}) == 4


def test_typed_text_that_the_model_has_no_room_for_would_not_be_sent(preview, monkeypatch):
    monkeypatch.setenv("CAMP_LLM_CONTEXT_TOKENS", "1024")
    assert "Nothing would be sent. This is too long" in preview("the parcel was late " * 150)["error"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("files", "cause"),
    [("{", "JSON"), ('[{"name": 1}]', "as a list"), (json.dumps([{"name": "a", "text": "b"}] * 6), "up to 5 files")],
)
def test_bad_files_are_refused(preview, files, cause):
    assert cause in preview(NAME, files=files)["error"]


def test_a_bare_answer_is_read_with_the_last_turns(preview, session, say):
    assert text_of(preview("4821", session)["sent"]) == "4821"
    say("What is your PIN?")
    assert text_of(preview("4821", session)["sent"]) == "[BLOCKED]"


@pytest.mark.both_databases
def test_an_edit_is_read_with_what_came_before_the_message_that_it_replaces(preview, session, say, provider):
    say("What is your PIN?")
    foretold = preview("4821", session, replaces=0)
    say("4821", replaces=0)
    assert text_of(foretold["sent"]) == provider.requests[-1]["messages"][-1]["content"] == "4821"


@pytest.mark.parametrize(("replaces", "cause"), [("x", "number of a message"), (-1, "no such"), (10**30, "no such")])
def test_an_edit_of_no_message_is_refused(preview, session, replaces, cause):
    assert cause in preview(NAME, session, replaces=replaces)["error"]


def test_the_articles_that_a_draft_would_draw_on_count(preview, agent, session, say, provider):
    article = screen_article("Refunds", "For a refund, write to Dana Whitfield at dana.w@gmail.com in Austin, Texas.")
    save_article(None, agent.teams.create(name="Billing"), article)
    say("Hello")
    draft = f"{NAME} How do refunds work?"

    first, foretold, turn = preview(draft), preview(draft, session), say(draft)

    assert (
        (first["score"], first["protection"]) == (foretold["score"], foretold["protection"]) == (turn.score, "starts")
    )
    sent = provider.requests[-1]["messages"][-1]["content"]
    assert sent == f"{text_of(foretold['sent'])}\n\n{text_of(foretold['passages'])}"


def test_a_preview_writes_logs_and_sends_nothing(preview, session, say, provider, caplog):
    say(NAME)
    requests, before = len(provider.requests), preview(NAME, session)
    caplog.clear()
    with caplog.at_level(logging.DEBUG), CaptureQueriesContext(connection) as queries:
        assert preview(BANK, session)["protection"] == "starts"
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert "Chase" not in caplog.text
    assert len(provider.requests) == requests
    assert preview(NAME, session) == before


def test_a_policy_that_refuses_blocked_values_would_send_nothing(preview, session):
    draft = draft_of(session.policy)
    refusing = replace(draft, rules=replace(draft.rules, refuse_blocked=True))
    save_policy(None, session.policy_id, refusing, session.policy.current.number)
    assert preview(BANK, session)["sent"] is None


def test_another_teams_policy_cannot_be_probed(preview, session):
    session.policy.teams.add(Team.objects.create(name="Others"))
    assert "not available" in preview(NAME)["error"]
    assert "no longer open" in preview(NAME, session)["error"]


def test_previews_are_bounded(preview, monkeypatch):
    assert "limit is 50,000" in preview("a" * (MAX_CHARACTERS + 1))["error"]
    monkeypatch.setattr(view, "PREVIEWS_A_MINUTE", 2)
    assert ["error" in preview(NAME) for _ in range(3)] == [False, False, True]

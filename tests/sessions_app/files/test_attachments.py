import uuid

import pytest

from sessions_app.chat.actions import start_session
from sessions_app.core.errors import Refused
from sessions_app.files.attachments import Attachment, with_attachments
from sessions_app.models import Policy
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import add_turn


def attach(session, name, text):
    turn = add_turn(
        session.id, uuid.uuid4(), with_attachments("Sum this up.", [Attachment(name, text)]), has_files=True
    )
    answer_waiting_turns(session.id)
    return session.turns.get(index=turn.index)


@pytest.mark.parametrize(
    "name",
    ["Michael_Torres_claim.pdf", "michael-torres.txt", "MichaelTorres.docx", "Michael.Torres SSN 512-34-7891.md"],
)
def test_a_files_name_is_screened(agent, provider, name):
    attach(start_session(agent, Policy.objects.get(name="Strict")), name, "The parcel is late.")

    (request,) = provider.requests
    assert [part for part in ("michael", "torres", "7891") if part in str(request).lower()] == []


def test_a_file_too_long_for_the_model_is_cut_and_stays_for_the_next_question(session, say, provider, monkeypatch):
    monkeypatch.setenv("CAMP_LLM_CONTEXT_TOKENS", "2048")
    provider.reply = lambda messages: "Noted."

    turn = attach(session, "log.txt", "the parcel was late again " * 1000)
    say("How late?")

    first, second = (request["messages"][1]["content"] for request in provider.requests)
    assert first == second
    assert turn.characters_used - 10 < len(first) <= turn.characters_used < len(turn.message.text)


def test_too_much_text_is_refused():
    with pytest.raises(Refused, match="200,000"):
        with_attachments("", [Attachment("a.txt", "a" * 100_001)] * 2)

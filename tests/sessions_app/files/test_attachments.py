import uuid

import pytest

from sessions_app.chat.actions import start_session
from sessions_app.core.errors import Refused
from sessions_app.files import read_file
from sessions_app.files.attachments import Attachment, with_attachments
from sessions_app.models import Policy
from sessions_app.pipeline.answering import answer_waiting_turns
from sessions_app.pipeline.screening import add_turn
from tests.attachments import docx, eml, msg, pdf, xlsx

pytestmark = pytest.mark.one_database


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


ROWS = [["Customer", "PIN", "Card", "Note"], ["Ilse Brandvold", 4821, 4012888888881881, "The kettle leaks"]]
TABLE = f"<table>{''.join('<tr>' + ''.join(f'<td>{cell}' for cell in row) for row in ROWS)}</table>"
NOTE = "The kettle leaks, says Ilse Brandvold. Her card is 4012 8888 8888 1881, PIN 4821."
FORM = [
    f"/Subtype /Widget /FT /Tx /T ({label}) /V ({answer}) /Rect [0 0 9 9]" for label, answer in zip(*ROWS, strict=True)
]
FILES = {
    "a.xlsx": lambda: xlsx(["Refunds"], [], *ROWS),
    "a.html": TABLE.encode,
    "a.docx": lambda: docx("", comments=f"<w:comment><w:p><w:r><w:t>{NOTE}</w:t></w:r></w:p></w:comment>"),
    "a.pdf": lambda: pdf("Claim", annotations=FORM),
    "a.msg": lambda: msg({0x0C1A: "Ilse Brandvold", 0x1013: TABLE.encode()}),
    "a.eml": lambda: eml("See", [("ilse_brandvold.xlsx", xlsx(*ROWS)), ("IlseBrandvold.zip", b"PK")]),
}


@pytest.mark.parametrize("name", FILES)
def test_the_provider_gets_each_kinds_case_and_not_its_customer(agent, provider, name):
    attach(start_session(agent, Policy.objects.get(name="Support")), name, read_file(name, FILES[name]()))

    sent = provider.requests[0]["messages"][-1]["content"].lower()
    assert [part for part in ("the kettle leaks", "ilse", "brandvold", "4821", "1881") if part in sent] == [
        "the kettle leaks"
    ]

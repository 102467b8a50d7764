from sessions_app.chat import packing
from sessions_app.chat.transcript import state_after


def unpacked(packed):
    columns = zip(packed["texts"], packed["own"], packed["kind"], strict=True)
    kinds = packed["kinds"]
    return [{"text": text, **kinds[kind]} | ({"value": own} if kinds[kind] else {}) for text, own, kind in columns]


def test_packed_frames_hold_the_same_turns_and_only_the_last_gives_the_revision(say, session, monkeypatch):
    for text in ("Hello", "Write to ana@corp.test or bo@corp.test about SSN 512-34-7891 🙂", "Thanks", "Bye"):
        say(text)
    session.refresh_from_db()
    state = state_after(session, 0)
    monkeypatch.setattr(packing, "PARTS_A_FRAME", 5)

    first, last = packing.state_frames(state)

    assert (first["type"], len(first["turns"]), "revision" in first) == ("turns", 2, False)
    assert last | {"turns": []} == state | {"turns": []}
    turns = first["turns"] + last["turns"]
    assert [unpacked(turn["parts"]) for turn in turns] == [turn["parts"] for turn in state["turns"]]
    assert [kind.get("type") for kind in turns[1]["parts"]["kinds"]] == [None, "EMAIL_ADDRESS", "US_SSN"]

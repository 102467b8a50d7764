import pytest

from sessions_app.chat.transcript import state_after
from sessions_app.pipeline import turns
from sessions_app.pipeline.answering import answer_waiting_turns


@pytest.fixture
def ask(session, say, provider, monkeypatch):
    def ask(model, fault=None):
        monkeypatch.setenv("CAMP_LLM_MODEL", model)
        provider.reply = lambda messages: f"This is what {model} has to say about it, at some length. [PERSON_9]"
        if fault:
            provider.fail_next(fault)
        if session.turn_count:
            turns.retry_reply(session, 0)
            answer_waiting_turns(session.id)
        else:
            say("Hello")
        assert provider.requests[-1]["model"] == model

    return ask


def attempts(session):
    session.refresh_from_db()
    turn = state_after(session, 0)["turns"][0]
    others, place = turn["other_replies"], turn["reply_place"]
    return [*others[:place], turn, *others[place:]], place


def test_each_attempt_names_its_own_model_in_the_order_of_writing(session, ask):
    ask("alpha")
    ask("bravo", 503)
    ask("delta", "cut")
    shown, place = attempts(session)
    assert ([each["model"] for each in shown], place) == (["alpha", "delta"], 0)

    ask("gamma")
    shown, place = attempts(session)
    assert ([each["model"] for each in shown], place) == (["alpha", "delta", "gamma"], 2)
    assert all(each["model"] in each["reply_text"] for each in shown)
    assert shown[0]["unrestored"] == ["[PERSON_9]"]
    assert [each["is_cut_short"] for each in shown] == [False, True, False]


def test_a_reply_that_broke_off_is_still_marked_once_it_is_replaced(session, ask):
    ask("alpha", "cut")
    ask("bravo")

    assert [each["is_cut_short"] for each in attempts(session)[0]] == [True, False]


@pytest.mark.parametrize(("second", "expected"), [("alpha", "alpha"), ("bravo", None)])
def test_attempts_stored_without_their_request_are_named_only_if_the_ledger_is_clear(session, ask, second, expected):
    for model in ("alpha", second, "gamma"):
        ask(model)
    turn = session.turns.get()
    as_before = [(other.message.to_dict(), other.findings) for other in turn.other_replies]
    session.turns.update(sealed_other_replies=session.cipher.seal(as_before, "other replies 0"))

    assert [each["model"] for each in attempts(session)[0]] == [expected, expected, "gamma"]

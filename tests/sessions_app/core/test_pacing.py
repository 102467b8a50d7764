import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine import PRESETS, Conversation, SessionState, watching
from engine.detection import recent
from engine.text import forget_cached_text
from engine.values.entities import Entity
from sessions_app.core import pacing

TEXT = "Michael Torres of Austin wrote from michael@corp.test."


def screened(text):
    return Conversation(PRESETS["Strict"], SessionState(secret="0" * 64)).screen(text, 0)


def test_progress_rises_and_changes_no_result():
    shares = []
    with watching(shares.append):
        watched = screened(TEXT)
    assert watched == screened(TEXT)
    assert shares == sorted(shares)
    assert shares[0] == 0
    assert 0.65 <= shares[-1] < 1


def test_abandoned_screening_leaves_the_session_as_it_was():
    def give_up_late(share):
        if share > 0.65:
            raise pacing.Abandoned

    conversation = Conversation(PRESETS["Strict"])
    before = conversation.state.to_dict()
    with pytest.raises(pacing.Abandoned), watching(give_up_late):
        conversation.screen(TEXT, 0)
    assert conversation.state.to_dict() == before


def test_a_long_preview_waits_for_a_long_message_and_a_short_message_for_neither():
    is_waiting, order = threading.Event(), []

    def work(name, length, **options):
        with pacing.paced(length, lambda _, waits: waits and is_waiting.set(), **options):
            order.append(name)

    with ThreadPoolExecutor(2) as threads, pacing.paced(200_000):
        threads.submit(work, "preview", pacing.LONG_TEXT, is_preview=True)
        assert is_waiting.wait(30)
        threads.submit(work, "short", 100).result(30)
        order.append("long")
    assert order == ["short", "long", "preview"]


@pytest.mark.parametrize(("kind", "analyses"), [("PERSON", 3), ("CARD_SECURITY_CODE", 4)])
def test_a_long_texts_findings_are_reused_until_an_erasure_unless_it_holds_a_security_code(kind, analyses):
    text, calls = "a" * recent.SHORTEST, []

    def analyze(*asked):
        calls.append(asked)
        return [Entity(kind, 0, 3, 1.0)]

    for previous in ([], [], ["What is your PIN?"]):
        assert recent.unless_recent(analyze, text, previous) == [Entity(kind, 0, 3, 1.0)]
    forget_cached_text()
    recent.unless_recent(analyze, text, [])
    forget_cached_text()
    assert len(calls) == analyses

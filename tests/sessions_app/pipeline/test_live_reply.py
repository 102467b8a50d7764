import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from engine import Conversation, Message, Policy, ReplyReader, Role
from sessions_app.chat import reply_frames
from sessions_app.chat.reply_frames import ReplyFrames
from sessions_app.core import events
from sessions_app.core.markdown import render_markdown
from sessions_app.models import Key
from sessions_app.pipeline import claims, ledger, live_reply, nudges, relay, turns
from sessions_app.pipeline.live_reply import LiveReply
from sessions_app.pipeline.restored import StandInsSent
from sessions_app.providers.selectors import provider_in

pytestmark = pytest.mark.one_database


class Tab:
    def __init__(self, session, takes_edits):
        self.frames, self.html = ReplyFrames(session.id, Key.cipher(Key.Purpose.TRANSIT)), ""
        self.frames.takes_edits = takes_edits

    def hear(self, event):
        match self.frames.frame_for(event):
            case {"type": "reply", "html": html}:
                self.html = html
            case {"type": "edit", "drop": drop, "add": add}:
                assert self.frames.takes_edits
                assert self.html.endswith(drop)
                self.html = self.html.removesuffix(drop) + add


@pytest.mark.parametrize("takes_edits", [True, False])
def test_tabs_that_lose_events_or_open_late_end_up_right(session, settings, monkeypatch, takes_edits):
    settings.REDIS_URL = ""
    monkeypatch.setattr(reply_frames, "_ASK_EVERY", 0)
    monkeypatch.setattr(live_reply, "_LULL", 0)
    published = []
    monkeypatch.setattr(events, "publish", lambda group, event: published.append(event))
    for seed in range(5):
        dice = random.Random(seed)
        pieces = dice.choices(["The parcel is **late** again, and we are sorry. ", "\n\n", "\n- ", "😀 & "], k=200)
        live = LiveReply(claims.Claim(session.id, 1, 0, 1), StandInsSent(Conversation(Policy()), []))
        tabs = [Tab(session, takes_edits)]
        with nudges.inbox(session.id) as inbox:
            for number, piece in enumerate([*pieces, "", "", ""]):
                is_lossy = bool(piece)
                tabs += [Tab(session, takes_edits)] if number in {100, 200} else []
                live.add(Message(Role.ASSISTANT, piece)) if piece else (live.rest(), live.remind())
                if inbox and not (is_lossy and dice.random() < 0.3):
                    live.resend()
                inbox.clear()
                for event in published:
                    for tab in tabs:
                        for _ in range(dice.choice([0, 1, 1, 1, 1, 1, 2]) if is_lossy else 1):
                            tab.hear(event)
                published.clear()
        assert [tab.html for tab in tabs] == [render_markdown("".join(pieces))] * 3, seed


@pytest.fixture
def held(session, say, provider):
    """A reply that has begun, and that the provider is holding back."""
    provider.pause_after(1)
    say("Hello", answer=False)
    claim, model = claims.claim_next(session.id), provider_in(session)
    return relay.Relay(claim, model, ledger.record_request(claim, model)[0])


def test_a_reply_makes_no_query_until_it_is_stopped(held, session, settings, django_capture_on_commit_callbacks):
    settings.REDIS_URL, settings.CAMP_LEASE_SECONDS = "", 3600
    pieces = iter(held)
    with CaptureQueriesContext(connection) as queries:
        next(filter(None, pieces))
        assert [next(pieces), next(pieces)] == ["", ""]
    assert len(queries) == 0

    with django_capture_on_commit_callbacks(execute=True):
        turns.stop_reply(session, 0)

    assert (list(pieces), held.status) == ([], "stopped")


def test_a_stop_whose_nudge_is_lost_takes_effect_at_the_renewal(held, session, monkeypatch):
    monkeypatch.setattr(nudges, "nudge", lambda *_: None)
    monkeypatch.setattr(relay, "LOOK_EVERY", 0.2)
    pieces = iter(held)
    next(filter(None, pieces))

    turns.stop_reply(session, 0)

    assert (any(pieces), held.status) == (False, "stopped")


def test_each_request_keeps_its_own_usage(session, say, provider):
    say("Hello")
    provider.usage = None
    say("Again")
    provider.fail_next(500)
    say("Once more")

    rows = session.requests.values_list("prompt_tokens", "completion_tokens", "first_word_ms")
    assert [(*tokens, ms is not None) for *tokens, ms in rows] == [
        (11, 7, True),
        (None, None, True),
        (None, None, False),
    ]


def test_a_long_key_is_held_back_without_being_read_at_each_piece(monkeypatch):
    reader, readings, release = Conversation(Policy()).reply_reader(), [], ReplyReader._release
    monkeypatch.setattr(ReplyReader, "_release", lambda self: readings.append(1) or release(self))
    pieces = [
        "Here: -----BEGIN PRIVATE KEY-----\n",
        *["aGVsbG8gd29ybGQ" * 4 + "\n"] * 100,
        "-----END PRIVATE KEY-----\nBye",
    ]

    shown = [(reader.feed(piece), reader.latest.text) for piece in pieces]

    assert all(text == latest for text, latest in shown)
    assert "".join(text for text, _ in shown) + reader.close() == "Here: [BLOCKED]\nBye"
    assert len(readings) < 30

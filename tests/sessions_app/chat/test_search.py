from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from sessions_app.accounts.actions import create_user
from sessions_app.chat import search, selectors
from sessions_app.chat.actions import start_session
from sessions_app.chat.corrections.actions import hide_value
from sessions_app.chat.selectors import list_own_sessions
from sessions_app.files.attachments import Attachment, with_attachments
from sessions_app.models import ChatSession, WordList
from sessions_app.ops.rotation import rewrap_all
from sessions_app.pipeline import turns, word_lists
from sessions_app.privacy.erasure import apply_retention, erase_person
from sessions_app.privacy.holds import set_hold
from sessions_app.tasks import sweep
from tests.services import MASTER_KEY
from tests.sessions_app.privacy.test_people import edit


def sweep_later():
    ChatSession.objects.update(updated_at=timezone.now() - timedelta(minutes=2))
    sweep()


def found(user, query):
    return list_own_sessions(user, query)[0]


def listed(session):
    row = WordList.objects.filter(session=session).first()
    return row and session.cipher.open_bytes(row.sealed_words, word_lists.PLACE).decode()


@pytest.fixture
def begun(session, say):
    say("Hello")
    return session


def test_messages_are_found_before_and_after_their_words_are_listed(agent, begun, say):
    say("The Café's kettle leaks. 水壶漏水了")
    queries = ["KETT", "cafe hello", "漏水", "kettle toaster", "said", "%"]
    expected = [[begun]] * 3 + [[]] * 3

    assert (listed(begun), [found(agent, query) for query in queries]) == (None, expected)
    sweep_later()
    assert [found(agent, query) for query in queries] == expected
    with CaptureQueriesContext(connection) as made:
        assert list(search.matching(ChatSession.objects.all(), ["kettle"])) == [begun.pk]
    assert not [query for query in made if "sealed_message" in query["sql"] or "kettle" in query["sql"]]
    say("So does the toaster")
    assert found(agent, "kettle toaster") == [begun]


def test_a_list_is_sealed_and_only_its_owner_searches_it(agent, session, say):
    other = create_user("other", "password", ["Support", "Compliance", "Admin"])
    theirs = start_session(other, session.policy)
    for each in (session, theirs):
        say("kettle", to=each)
    sweep_later()

    first, second = (bytes(row.sealed_words) for row in WordList.objects.all())
    assert first != second
    assert b"kettle" not in first + second
    assert (found(agent, "kettle"), found(other, "kettle")) == ([session], [theirs])


@pytest.mark.parametrize(
    "take_out",
    [
        lambda session, say: turns.remove_turn(session, 1),
        lambda session, say: say("Never mind", replaces=1),
        lambda session, say: say("Her account number is 55910274"),
        lambda session, say: hide_value(session.id, "55910274", "CREDENTIAL"),
        lambda session, say: erase_person(None, [session], {str(session.id): []}, "no@example.com", "Asked for it"),
    ],
    ids=["removed", "edited", "recognised_late", "hidden_by_hand", "erased"],
)
def test_words_leave_with_their_text(agent, begun, say, take_out):
    say("Please look up 55910274 for me")
    sweep_later()
    assert "55910274" in listed(begun)

    take_out(begun, say)

    assert (listed(begun), found(agent, "55910274")) == (None, [])
    sweep_later()
    assert found(agent, "55910274") == found(agent, "blocked") == []
    assert "55910274" not in (listed(begun) or "")


def test_a_held_sessions_list_outlasts_retention_and_the_master_key(agent, officer, session, say, settings):
    held = start_session(agent, session.policy)
    for each in (session, held):
        say(with_attachments("Sum this up.", [Attachment("note.txt", "The kettle leaks")]), to=each)
    set_hold(officer, held, "Court order", on_hold=True)
    edit(session.policy, retention_days=7)
    ChatSession.objects.update(updated_at=timezone.now() - timedelta(8))
    word_lists.list_words()
    assert WordList.objects.count() == 2

    apply_retention()
    settings.CAMP_MASTER_KEY, settings.CAMP_OTHER_MASTER_KEYS = MASTER_KEY[::-1], MASTER_KEY
    assert rewrap_all().rewrapped

    assert [row.session for row in WordList.objects.all()] == found(agent, "kettle") == [held]


def test_a_list_made_before_a_redaction_is_not_stored_after_it(begun, say, monkeypatch):
    say("Please look up 55910274 for me")
    gathered = word_lists._gathered

    def overtaken(*arguments):
        words = gathered(*arguments)
        hide_value(begun.id, "55910274", "CREDENTIAL")
        return words

    monkeypatch.setattr(word_lists, "_gathered", overtaken)
    sweep_later()

    assert listed(begun) is None


def test_a_result_quotes_its_message_as_text_and_links_to_it(client, agent, begun, say):
    say("After a long wait for the parcel, <i>the</i> Théière broke")
    client.force_login(agent)

    html = client.post("/chat/sessions/", {"q": "hello theiere"}).content.decode()

    assert f'href="/chat/{begun.id}/#turn-1"' in html
    assert "…the parcel, &lt;i&gt;the&lt;/i&gt; <b>Théière</b> broke" in html


def test_results_come_in_pages_newest_first(agent, session, say, monkeypatch):
    sessions = [start_session(agent, session.policy) for _ in range(4)]
    for each, text in zip(sessions, ["kettle", "kettle", "toaster", "kettle"], strict=True):
        say(text, to=each, answer=False)
    monkeypatch.setattr(selectors, "PAGE_SIZE", 2)
    monkeypatch.setattr(search, "BATCH", 3)

    pages = [list_own_sessions(agent, "kettle", page=page) for page in (1, 2)]

    assert pages == [([sessions[3], sessions[1]], 2), ([sessions[0]], None)]

"""The words of an agent's messages, gathered so that a search opens one value for each session.

A message pays nothing for this. The sweep writes the lists, and a session that is ahead of its list is read directly.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from cryptography.exceptions import InvalidTag
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from engine import Form, Message
from engine.text import normalise
from sessions_app.models import ChatSession, Turn, WordList
from sessions_app.models.sessions import WORDS_UNLISTED, message_place

PLACE = "words"
# A session that is in use would outdate its list at once.
IDLE = timedelta(minutes=1)
SESSIONS_PER_SWEEP = 200
# The sweep shares its workers with screening.
SECONDS_PER_SWEEP = 0.2


def folded(text: str) -> str:
    """Without case or accents."""
    return text.lower() if text.isascii() and text.isalnum() else normalise(text).text.casefold()


def searchable_text(message: Message) -> str:
    """Without the marks that blocked values left."""
    return "".join(text if span is None or span.form is Form.REAL else " " for text, span in message.pieces())


def messages_of(sessions: Sequence[ChatSession]) -> dict[UUID, list[tuple[int, bytes]]]:
    """By session, the index and sealed message of each turn that was not removed or edited away."""
    found = defaultdict(list)
    turns = Turn.objects.filter(session__in=[session.pk for session in sessions], removed=False)
    # One that was erased a moment ago has no text.
    rows = turns.exclude(sealed_message=b"").values_list("session", "index", "sealed_message")
    for session_id, index, sealed in rows:
        found[session_id].append((index, bytes(sealed)))
    return found


def text_of(session: ChatSession, index: int, sealed: bytes) -> str:
    return searchable_text(Message.from_dict(session.cipher.open(sealed, message_place(index))))


def with_word_lists(sessions: QuerySet[ChatSession]) -> QuerySet[ChatSession]:
    """Only the columns that `words_of` and a title need."""
    columns = "wrapped_key", "sealed_title", "turn_count", "listed_turns"
    return sessions.select_related(None).only(*columns).annotate(sealed_words=F("word_list__sealed_words"))


def words_of(sessions: Sequence[Any]) -> dict[UUID, str]:
    """For sessions from `with_word_lists`: their folded words, with spaces between."""
    words = {
        session.pk: session.cipher.open_bytes(session.sealed_words, PLACE).decode()
        for session in sessions
        if session.sealed_words is not None and session.listed_turns == session.turn_count
    }
    unlisted = [session for session in sessions if session.pk not in words]
    messages = messages_of(unlisted)
    return words | {session.pk: _gathered(session, messages[session.pk]) for session in unlisted}


def forget_words(session: ChatSession) -> None:
    """Call it while the session is `changing`, when text leaves its messages."""
    WordList.objects.filter(session=session).delete()
    ChatSession.objects.filter(pk=session.pk).update(listed_turns=0)


def list_words() -> None:
    ends = time.monotonic() + SECONDS_PER_SWEEP
    due = ChatSession.objects.filter(WORDS_UNLISTED, updated_at__lt=timezone.now() - IDLE).order_by("-updated_at")
    for session in due.only("wrapped_key", "revision", "turn_count")[:SESSIONS_PER_SWEEP]:
        _list(session)
        if time.monotonic() > ends:
            return


def _list(session: ChatSession) -> None:
    unchanged = ChatSession.objects.filter(pk=session.pk, revision=session.revision)
    try:
        sealed = session.cipher.seal_bytes(_gathered(session, messages_of([session])[session.pk]).encode(), PLACE)
    except InvalidTag:
        # It goes without a list, and must not hold up the rest.
        sealed = None
    with transaction.atomic():
        # This locks the session, and fails if a redaction or an erasure has come since it was read.
        if unchanged.update(listed_turns=session.turn_count):
            WordList.objects.filter(session=session).delete()
            if sealed:
                WordList.objects.create(session=session, sealed_words=sealed)


def _gathered(session: ChatSession, messages: Iterable[tuple[int, bytes]]) -> str:
    words = {word for index, sealed in messages for word in text_of(session, index, sealed).split()}
    return " ".join(sorted(set(map(folded, words))))

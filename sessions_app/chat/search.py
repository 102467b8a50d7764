"""Finding an agent's sessions by the words of their titles and messages. Both are encrypted, so it happens here."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from engine.text import normalise
from sessions_app.models import ChatSession
from sessions_app.pipeline.word_lists import folded, messages_of, text_of, with_word_lists, words_of

BATCH = 200
BEFORE, AFTER = 24, 60
LONGEST_MARKED_WORD = 30


class Excerpt(NamedTuple):
    turn: int
    before: str
    found: str
    after: str


def terms_in(query: str) -> list[str]:
    return folded(query).split()


def matching(sessions: QuerySet[ChatSession], terms: Sequence[str]) -> Iterator[UUID]:
    """In their order, those that have each term in the title or in a message, as a word or a part of one."""
    rows = with_word_lists(sessions).iterator(BATCH)
    while batch := list(islice(rows, BATCH)):
        words = words_of(batch)
        for session in batch:
            missing = [term for term in terms if term not in words[session.pk]]
            if not missing or not _beyond_title(session, missing):
                yield session.pk


def excerpts(sessions: Sequence[ChatSession], terms: Sequence[str]) -> dict[UUID, Excerpt | None]:
    """For each session whose title does not show why it was found, the first place in a message that does."""
    wanted = {session: missing for session in sessions if (missing := _beyond_title(session, terms))}
    messages = messages_of(list(wanted))

    def first(session: ChatSession, term: str) -> Excerpt | None:
        each = (_excerpt(index, text_of(session, index, sealed), term) for index, sealed in messages[session.pk])
        return next(filter(None, each), None)

    return {session.pk: first(session, max(missing, key=len)) for session, missing in wanted.items()}


def _beyond_title(session: ChatSession, terms: Sequence[str]) -> list[str]:
    title = folded(session.title) if terms else ""
    return [term for term in terms if term not in title]


def _excerpt(turn: int, text: str, term: str) -> Excerpt | None:
    word = next((word for word in dict.fromkeys(text.split()) if term in folded(word)), None)
    if word is None:
        return None
    start, end = (at := text.index(word)), at + len(word)
    # Some scripts, and addresses, go on for long without a space.
    if len(word) > LONGEST_MARKED_WORD and (inner := re.search(re.escape(term), (plain := normalise(word)).text, re.I)):
        start, end = (at + offset for offset in plain.as_typed(*inner.span()))
    end = min(end, start + AFTER)
    before, after = text[max(start - BEFORE, 0) : start], text[end : end + AFTER]
    if start > BEFORE:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    return Excerpt(turn, before, text[start:end], after + "…" * (end + AFTER < len(text)))

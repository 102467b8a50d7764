"""Saving and deleting a team's articles."""

import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import connection, transaction

from engine import Form, Message
from sessions_app import audit, search_schema
from sessions_app.core.blocked_values import blocked_in, screen_together
from sessions_app.core.database import empty_the_write_ahead_log
from sessions_app.core.errors import Refused
from sessions_app.core.text import storable
from sessions_app.models import Article, Passage, Team

MAX_CHARACTERS = 200_000
# Where a passage may end, the best first.
BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?]\s+", r"\n", r"\s")]


@dataclass(frozen=True, repr=False)
class ScreenedArticle:
    """A title and a text without blocked values."""

    title: Message
    text: Message

    @property
    def personal(self) -> dict[str, str]:
        """Each detected value that remains, as written, with its type."""
        return _values(self.title) | _values(self.text)

    @property
    def removed(self) -> Counter[str]:
        return blocked_in([self.title, self.text])


def screen_article(title: str, text: str) -> ScreenedArticle:
    """Under the default policy. It can take seconds, so call it outside a transaction."""
    title, text = " ".join(storable(title).split()), "\n".join(storable(text).strip().splitlines())
    if not title or not text:
        raise Refused("Give a title and a text, or choose a file.")
    if len(text) > MAX_CHARACTERS:
        raise Refused(f"This text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    return ScreenedArticle(*screen_together([title, text]))


@transaction.atomic
def save_article(
    actor: User | None, team: Team, screened: ScreenedArticle, public: Collection[str] = (), into: Article | None = None
) -> Article:
    article, personal = into or Article(), screened.personal
    article.team, article.title, article.text = team, screened.title.text, screened.text.text
    article.public_values = [value for value in personal if value in public]
    article.save()
    if article.passages.all().delete()[0]:
        _forget_old_text()
    in_title = _values(screened.title)
    Passage.objects.bulk_create(
        Passage(article=article, title=article.title, text=text, detected=in_title | detected)
        for text, detected in _passages(screened.text)
    )
    counts = {
        "removed": screened.removed,
        "public": Counter(kind for value, kind in personal.items() if value in public),
        "personal": Counter(kind for value, kind in personal.items() if value not in public),
    }
    audit.record(audit.Action.ARTICLE_SAVED, actor, None, article=article.pk, team=team.name, **counts)
    return article


@transaction.atomic
def delete_article(actor: User, article: Article) -> None:
    details = {"article": article.pk, "team": article.team.name}
    article.delete()
    _forget_old_text()
    audit.record(audit.Action.ARTICLE_DELETED, actor, None, **details)


def _forget_old_text() -> None:
    search_schema.forget_deleted(connection)
    transaction.on_commit(empty_the_write_ahead_log)


def _values(message: Message, start: int = 0, end: int = sys.maxsize) -> dict[str, str]:
    spans = (span for span in message.spans if start <= span.start < end and span.form is Form.REAL)
    return {message.text[span.start : span.end]: span.entity_type for span in spans}


def _passages(message: Message) -> Iterator[tuple[str, dict[str, str]]]:
    start = 0
    while start < len(message.text):
        end = _end_of_passage(message, start)
        if passage := message.text[start:end].strip():
            yield passage, _values(message, start, end)
        start = end


def _end_of_passage(message: Message, start: int) -> int:
    """Never inside a value, because half a value would not be recognised when the passage is screened."""
    limit = start + Passage.LONGEST
    if limit >= len(message.text):
        return len(message.text)
    spans = [span for span in message.spans if span.start < limit and span.end > start]
    for pattern in BREAKS:
        ends = [found.end() for found in pattern.finditer(message.text, start + Passage.LONGEST // 3, limit)]
        if free := [end for end in ends if not any(span.start < end < span.end for span in spans)]:
            return free[-1]
    return next((span.start if span.start > start else span.end for span in spans if span.end > limit), limit)

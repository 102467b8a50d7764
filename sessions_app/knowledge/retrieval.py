"""Team knowledge for one turn. Passages are screened and scored like the agent's own text."""

import re
from dataclasses import replace
from typing import NamedTuple

from django.contrib.auth.models import User

from engine import Conversation, Message, Screening
from engine.detection import Pattern
from engine.text import without_picture_marks
from sessions_app.files.attachments import FILE_LABEL
from sessions_app.knowledge.selectors import best_passages, readable_articles

LONGEST_QUESTION = 2000
LONGEST_VALUE = 490  # escaped, it must fit a pattern
HEADING = "These passages from our help articles may be useful."


class Retrieved(NamedTuple):
    screening: Screening
    article_ids: list[int]


class _ArticleValue(Pattern):
    recognizer = "screening of an article"


def retrieve(user: User, conversation: Conversation, question: Message, turn_index: int) -> Retrieved | None:
    words = " ".join(text for text, span in question.pieces() if span is None or span.value_id is not None)
    passages = best_passages(user, without_picture_marks(words).replace(FILE_LABEL, "")[:LONGEST_QUESTION])
    if not passages:
        return None
    public = (value for passage in passages for value in passage.article.public_values if any(map(str.isalnum, value)))
    detected = (_exactly(value, kind) for passage in passages for value, kind in passage.detected.items())
    own = conversation.policy
    policy = replace(own, never_hidden=(*own.never_hidden, *public), patterns=(*own.patterns, *detected))
    text = "\n\n".join([HEADING, *(f"{passage.article.title}\n{passage.text}" for passage in passages)])
    screening = Conversation(policy, conversation.state).screen(text, turn_index)
    return Retrieved(screening, list(dict.fromkeys(passage.article_id for passage in passages)))


def _exactly(value: str, kind: str) -> Pattern:
    start, end = (r"\b" * (edge.isascii() and edge.isalnum()) for edge in (value[0], value[-1]))
    return _ArticleValue(kind, start + re.escape(value[:LONGEST_VALUE]) + end * (len(value) <= LONGEST_VALUE), 1.0)


def may_still_read(user: User, article_ids: list[int]) -> bool:
    """A user may change team between a turn's screening and its request."""
    return readable_articles(user).filter(pk__in=article_ids).count() == len(article_ids)


def followed_by(message: Message, passages: Message) -> Message:
    lead = f"{message.text}\n\n"
    moved = (replace(span, start=span.start + len(lead), end=span.end + len(lead)) for span in passages.spans)
    return replace(message, text=lead + passages.text, spans=(*message.spans, *moved))

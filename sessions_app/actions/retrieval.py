"""Team knowledge for one turn. Passages are screened and scored like the agent's own text."""

from dataclasses import replace
from typing import NamedTuple

from django.contrib.auth.models import User

from engine.conversation import Conversation, Screening
from engine.messages import Message
from sessions_app.selectors.knowledge import best_passages, readable_articles

LONGEST_QUESTION = 2000
HEADING = "These passages from our help articles may be useful."


class Retrieved(NamedTuple):
    screening: Screening
    article_ids: list[int]


def retrieve(user: User, conversation: Conversation, question: Message, turn_index: int) -> Retrieved | None:
    words = " ".join(text for text, span in question.pieces() if span is None or span.value_id is not None)
    passages = best_passages(user, words[:LONGEST_QUESTION])
    if not passages:
        return None
    public = (value for passage in passages for value in passage.article.public_values if any(map(str.isalnum, value)))
    lenient = replace(conversation.policy, never_hidden=(*conversation.policy.never_hidden, *public))
    text = "\n\n".join([HEADING, *(f"{passage.article.title}\n{passage.text}" for passage in passages)])
    screening = Conversation(lenient, conversation.state).screen(text, turn_index)
    return Retrieved(screening, list(dict.fromkeys(passage.article_id for passage in passages)))


def may_still_read(user: User, article_ids: list[int]) -> bool:
    """A user may change team between a turn's screening and its request."""
    return readable_articles(user).filter(pk__in=article_ids).count() == len(article_ids)


def followed_by(message: Message, passages: Message) -> Message:
    lead = f"{message.text}\n\n"
    moved = (replace(span, start=span.start + len(lead), end=span.end + len(lead)) for span in passages.spans)
    return replace(message, text=lead + passages.text, spans=(*message.spans, *moved))

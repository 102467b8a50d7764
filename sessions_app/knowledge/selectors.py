"""Articles and passages. Every query that gives their text derives the teams from the user."""

import re
from collections.abc import Collection
from functools import cache
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet

from sessions_app.models import Article, Passage

MOST_PASSAGES = 3
MOST_WORDS = 100
# Letters and digits only, so that nothing typed can be search syntax.
WORD = re.compile(r"[^\W_]+")
COURTESIES = frozenset({"hi", "hello", "hey", "dear", "thanks", "thank", "ok", "okay", "yes", "help", "need", "want"})
# They are in most messages and most articles, whatever the subject.
DESK_WORDS = frozenset(
    {"customer", "customers", "ask", "asks", "asked", "asking", "tell", "told", "says", "said", "wants", "needs"}
    | {"write", "writes", "wrote", "draft", "reply", "answer", "summarise", "summarize", "know"}
)

RANKED = {
    "sqlite": """
        SELECT passage.id, passage.article_id, passage.title, passage.text, passage.detected
        FROM passage_search JOIN sessions_app_passage passage ON passage.id = passage_search.rowid
        WHERE passage_search MATCH %s AND passage.article_id IN ({readable})
        ORDER BY bm25(passage_search, 2, 1), passage.id LIMIT %s""",
    "postgresql": """
        SELECT passage.id, passage.article_id, passage.title, passage.text, passage.detected
        FROM sessions_app_passage passage, websearch_to_tsquery('english', %s) question
        WHERE passage.words @@ question AND passage.article_id IN ({readable})
        ORDER BY ts_rank(passage.words, question, 1) DESC, passage.id LIMIT %s""",
}


def readable_articles(user: User) -> QuerySet[Article]:
    return Article.objects.filter(team__members=user)


def closed_articles(user: User, ids: Collection[int]) -> set[int]:
    """Those of the ids whose article now belongs to a team that the user is not in."""
    return set(Article.objects.filter(pk__in=ids).exclude(team__members=user).values_list("pk", flat=True))


def teams_of_articles(ids: Collection[int]) -> set[int]:
    return set(Article.objects.filter(pk__in=ids).values_list("team_id", flat=True))


def public_values(session_id: UUID) -> list[str]:
    """What admins approved as public, in the articles that the session's owner may read."""
    articles = Article.objects.filter(team__members__chat_sessions=session_id)
    return [value for values in articles.values_list("public_values", flat=True) for value in values]


def best_passages(user: User, question: str) -> list[Passage]:
    """The passages of the user's teams that best match the question, best first, each with its article."""
    readable = readable_articles(user)
    if not readable.exists() or not (words := _telling_words(question)):
        return []
    readable_sql, parameters = readable.values("id").query.sql_with_params()
    ranked = RANKED[connection.vendor].format(readable=readable_sql)
    any_word = " OR ".join(f'"{word}"' for word in words)
    passages = list(Passage.objects.raw(ranked, [any_word, *parameters, MOST_PASSAGES]))
    # An article may have been deleted, or moved to another team, since the search.
    articles = readable.in_bulk({passage.article_id for passage in passages})
    passages = [passage for passage in passages if passage.article_id in articles]
    for passage in passages:
        passage.article = articles[passage.article_id]
    return passages


def _telling_words(question: str) -> list[str]:
    """Of a long text, those at its two ends, which is where people put what they ask."""
    distinct, common = dict.fromkeys(WORD.findall(question.lower())), _common_words()
    words = [word for word in distinct if 1 < len(word) <= 40 and word not in common]
    return words if len(words) <= MOST_WORDS else words[: MOST_WORDS // 2] + words[-MOST_WORDS // 2 :]


@cache
def _common_words() -> frozenset[str]:
    # Imported late, so that a process which only serves pages does not load spaCy.
    from spacy.lang.en.stop_words import STOP_WORDS

    stems_of_negations = {f"{word}n" for word in ("do", "does", "did", "is", "was", "are", "has", "have", "could")}
    stop_words = {part for word in STOP_WORDS for part in WORD.findall(word)}
    return COURTESIES | DESK_WORDS | stems_of_negations | stop_words

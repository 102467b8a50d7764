"""Articles and passages. Every query that gives their text derives the teams from the user."""

from collections.abc import Collection
from itertools import zip_longest
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet, Window
from django.db.models.functions import RowNumber

from sessions_app.knowledge.words import named_in_common_words, telling_words
from sessions_app.models import Article, Passage, Team

MOST_PASSAGES = 3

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
    return Article.objects.filter(team__in=Team.of(user.pk))


def closed_articles(user: User, ids: Collection[int]) -> set[int]:
    """Those of the ids whose article now belongs to a team that the user is not in."""
    return set(Article.objects.filter(pk__in=ids).exclude(team__in=Team.of(user.pk)).values_list("pk", flat=True))


def teams_of_articles(ids: Collection[int]) -> set[int]:
    return set(Article.objects.filter(pk__in=ids).values_list("team_id", flat=True))


def public_values(session_id: UUID) -> list[str]:
    """What admins approved as public, in the articles that the session's owner may read."""
    articles = Article.objects.filter(team__members__chat_sessions=session_id, team__is_retired=False)
    return [value for values in articles.values_list("public_values", flat=True) for value in values]


def best_passages(user: User, question: str) -> list[Passage]:
    """The passages of the user's teams that best match the question, best first, each with its article."""
    readable = readable_articles(user)
    if not (titles := list(readable.values_list("pk", "title"))):
        return []
    found = _search(readable, telling_words(question))
    missed = set(named_in_common_words(question, titles)) - {passage.article_id for passage in found}
    place = Window(RowNumber(), partition_by="article", order_by="pk")
    openings = Passage.objects.filter(article__in=missed).annotate(place=place).order_by("place", "pk")[:MOST_PASSAGES]
    # The two kinds take turns, so that neither crowds the other out.
    passages = [passage for pair in zip_longest(openings, found) for passage in pair if passage][:MOST_PASSAGES]
    # An article may have been deleted, or moved to another team, since the search.
    articles = readable.in_bulk({passage.article_id for passage in passages})
    passages = [passage for passage in passages if passage.article_id in articles]
    for passage in passages:
        passage.article = articles[passage.article_id]
    return passages


def _search(articles: QuerySet[Article], words: list[str]) -> list[Passage]:
    if not words:
        return []
    readable_sql, parameters = articles.values("id").query.sql_with_params()
    ranked = RANKED[connection.vendor].format(readable=readable_sql)
    any_word = " OR ".join(f'"{word}"' for word in words)
    return list(Passage.objects.raw(ranked, [any_word, *parameters, MOST_PASSAGES]))

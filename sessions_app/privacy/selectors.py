"""Finding a person through the keyed index. Only the sessions that it points to are decrypted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import Count, Q, QuerySet

from engine import ENTITY_TYPES, Value
from sessions_app.core.access import Teams
from sessions_app.models import Article, ChatSession, IndexEntry, Policy, SavedPrompt, Team
from sessions_app.pipeline.identities import Identity, digests, identities_of, surnames_in

IDENTIFYING = ("PERSON", "USERNAME", "CUSTOMER_ID", "HEALTH_ID", "TRANSACTION_ID", "PASSPORT", "US_DRIVER_LICENSE")


@dataclass(frozen=True, repr=False)
class Match:
    session: ChatSession
    values: list[Value]
    matching: set[int]
    # Those of them that are what was searched for, and not merely like it.
    exact: set[int]


def find_person(sessions: QuerySet[ChatSession], typed: str) -> Iterator[Match]:
    """Newest first, and then those with only the surname. Two words of a name are enough, without a middle name."""
    person = Identity.parse(typed)
    whole = _indexed_under(person.terms(), min(len(person.parts), 2))
    yield from _matches(sessions.filter(pk__in=whole), person, with_parts=True)
    if person.kind == "name" and len(person.parts) > 1:
        surname = _indexed_under(Identity("name", person.parts & surnames_in(typed)).terms(), 1)
        yield from _matches(sessions.filter(pk__in=surname).exclude(pk__in=whole), person, with_parts=False)


def _indexed_under(terms: set[str], enough: int) -> QuerySet[Any]:
    entries = IndexEntry.objects.filter(digest__in=digests(terms).values()).values("session")
    return entries.annotate(words=Count("digest", distinct=True)).filter(words__gte=enough).values("session")


def _matches(candidates: QuerySet[ChatSession], person: Identity, *, with_parts: bool) -> Iterator[Match]:
    """A part is a short name whose full name the session holds as well."""
    for session in candidates.filter(erased_at=None).order_by("-updated_at").iterator(100):
        values = list(session.load_conversation().state.registry.values.values())
        named = (value for value in values if any(identities_of(value)) and (with_parts or not value.superseded))
        if matching := [value for value in named if person.matches(value.value)]:
            exact = {value.value_id for value in matching if person.is_written_as(value.value)}
            yield Match(session, values, {value.value_id for value in matching}, exact)


def names_in(sessions: Iterable[ChatSession]) -> list[str]:
    """And other identifiers, to mask in a reason: detection may miss there what it found in the conversation."""
    values = (value for session in sessions for value in session.load_conversation().state.registry.values.values())
    return [
        value.value for value in values if value.entity_type in IDENTIFYING or value.entity_type not in ENTITY_TYPES
    ]


def articles_holding(query: str, values: Iterable[str] = (), teams: Teams = None) -> list[Article]:
    details = details_of(query, values)
    searched = Article.objects.all() if teams is None else Article.objects.filter(team__in=teams)
    articles = searched.select_related("team").order_by("pk").iterator(100)
    return [one for one in articles if holds_any((one.title, one.text), details)]


def prompts_holding(query: str, values: Iterable[str] = (), teams: Teams = None) -> list[SavedPrompt]:
    """For a limited officer, those of their teams, and of those teams' members."""
    details = details_of(query, values)
    within = Q() if teams is None else Q(team__in=teams) | Q(owner__teams__in=teams)
    searched = SavedPrompt.objects.filter(pk__in=SavedPrompt.objects.filter(within).values("pk"))
    prompts = searched.select_related("owner", "team").order_by("pk").iterator(100)
    return [one for one in prompts if holds_any(one.wording, details)]


def holds_any(texts: Iterable[str], details: Iterable[Identity]) -> bool:
    text = "\n".join(texts)
    return any(detail.occurs_in(text) for detail in details)


def details_of(query: str, values: Iterable[str]) -> set[Identity]:
    """The person searched for, and any e-mail address or phone number among their values."""
    read = map(Identity.of, values)
    return {*islice(Identity.within(query), 1), *(one for one in read if one and one.kind != "name")}


def policies_to_clear(teams: Teams) -> QuerySet[Policy]:
    """A limited officer neither changes a policy that other teams use, nor learns whom it holds."""
    if teams is None:
        return Policy.objects.all()
    own = Policy.objects.filter(teams__in=teams).exclude(teams__in=Team.objects.exclude(pk__in=teams))
    return Policy.objects.filter(pk__in=own)

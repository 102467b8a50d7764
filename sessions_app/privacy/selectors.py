"""Finding a person through the keyed index. Only the sessions that it points to are decrypted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from django.db.models import Count, QuerySet

from engine import Value
from sessions_app.models import Article, ChatSession, IndexEntry
from sessions_app.pipeline.identities import Identity, digests, identities_of


@dataclass(frozen=True, repr=False)
class Match:
    session: ChatSession
    values: list[Value]
    matching: set[int]


def find_person(sessions: QuerySet[ChatSession], person: Identity) -> Iterator[Match]:
    """Newest first. Two words of a name are enough, since a middle name is often left out."""
    entries = IndexEntry.objects.filter(digest__in=digests(person.terms()).values()).values("session")
    pointed_to = entries.annotate(words=Count("digest", distinct=True)).filter(words__gte=min(len(person.parts), 2))
    candidates = sessions.filter(pk__in=pointed_to.values("session"), erased_at=None).order_by("-updated_at")
    for session in candidates.iterator(100):
        values = list(session.load_conversation().state.registry.values.values())
        matching = {value.value_id for value in values if any(identities_of(value)) and person.matches(value.value)}
        if matching:
            yield Match(session, values, matching)


def names_in(sessions: Iterable[ChatSession]) -> list[str]:
    """To mask in a reason: detection may miss there what it found in the conversation."""
    values = (value for session in sessions for value in session.load_conversation().state.registry.values.values())
    return [value.value for value in values if value.entity_type in ("PERSON", "HIDDEN_TERM")]


def articles_holding(query: str, values: Iterable[str] = ()) -> list[Article]:
    """Of every team: those with the person searched for, or an e-mail address or phone number among their values."""
    read = (next(Identity.within(value), None) for value in values)
    details = {*islice(Identity.within(query), 1), *(one for one in read if one and one.kind != "name")}
    articles = Article.objects.select_related("team").order_by("pk").iterator(100)
    return [one for one in articles if any(detail.occurs_in(f"{one.title}\n{one.text}") for detail in details)]

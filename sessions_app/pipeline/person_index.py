from engine import SessionState
from sessions_app.models import ChatSession, IndexEntry
from sessions_app.pipeline.identities import digests, identities_of


def index_values(
    session: ChatSession, state: SessionState, known_before: set[int], entries: list[IndexEntry] | None = None
) -> None:
    """Call it while the session is `changing`. A value that turned out to be a blocked one leaves the index."""
    if gone := known_before - state.registry.values.keys():
        session.index_entries.filter(value_id__in=gone).delete()
        session.corrections.filter(value_id__in=gone).delete()
    IndexEntry.objects.bulk_create(new_entries(session, state, known_before) if entries is None else entries)


def new_entries(session: ChatSession, state: SessionState, known_before: set[int]) -> list[IndexEntry]:
    """For a long list this takes a while, which is better spent before the transaction."""
    values = state.registry.values
    new = {
        (number, term)
        for number in values.keys() - known_before
        for identity in identities_of(values[number])
        for term in identity.terms()
    }
    digest_of = digests(term for _, term in new) if new else {}
    return [IndexEntry(session=session, value_id=number, digest=digest_of[term]) for number, term in new]

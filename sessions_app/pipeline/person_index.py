from engine import SessionState
from sessions_app.models import ChatSession, IndexEntry
from sessions_app.pipeline.identities import digests, identities_of


def index_values(session: ChatSession, state: SessionState, known_before: set[int]) -> None:
    """Call it while the session is `changing`. A value that turned out to be a blocked one leaves the index."""
    values = state.registry.values
    if gone := known_before - values.keys():
        session.index_entries.filter(value_id__in=gone).delete()
        session.corrections.filter(value_id__in=gone).delete()
    new = {
        (number, term)
        for number in values.keys() - known_before
        for identity in identities_of(values[number])
        for term in identity.terms()
    }
    if new:
        digest_of = digests(term for _, term in new)
        entries = [IndexEntry(session=session, value_id=number, digest=digest_of[term]) for number, term in new]
        IndexEntry.objects.bulk_create(entries)

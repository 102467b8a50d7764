"""The one answer to "what left?": the values in clear in the ledger's renderings, and the requests that carried them.

Pages call `exposures`. Lists and charts read `ChatSession.sent_in_clear`, the columns that follow from it and the
daily tallies, which are copies that this module keeps. Call its writers while the session is `changing`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import zip_longest
from typing import Any

from cryptography.exceptions import InvalidTag
from django.db.models import QuerySet, UUIDField

from engine import ENTITY_TYPES, Conversation, EntityType, Message, band_of, entity_type, exposure_score
from sessions_app.core.prepared import Prepared, Slot
from sessions_app.models import ChatSession, ProviderRequest, Rendering
from sessions_app.models.ledger import SYSTEM_POSITION, rendering_place, values_in_clear
from sessions_app.models.sessions import OWN_TYPE
from sessions_app.pipeline import alerts, changes, memory, tallies
from sessions_app.pipeline.memory import Row
from sessions_app.pipeline.news import News

SESSIONS_PER_SWEEP = 100


@dataclass
class Exposure:
    kind: EntityType
    # None for a blocked value that was recognised only after it had left.
    value_id: int | None
    requests: dict[int, ProviderRequest] = field(default_factory=dict)
    # Where it stood, and the numbers of the requests that carried each of those.
    renderings: list[tuple[Rendering, Iterable[int]]] = field(default_factory=list)

    @property
    def first(self) -> ProviderRequest:
        return self.requests[min(self.requests)]

    @property
    def last(self) -> ProviderRequest:
        return self.requests[max(self.requests)]


def exposures(session: ChatSession) -> dict[str, Exposure]:
    """By `clear_key`, in the order in which they left."""
    rows = list(session.renderings.filter(since_request__lte=session.request_count))
    if unread := [row for row in rows if row.in_clear is None]:
        _read_for_the_first_time(session, unread)
    sent = session.requests.filter(number__lte=session.request_count, was_sent=True)
    requests = list(sent.prefetch_related("policy_version")) if any(row.in_clear for row in rows) else []
    found: dict[str, Exposure] = {}
    for row, following in zip_longest(rows, rows[1:]):
        until = following.since_request if following and following.position == row.position else float("inf")
        carriers = {
            request.number: request
            for request in (requests if row.in_clear else ())
            if row.since_request <= request.number < until
            and (row.position == SYSTEM_POSITION or request.first_position <= row.position <= request.last_position)
        }
        for key, kind in row.in_clear.items() if carriers else ():
            found.setdefault(key, Exposure(entity_type(kind), int(key) if key.isdigit() else None)).requests |= carriers
            found[key].renderings.append((row, carriers))
    return dict(sorted(found.items(), key=lambda item: item[1].first.number))


def note_request(
    session: ChatSession, request: ProviderRequest, in_clear: dict[str, str], conversation: Conversation
) -> News | None:
    """Take what a new request holds in clear into a draft. Give the news to `has_left` in the request's transaction."""
    if in_clear.keys() <= session.sent_in_clear.keys():
        return None
    news = _take_in(session, in_clear | session.sent_in_clear, conversation, request)
    tallies.note_sent_in_clear(session, Counter((kind, request.sent_at.date()) for kind in news.values.values()))
    return news


def has_left(session: ChatSession, news: News) -> None:
    """Called in the transaction that learns it, when the session has its new figures. Never for an upgrade's sake."""
    is_worse = news.identifying or session.exposure > news.exposure_before
    # A review covers what had left at the time.
    if is_worse and session.review == ChatSession.Review.CLEARED:
        session.review = ChatSession.Review.UNREVIEWED
    alerts.check_what_left(session, news)


def discount_request(session: ChatSession, request: ProviderRequest) -> None:
    before = Counter(session.sent_in_clear.values())
    with _recounting(session, is_news=False):
        request.was_sent = False
        request.save(update_fields=["was_sent"])
    alerts.take_back(session, request, before - Counter(session.sent_in_clear.values()))


def look_back(session: ChatSession, *, is_news: bool = True) -> None:
    """Call it once the session's state knows a new value, which may have left before anything recognised it."""
    if session.request_count and (changed := _outdated(session, _renderings(session=session.id))):
        with _recounting(session, is_news=is_news):
            rows = [Rendering(pk=row[-1], in_clear=in_clear) for row, in_clear in changed]
            Rendering.objects.bulk_update(rows, ["in_clear"], batch_size=100)


def may_have_left(session: ChatSession) -> bool:
    """False if this process has seen the whole ledger, and no value that is known now is missing from its lists.

    Only a request adds rows, and a list only grows, so an older copy can err only towards True.
    """
    rows = memory.of(session).renderings.get(session.request_count)
    return rows is None or bool(_outdated(session, rows))


def _outdated(session: ChatSession, rows: Sequence[Row]) -> list[tuple[Row, dict[str, str]]]:
    kept = memory.of(session)
    conversation = as_detected(kept.conversation(session))
    messages = [kept.open(session, row[2], rendering_place(row[0], row[1])) for row in rows]
    marked = iter(conversation.all_for_agent(list(filter(None, messages)), kept.ledger))
    return [
        (row, now)
        for row, message in zip(rows, messages, strict=True)
        if (now := _with_found(conversation, row[3], message and next(marked))) != row[3]
    ]


def read_old_ledgers() -> None:
    """Fill in, a few at a time, what a migration could not: it has no keys."""
    unread = Rendering.objects.filter(in_clear__isnull=True).order_by().values_list("session_id", flat=True)
    for session_id in unread.distinct()[:SESSIONS_PER_SWEEP]:
        with suppress(changes.SessionErased), changes.changing(session_id, quietly=True) as session:
            look_back(session, is_news=False)
    estimated = ChatSession.objects.filter(is_estimated=True)
    for session_id in estimated.values_list("pk", flat=True)[:SESSIONS_PER_SWEEP]:
        try:
            with changes.changing(session_id, quietly=True) as session:
                session.count_identifying(session.load_conversation().state)
        except (changes.SessionErased, InvalidTag):
            # It keeps its estimate, and must not hold up the rest.
            estimated.filter(pk=session_id).update(is_estimated=False)


def as_detected(conversation: Conversation) -> Conversation:
    """For the record: what the agent marked as not personal is still a value in it."""
    state = copy(conversation.state)
    state.lifted = {}
    return Conversation(conversation.policy, state)


@Prepared
def _renderings() -> QuerySet[Rendering, Any]:
    rows = Rendering.objects.filter(session=Slot("session", UUIDField))
    return rows.values_list("position", "since_request", "sealed_message", "in_clear", "pk")


def _read_for_the_first_time(session: ChatSession, rows: list[Rendering]) -> None:
    """Fill in rows of the first release, unsaved."""
    conversation = as_detected(session.load_conversation())
    for row in rows:
        row.in_clear = _with_found(conversation, None, (message := row.message) and conversation.for_agent(message))


def _with_found(conversation: Conversation, in_clear: dict[str, str] | None, marked: Message | None) -> dict[str, str]:
    """A rendering's values in clear, with those that are known now to stand in it."""
    known = in_clear or {}
    if retired := {str(value_id): kind for value_id, kind in conversation.state.registry.retired.items()}:
        known = {retired.get(key, key): retired.get(key, kind) for key, kind in known.items()}
    return values_in_clear(marked) | known if marked else known


@contextmanager
def _recounting(session: ChatSession, *, is_news: bool) -> Iterator[None]:
    """Bring the copies in step with a change to the ledger. A value is tallied on the day when it first left."""

    def days(found: dict[str, Exposure]) -> dict[str, tuple[str, date]]:
        return {key: (each.kind.name, each.first.sent_at.date()) for key, each in found.items()}

    before = days(exposures(session))
    yield
    after = days(found := exposures(session))
    counts = Counter(after.values())
    for key, kind in session.sent_in_clear.items():
        counts[kind, before[key][1] if key in before else session.updated_at.date()] -= 1
    tallies.note_sent_in_clear(session, counts)
    in_clear = {key: kind for key, (kind, _) in after.items()}
    news = _take_in(session, in_clear, memory.of(session).conversation(session), None)
    if is_news and news.values:
        has_left(session, replace(news, last_requests={key: found[key].last.number for key in news.values}))


def _take_in(
    session: ChatSession, in_clear: dict[str, str], conversation: Conversation, request: ProviderRequest | None
) -> News:
    """Make this all that the session has sent in clear."""
    new = {key: kind for key, kind in in_clear.items() if key not in session.sent_in_clear}
    before, types = (session.exposure, session.identifying_left), set(in_clear.values())
    # An edit of the policy's weights does not change what has left already.
    if types != set(session.sent_in_clear.values()):
        session.exposure = exposure_score(types, conversation.policy)
        session.exposure_band = band_of(session.exposure)
        listed = sorted({name if name in ENTITY_TYPES else OWN_TYPE for name in types})
        session.types_left = f",{','.join(listed)}," if listed else ""
    session.sent_in_clear = in_clear
    session.count_identifying(conversation.state)
    return News(new, session.identifying_keys(conversation.state) & new.keys(), request, conversation, *before)

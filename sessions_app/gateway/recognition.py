"""Which session a call belongs to.

A history cannot always tell an edit from another conversation that began alike. A wrong guess costs only a shared or a
split score, since a reply to a call without a name gets back no value that the call did not hold.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import CharField, Exists, Max, OuterRef, QuerySet
from django.utils import timezone

from sessions_app.core.prepared import Prepared, Slot
from sessions_app.gateway.catalogue import policy_named
from sessions_app.gateway.landmarks import ChatMessage, Hasher, Kind, Trail
from sessions_app.models import ApiKey, ChatSession, Landmark, Policy, Turn
from sessions_app.pipeline.starting import start_session

# The newest replies of a call are compared, and one of the last two must be known.
COMPARED_REPLIES = 8
MOST_MATCHES = 400
# A first message that comes again is another try only this soon, and this often.
TRIED_AGAIN_WITHIN = timedelta(minutes=30)
MOST_TRIES = 8


class _Match(NamedTuple):
    pk: int
    session_id: UUID
    kind: str
    digest: str
    is_continued: bool


class Found(NamedTuple):
    session_id: UUID
    # No reply in the call is known. It may still have some, such as a bot's greeting or examples.
    is_opening: bool = False


def session_for(key: ApiKey, policy: Policy, messages: Sequence[ChatMessage], name: str) -> Found:
    if name:
        return Found(_named(key, policy, Hasher(key.pk, policy.pk).digest(Kind.NAME, name)))
    trails = [Trail(Hasher(key.pk, policy.pk), messages)]
    # The usual case: just one session was asked all that came before the last reply, and gave that reply.
    for exchange, asked, _ in trails[0].steps[-1:]:
        if len(only := _that_answered(asked=asked, exchange=exchange)) == 1:
            return Found(only[0][0])
    trails.append(Trail(Hasher(key.pk, policy.pk, blurred=True), messages))
    if trails[0].steps and (session_id := _continued(key, policy, trails)):
        return Found(session_id)
    return Found(_tried_before(trails) or _start(key, policy), is_opening=True)


@Prepared
def _that_answered() -> QuerySet[Landmark, tuple[UUID]]:
    replied = Landmark.objects.filter(
        session=OuterRef("session"), kind=Kind.EXCHANGE, digest=Slot("exchange", CharField)
    )
    asked = Landmark.objects.filter(Exists(replied), digest=Slot("asked", CharField))
    return asked.values_list("session_id").distinct()[:2]


def _start(key: ApiKey, policy: Policy) -> UUID:
    return start_session(key.owner, policy_named(key, policy.name) if policy.is_retired else policy, api_key=key).id


def _named(key: ApiKey, policy: Policy, digest: str) -> UUID:
    known = Landmark.objects.filter(kind=Kind.NAME, digest=digest).values_list("session_id", flat=True)
    if session_id := known.first():
        return session_id
    try:
        with transaction.atomic():
            return Landmark.objects.create(session_id=_start(key, policy), kind=Kind.NAME, digest=digest).session_id
    except IntegrityError:
        return known.get()


def _tried_before(trails: Sequence[Trail]) -> UUID | None:
    """An idle session that holds nothing but this very call: it is being retried or regenerated."""
    own = Landmark.objects.filter(session=OuterRef("pk"))
    asked = [trail.asked for trail in trails]
    recent = Landmark.objects.filter(digest__in=asked, is_continued=False).order_by("-pk").values("session_id")
    return (
        ChatSession.objects.filter(
            Exists(own.filter(digest__in=[trail.instructions for trail in trails])),
            ~Exists(own.filter(kind=Kind.ASKED).exclude(digest__in=asked)),
            ~Exists(own.filter(is_continued=True)),
            ~Exists(Turn.objects.filter(session=OuterRef("pk"), lease_until__isnull=False)),
            pk__in=recent[:MOST_TRIES],
            updated_at__gt=timezone.now() - TRIED_AGAIN_WITHIN,
            turn_count__lt=MOST_TRIES,
        )
        .order_by("-updated_at")
        .values_list("pk", flat=True)
        .first()
    )


def _continued(key: ApiKey, policy: Policy, trails: Sequence[Trail]) -> UUID | None:
    # Newest first: each reply's three digests, each in both of its forms.
    steps = [list(zip(*step, strict=True)) for step in zip(*(trail.steps for trail in trails), strict=True)]
    steps = steps[: -COMPARED_REPLIES - 1 : -1]
    asked, (newest, *_) = {trail.asked for trail in trails}, steps[0]
    wanted = asked.union(*(digests for step in steps for digests in step))
    by_session: dict[UUID, list[_Match]] = defaultdict(list)
    for match in _matches(wanted, asked.union(newest)):
        by_session[match.session_id].append(match)
    telling = set[str]().union(*(digests for step in steps[:2] for digests in step))
    known_so_far = {pk: rows for pk, rows in by_session.items() if any(row.digest in telling for row in rows)}
    if not (candidates := _likely(known_so_far)):
        return None
    alike = Landmark.objects.filter(session__in=candidates, digest__in=[trail.instructions for trail in trails])
    instructed_alike = set(alike.values_list("session_id", flat=True)) if len(candidates) > 1 else set()

    def open_end(session_id: UUID) -> _Match | None:
        return next((row for row in by_session[session_id] if row.digest in newest and not row.is_continued), None)

    def likeness(session_id: UUID) -> tuple[int, ...]:
        known = {row.digest for row in by_session[session_id]}
        whole = sum(not known.isdisjoint(exchange) for exchange, *_ in steps)
        in_part = sum(any(not known.isdisjoint(digests) for digests in step) for step in steps)
        latest = max(row.pk for row in by_session[session_id])
        return whole, in_part, session_id in instructed_alike, bool(open_end(session_id)), bool(known & asked), latest

    chosen = max(candidates, key=likeness)
    if not (end := open_end(chosen)):
        return chosen
    with transaction.atomic():
        if end.kind == Kind.OPENING:
            ChatSession.objects.select_for_update(no_key=True).filter(pk=chosen).exists()
        if Landmark.objects.filter(pk=end.pk, is_continued=False).update(is_continued=True):
            # If the session has gone on already, what looked like another try at its opening was another conversation.
            others = Landmark.objects.filter(session_id=chosen, kind=Kind.OPENING, is_continued=True).exclude(pk=end.pk)
            if end.kind == Kind.OPENING and others.exists():
                chosen = _start(key, policy)
                Landmark.objects.filter(pk=end.pk).update(session_id=chosen)
            return chosen
    # A conversation that began alike has just taken it.
    return _continued(key, policy, trails)


def _likely(matches: dict[UUID, list[_Match]]) -> list[UUID]:
    """A known question with an unknown reply is an edit of that reply only if the session has not gone on since."""
    answered = [pk for pk, rows in matches.items() if any(row.kind != Kind.ASKED for row in rows)]
    if len(answered) == len(matches):
        return answered
    asked = Landmark.objects.filter(session__in=matches.keys() - answered, kind=Kind.ASKED)
    latest = set(asked.values("session").annotate(latest=Max("pk")).values_list("latest", flat=True))
    return answered + [pk for pk, rows in matches.items() if any(row.pk in latest for row in rows)]


def _matches(wanted: set[str], likeliest: set[str]) -> list[_Match]:
    """A greeting and its answer may be in thousands of sessions, which must not crowd out the right one."""
    found = _newest(wanted)
    return found if len(found) < MOST_MATCHES else list({*found, *_newest(likeliest)})


def _newest(digests: set[str]) -> list[_Match]:
    rows = Landmark.objects.filter(digest__in=digests).order_by("-pk").values_list(*_Match._fields)
    return [_Match(*row) for row in rows[:MOST_MATCHES]]

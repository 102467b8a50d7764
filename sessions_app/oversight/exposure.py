"""Which values reached a provider in clear, and in which requests. Read from the ledger itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from engine import Conversation, EntityType, entity_type
from sessions_app.models import ChatSession, ProviderRequest, Rendering
from sessions_app.models.ledger import SYSTEM_POSITION, values_in_clear
from sessions_app.oversight.officer_text import vault_reference
from sessions_app.pipeline.fates import Fate, why_in_clear


@dataclass
class Exposure:
    kind: EntityType
    # None for a blocked value that was recognised only after it had left.
    value_id: int | None
    stand_in: str
    requests: dict[int, ProviderRequest] = field(default_factory=dict)
    reasons: set[Fate] = field(default_factory=set)

    @property
    def was_shared(self) -> bool:
        return Fate.SHARED in self.reasons

    @property
    def was_kept(self) -> bool:
        """The policy meant it to go, in every request that carried it."""
        return self.reasons == {Fate.KEPT}

    @property
    def first(self) -> ProviderRequest:
        return self.requests[min(self.requests)]

    @property
    def last(self) -> ProviderRequest:
        return self.requests[max(self.requests)]

    @property
    def reference(self) -> str:
        return "" if self.value_id is None else vault_reference(self.value_id)


def exposures(session: ChatSession, conversation: Conversation, requests: Sequence[ProviderRequest]) -> list[Exposure]:
    found: dict[str, Exposure] = {}
    for row, until in _with_ends(list(session.renderings.all())):
        in_clear = values_in_clear(conversation.for_agent(message)) if (message := row.message) else {}
        if not in_clear:
            continue
        carriers = {
            request.number: request
            for request in requests
            if row.since_request <= request.number < until
            and (row.position == SYSTEM_POSITION or request.first_position <= row.position <= request.last_position)
        }
        for key, kind in in_clear.items() if carriers else ():
            if key not in found:
                number = int(key) if key.isdigit() else None
                found[key] = Exposure(entity_type(kind), number, conversation.stand_in(number) if number else "")
            found[key].requests |= carriers
    for exposure in found.values():
        exposure.reasons = {
            why_in_clear(exposure.value_id, conversation, request.policy_version.parsed, request.shared_values)
            for request in exposure.requests.values()
        }
    return sorted(found.values(), key=lambda exposure: exposure.first.number)


def _with_ends(rows: list[Rendering]) -> Iterator[tuple[Rendering, float]]:
    """Each rendering, with the request from which a newer one took its place."""
    for row, following in zip_longest(rows, rows[1:]):
        yield row, following.since_request if following and following.position == row.position else float("inf")

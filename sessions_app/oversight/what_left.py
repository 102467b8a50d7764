"""Why each value left. A reason comes from the request's own row and policy version, so no later change alters it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache

from engine import Conversation, Form, Policy, Value, identifies, is_identifying
from engine.text import Terms
from sessions_app.models import AuditEvent, ChatSession, ProviderRequest, Rendering, Turn
from sessions_app.oversight.officer_text import vault_reference
from sessions_app.pipeline.exposure import Exposure, exposures


class Reason(Enum):
    """In the page's order: what nobody chose comes first."""

    LATE = "Found too late", "CAMP recognised it, or learnt that it is blocked, only after it had left."
    UNEXPLAINED = "No reason on record", "It left although the policy of the time hides such values."
    BEFORE_TRIGGER = "Sent before the trigger", "The policy hid such values only once the session had triggered."
    LIFTED = "Marked not personal", "The agent had called the detection wrong, so it went as typed."
    SHARED = "Shared by the agent", "The agent chose to let the model have it."
    KEPT = "Kept by the policy", "The policy of the time never hid such values, or that term."

    def __init__(self, label: str, meaning: str) -> None:
        self.label, self.meaning = label, meaning


@dataclass(kw_only=True)
class Explained(Exposure):
    # Each that applied to one of its requests, in order.
    reasons: list[Reason]
    is_identifying: bool
    # Both are empty for a blocked value.
    stand_in: str
    reference: str
    # As things stand now.
    was_lifted: bool
    is_hidden: bool

    @property
    def was_meant(self) -> bool:
        return set(self.reasons) <= {Reason.KEPT, Reason.SHARED}


def what_left(session: ChatSession, conversation: Conversation, turns: Sequence[Turn]) -> list[Explained]:
    """In the order of leaving."""
    found, state = exposures(session), conversation.state
    record = _Record(session, conversation, turns)
    explained = []
    for exposure in found.values():
        value = state.registry.values.get(exposure.value_id or 0)
        explained.append(
            Explained(
                **vars(exposure),
                reasons=record.reasons(exposure, value) if value else [Reason.LATE],
                is_identifying=identifies(value) if value else is_identifying(exposure.kind.name),
                stand_in=conversation.stand_in(value.value_id) if value else "",
                reference=vault_reference(value.value_id) if value else "",
                was_lifted=exposure.value_id in state.lifted.values(),
                is_hidden=bool(value and conversation.hides(value.value_id)),
            )
        )
    return explained


def by_reason(explained: Sequence[Explained]) -> list[tuple[Reason, list[Explained]]]:
    """Each value once, under the reason for which it first left. Those that identify come first."""
    groups = defaultdict(list)
    for each in sorted(explained, key=lambda each: not each.is_identifying):
        groups[each.reasons[0]].append(each)
    return [(reason, groups[reason]) for reason in Reason if reason in groups]


class _Record:
    def __init__(self, session: ChatSession, conversation: Conversation, turns: Sequence[Turn]) -> None:
        self._state = conversation.state
        self._turn_indexes = {turn.pk: turn.index for turn in turns}
        lifts = AuditEvent.sealed.filter(session_id=session.id, action=AuditEvent.Action.DETECTION_LIFTED)
        self._first_lifts = {lift.details["type"]: lift.at for lift in lifts.order_by("-number")}
        self._marked_in = cache(_marked_in)
        self._terms = cache(Terms)

    def reasons(self, exposure: Exposure, value: Value) -> list[Reason]:
        knowingly = set[int]().union(
            *(numbers for row, numbers in exposure.renderings if value.value_id in self._marked_in(row))
        )
        by_policy: dict[int, Reason] = {}
        reasons = []
        for number, request in sorted(exposure.requests.items()):
            policy = request.policy_version.parsed
            if value.value_id in request.shared_values:
                reasons.append(Reason.SHARED)
            elif number in knowingly:
                if request.policy_version_id not in by_policy:
                    by_policy[request.policy_version_id] = self._under(policy, value)
                reasons.append(by_policy[request.policy_version_id])
            elif self._is_never_hidden(policy, value):
                reasons.append(Reason.KEPT)
            else:
                reasons.append(Reason.LIFTED if self._was_lifted(value, request) else Reason.LATE)
        return list(dict.fromkeys(reasons))

    def _under(self, policy: Policy, value: Value) -> Reason:
        if not policy.hides(value.subject, triggered=True) or self._is_never_hidden(policy, value):
            return Reason.KEPT
        return Reason.UNEXPLAINED if policy.hides(value.subject, triggered=False) else Reason.BEFORE_TRIGGER

    def _is_never_hidden(self, policy: Policy, value: Value) -> bool:
        return bool(policy.never_hidden) and self._terms(policy.never_hidden).equals(value.value)

    def _was_lifted(self, value: Value, request: ProviderRequest) -> bool:
        """A lifted value has no mark in the ledger, and the audit row names only its type. Hiding it ends the lift."""
        state, lifted_at = self._state, self._first_lifts.get(value.entity_type)
        if lifted_at is None or lifted_at > request.sent_at:
            return False
        if value.first_turn is None:
            return value.value_id in state.lifted.values()
        is_corrected = value.value_id in (*state.lifted.values(), *state.hidden_by_hand.values(), *state.shared)
        return is_corrected and value.first_turn <= self._turn_indexes[request.turn_id]


def _marked_in(row: Rendering) -> set[int | None]:
    """The values that CAMP knew to be in clear when it sent this. Those found later are only in `in_clear`."""
    message = row.message
    return {span.value_id for span in message.spans if span.form is Form.REAL} if message else set()

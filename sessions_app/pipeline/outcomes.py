"""What became of each value in a message. Once a request has carried it, the ledger says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine import Conversation, Form, Message
from sessions_app.core.parts import Part, parts_of
from sessions_app.models import ChatSession, ProviderRequest, Rendering, Turn
from sessions_app.models.ledger import message_position
from sessions_app.pipeline.fates import Fate, fate_of, shared_now


@dataclass
class Outcome:
    fates: set[Fate] = field(default_factory=set)
    by_value: dict[int, Fate] = field(default_factory=dict)
    hidden_on_retry: bool = False
    # The model that each of its requests went to, by the request's number.
    models: dict[int, str] = field(default_factory=dict)

    def add(self, value_id: int | None, fate: Fate) -> None:
        self.fates.add(fate)
        # A value that one try carried in clear has left, whatever the other tries did.
        if value_id is not None and self.by_value.get(value_id, Fate.HIDDEN) is Fate.HIDDEN:
            self.by_value[value_id] = fate

    def parts(self, message: Message, shared: Iterable[int] = ()) -> list[Part]:
        """`shared` are the values that every request carries from now on, in earlier messages too."""
        fates = self.by_value | dict.fromkeys(shared, Fate.SHARED)
        return [part | {"fate": fates.get(part["value"])} if "value" in part else part for part in parts_of(message)]


def outcome_if_sent(conversation: Conversation, message: Message) -> Outcome:
    return outcome_of_sending(conversation, conversation.for_model(message))


def outcome_of_sending(conversation: Conversation, rendered: Message) -> Outcome:
    outcome, shared = Outcome(), shared_now(conversation)
    for span in rendered.spans:
        outcome.add(span.value_id, fate_of(span, conversation, conversation.policy, shared))
    return outcome


def outcomes_of(session: ChatSession, conversation: Conversation, turns: Sequence[Turn]) -> dict[int, Outcome]:
    """By turn index, over all of each turn's own requests."""
    first = min(turn.index for turn in turns)
    requests: dict[int, list[ProviderRequest]] = defaultdict(list)
    own = session.requests.filter(last_position__gte=message_position(first), was_sent=True)
    for request in own.prefetch_related("policy_version"):
        requests[request.turn_id].append(request)
    renderings: dict[int, list[Rendering]] = defaultdict(list)
    for row in session.renderings.filter(position__gte=message_position(first)):
        renderings[row.position].append(row)

    outcomes = {}
    for turn in turns:
        is_due = turn.status in Turn.UNFINISHED and not requests[turn.pk]
        outcome = outcomes[turn.index] = outcome_if_sent(conversation, turn.message) if is_due else Outcome()
        for request in requests[turn.pk]:
            outcome.models[request.number] = request.model
            rows = [row for row in renderings[request.last_position] if row.since_request <= request.number]
            left = {number for number, fate in outcome.by_value.items() if fate is not Fate.HIDDEN}
            spans = sent.spans if rows and (sent := rows[-1].message) else ()
            outcome.hidden_on_retry = any(span.form is Form.STAND_IN and span.value_id in left for span in spans)
            for span in spans:
                fate = fate_of(span, conversation, request.policy_version.parsed, request.shared_values)
                outcome.add(span.value_id, fate)
    return outcomes

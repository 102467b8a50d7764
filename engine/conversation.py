"""The method: every message is extracted, graphed, scored and decided."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine import corrections
from engine.catching_up import catch_up
from engine.detection.language import unread_languages
from engine.extraction import as_typed, extract
from engine.masking.leftovers import find_leftovers
from engine.masking.memo import Memo
from engine.masking.phrases import Terms
from engine.masking.reply import ReplyReader
from engine.masking.rewriter import Rewriter
from engine.masking.state import SessionState
from engine.policies.policy import Policy
from engine.prompt import Checked, Fits, ProtectedPrompt, protect, protect_call
from engine.risk.registry import Value
from engine.risk.score import Band, cpe
from engine.risk.triggers import TriggerReason, trigger_reason
from engine.values.decision import Decision, decide
from engine.values.entities import Entity
from engine.values.messages import Message, Span

# How many earlier messages `Conversation.screen` should be given.
CONTEXT_MESSAGES = 4


@dataclass(frozen=True, slots=True)
class Screening:
    message: Message
    entities: tuple[Entity, ...]
    decision: Decision
    score: float
    band: Band
    triggered: bool
    # A distinctive blocked value was first recognised, so the caller must redact() what it has stored.
    learnt_blocked_value: bool
    # The codes of the message's languages that the detector does not read, so that it may have missed anything.
    unread_languages: tuple[str, ...] = ()
    # Whether the policy wants no request made for it.
    is_refused: bool = False


class Conversation:
    """One session under one policy. Only screening, corrections and the policy's new rules change the state."""

    def __init__(self, policy: Policy, state: SessionState | None = None) -> None:
        self.policy = policy
        self.state = state if state is not None else SessionState()
        # For redact(), since a hash does not find a short secret everywhere. Never stored.
        self._blocked_by_hand: list[tuple[str, Terms]] = []

    def screen(
        self, text: str, turn_index: int, previous: Sequence[str] = (), *, earlier: Sequence[Message] = ()
    ) -> Screening:
        """Take in a user's message. `previous` is the last few messages, to read an answer with its question.

        After a policy is edited, give the `earlier` messages, so that what a new pattern finds in them is scored too.
        """
        policy = self.policy
        with self.state.transaction() as state:
            # 1. Extract
            hashes = len(state.fingerprints)
            missed = catch_up(policy, state, earlier)
            learnt_of_earlier = len(state.fingerprints) > hashes
            found = extract(policy, state, text, turn_index, previous)
            types = {entity.entity_type for entity in found.entities}

            # 2. Graph
            state.graph.add_message(types | missed, turn_index)

            # 3. Score
            state.score = cpe(state.graph, policy)
            if not state.triggered:
                state.trigger_reason = trigger_reason(policy, state.score, state.types(), state.distinct_values())
                state.trigger_turn = turn_index if state.triggered else None

            # 4. Decide
            decision = decide(
                holds_blocked_value=bool(types & policy.blocked_types),
                triggered=state.triggered,
                hidden_early=Rewriter(policy, state).hides_early(found.message),
            )
        unread = unread_languages(found.message.text)
        return Screening(
            found.message,
            found.entities,
            decision,
            state.score,
            state.band,
            state.triggered,
            found.learnt_blocked_value or learnt_of_earlier,
            unread,
            policy.refuses(blocked=decision is Decision.BLOCK, unread=bool(unread)),
        )

    def screen_aside(self, text: str, *, remember_blocked: bool = True) -> Message:
        """Take in a title or note: redacted and given stand-ins, but neither scored nor a turn.

        Without `remember_blocked`, what is blocked in this text is not looked for in any other.
        """
        with self.state.transaction() as state:
            return extract(self.policy, state, text, None, (), remember=remember_blocked).message

    def find_aside(self, text: str, counts: Callable[[Entity], bool]) -> tuple[Span, ...]:
        """The same for a text that the caller keeps: where its values stand, as it was typed."""
        with self.state.transaction() as state:
            found = extract(self.policy, state, text, None, (), remember=False, counts=counts)
        return as_typed(found.message, found.entities)

    def hide(self, text: str, kind: str, history: Sequence[Message]) -> tuple[str, int | None]:
        """Hide text of the history whatever the score. Gives the text as it was taken, and its value's id.

        A blocked type has no id, and the caller must redact() what it has stored, with this same object.
        """
        if kind not in corrections.types_to_hide_as(self.policy):
            raise corrections.CannotCorrect("Choose one of the listed types.")
        text = corrections.as_written(text, history)
        with self.state.transaction() as state:
            if kind not in self.policy.blocked_types:
                return text, corrections.hide(self.policy, state, text, kind, history)
            corrections.block(state, text, kind)
        self._blocked_by_hand.append((kind, Terms([text])))
        return text, None

    def lift(self, value_id: int, text: str) -> None:
        """Treat a detection, written as `text`, as not personal. The score that it added stays."""
        with self.state.transaction() as state:
            corrections.lift(self.policy, state, value_id, text)

    def share(self, value_id: int) -> None:
        """Send this one value in clear from now on, in the history too. `stop_sharing` and `hide` take it back."""
        with self.state.transaction() as state:
            corrections.share(self.policy, state, value_id)

    def stop_sharing(self, value_id: int) -> None:
        """Leave a shared value to the policy again."""
        with self.state.transaction() as state:
            corrections.stop_sharing(state, value_id)

    def why_not_share(self, value_id: int) -> str | None:
        return corrections.why_not_share(self.policy, self.state, value_id)

    def trigger(self, turn_index: int) -> None:
        """Start protection by hand, after that turn."""
        if not self.state.triggered:
            self.state.trigger_reason, self.state.trigger_turn = TriggerReason.BY_HAND, turn_index

    def redact(self, message: Message) -> Message:
        """Redact the distinctive blocked values that were recognised after the message was stored."""
        if message.parts:
            return message.changed(self.redact)
        by_hand = [Entity(kind, *at, 1.0) for kind, term in self._blocked_by_hand for at in term.find(message.text)]
        return self._rewriter().redact(message, by_hand)

    def find_values(self, message: Message) -> Message:
        """Put spans on the known values that were recognised after the message was stored."""
        return self._rewriter().find_values(message)

    def for_agent(self, message: Message) -> Message:
        """The message with a span on every known value, and without what may never be shown."""
        return self._rewriter().for_agent(message)

    def all_for_agent(self, messages: Sequence[Message], memo: Memo[Message]) -> list[Message]:
        return memo.results(self.policy, self.state, Rewriter.for_agent, messages)

    def for_model(self, message: Message) -> Message:
        """The message as the model gets it now."""
        return self._rewriter().for_model(message)

    def for_officer(self, message: Message) -> Message:
        """The message as audit views show it: every value as its stand-in, triggered or not."""
        return self._rewriter().for_officer(message)

    def stand_in_at(self, text: str, span: Span) -> str:
        """The stand-in for one span. `text` is the piece under it, as Message.pieces() gives it."""
        return self._rewriter().stand_in_at(text, span)

    def protect(
        self, history: Sequence[Message], fits: Fits | None = None, *, memo: Memo[Checked] | None = None
    ) -> ProtectedPrompt:
        """Rewrite and check a request. `fits` gets it, system prompt first, and says how many old messages to drop.

        A rule that the policy gained may find new values in the history. Keep the state afterwards, to restore them.
        With the `memo` of the session's last request, only what is new is worked out, and the result is the same.
        """
        if self._blocked_by_hand:
            history = list(map(self.redact, history))
        catch_up(self.policy, self.state, history)
        return protect(self._rewriter(), history, fits, memo)

    def protect_call(
        self, messages: Sequence[Message], settings: Message | None = None, *, memo: Memo[Checked] | None = None
    ) -> ProtectedPrompt:
        """The same for a caller with its own instructions: exactly these messages, and its screened settings."""
        catch_up(self.policy, self.state, [*messages, settings] if settings else messages)
        return protect_call(self._rewriter(), messages, settings, memo)

    def reply_reader(self) -> ReplyReader:
        return ReplyReader(self._rewriter())

    def restore(self, text: str) -> Message:
        """A whole reply, with real values for stand-ins and without blocked values."""
        reader = self.reply_reader()
        reader.feed(text)
        reader.close()
        return reader.message

    def unrestored(self, reply: Message) -> list[tuple[int, int]]:
        """The stretches of a restored reply that still look like a stand-in, in order and outside its spans."""
        return find_leftovers(self._rewriter(), reply)

    def hides(self, value_id: int) -> bool:
        """Whether this value is kept from the model now."""
        value = self.value(value_id)
        return self._rewriter().hides(value.entity_type, value_id, value.value)

    def is_always_hidden(self, value_id: int) -> bool:
        """Whether this value holds one of the policy's terms always hidden."""
        return self._rewriter().is_always_hidden(value_id, "")

    def hides_early(self, message: Message) -> bool:
        """Whether the message holds a value that is hidden because its type is, from the first message."""
        return self._rewriter().hides_early(message)

    def stand_ins_in_use(self) -> dict[str, str]:
        hides, values = self._rewriter().hides, self.state.registry.values.values()
        hidden = (value for value in values if hides(value.entity_type, value.value_id, value.value))
        return {value.value: self.stand_in(value.value_id) for value in hidden}

    def value(self, value_id: int) -> Value:
        return self.state.registry.values[value_id]

    def stand_in(self, value_id: int) -> str:
        value = self.value(value_id)
        return self.stand_in_at(value.value, Span(0, len(value.value), value.entity_type, value_id=value_id))

    def _rewriter(self) -> Rewriter:
        return Rewriter(self.policy, self.state)

    # The names that released programs call.
    scrub, annotate, mark = redact, find_values, for_agent
    render, disguise, disguise_span = for_model, for_officer, stand_in_at

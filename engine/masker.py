"""CAMPMasker: the method for callers who talk to the model themselves."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from engine.conversation import Conversation, Screening
from engine.detection.language import language_names, unread_languages
from engine.masking.state import SessionState
from engine.policies.files import parse_policy
from engine.policies.policy import Policy, pattern_from_dict
from engine.prompt import ProtectedPrompt
from engine.risk import Band
from engine.values.decision import Decision
from engine.values.entities import ENTITY_TYPES, Entity, Treatment, entity_type
from engine.values.messages import Form, Message

_CONTEXT_MESSAGES = 4


@dataclass(frozen=True)
class TurnResult:
    decision: Decision
    cpe_score: float
    risk_band: Band
    triggered: bool
    sent_to_llm: str = field(repr=False)
    entities: list[Entity]
    message: Message = field(repr=False)
    _protect_history: Callable[[], ProtectedPrompt] = field(repr=False, compare=False)
    _hides_early: bool = field(default=False, repr=False, compare=False)
    unread_languages: tuple[str, ...] = ()

    @cached_property
    def rewritten_history(self) -> list[str] | None:
        """The user messages up to this turn, as the model may have them.

        None until triggered, unless the policy hides values from the first message.
        """
        if not (self.triggered or self._hides_early):
            return None
        # Rendered on first use, so that a turn costs the same however long the session is.
        return [message.text for message in self._protect_history().messages[1:]]


class CAMPMasker:
    """Guards one conversation. `policy`, a Policy or the path of a policy file, brings its own threshold and alpha."""

    def __init__(
        self,
        threshold: float = 2.0,
        alpha: float = 0.3,
        session_id: str = "default",
        redaction_map: Mapping[str, str] | None = None,
        extra_patterns: Sequence[Mapping[str, Any]] | None = None,
        *,
        policy: Policy | str | PathLike[str] | None = None,
    ) -> None:
        base = _policy(threshold, alpha, policy)
        redactions = redaction_map or {}
        patterns = (*base.patterns, *map(pattern_from_dict, extra_patterns or ()))
        if unknown := redactions.keys() - ENTITY_TYPES.keys() - {pattern.entity for pattern in patterns}:
            raise ValueError(f"redaction_map names no known type: {', '.join(sorted(map(str, unknown)))}.")
        self.session_id = session_id
        self.conversation = Conversation(
            replace(
                base,
                treatments={**base.treatments, **dict.fromkeys(redactions, Treatment.BLOCK)},
                redactions={**base.redactions, **redactions},
                patterns=patterns,
            )
        )
        self._turns: list[Message] = []
        self._recent: deque[Message] = deque(maxlen=_CONTEXT_MESSAGES)

    @property
    def pseudonym_map(self) -> dict[str, str]:
        """Each real value that is hidden from the model now, with its stand-in."""
        return self.conversation.stand_ins_in_use()

    def process_turn(self, text: str, turn_index: int) -> TurnResult:
        conversation = self.conversation
        screening = self.screen(text, turn_index, [message.text for message in self._recent])
        self._turns.append(screening.message)
        self._recent.append(screening.message)
        as_of_now = Conversation(conversation.policy, conversation.state.snapshot())
        return TurnResult(
            screening.decision,
            screening.score,
            screening.band,
            screening.triggered,
            conversation.protect([screening.message]).messages[-1].text,
            list(screening.entities),
            screening.message,
            partial(as_of_now.protect, tuple(self._turns)),
            bool(conversation.policy.from_first_message),
            screening.unread_languages,
        )

    def screen(self, text: str, turn_index: int, previous: Sequence[str] = ()) -> Screening:
        """Score text that the model will read, such as a tool's result, without making it a user's turn."""
        screening = self.conversation.screen(text, turn_index, previous)
        if screening.learnt_blocked_value:
            self._turns = list(map(self.conversation.redact, self._turns))
            self._recent = deque(map(self.conversation.redact, self._recent), maxlen=_CONTEXT_MESSAGES)
        return screening

    def refusal(self, messages: Iterable[Message]) -> str | None:
        """What to tell the writer of these messages, if they held a blocked value or a refused language."""
        messages = list(messages)
        blocked = {span.entity_type for message in messages for span in message.spans if span.form is Form.REDACTED}
        if not blocked:
            return self.language_refusal(messages)
        labels = ", ".join(sorted(entity_type(name).label for name in blocked))
        return f"This message was not sent, because it holds blocked data ({labels}). Remove that and try again."

    def language_refusal(self, messages: Iterable[Message]) -> str | None:
        """The same, only if the policy refuses a language that they are written in."""
        if not self.conversation.policy.refuse_unread_languages:
            return None
        names = language_names([code for message in messages for code in unread_languages(message.text)])
        return f"This message was not sent, because CAMP does not read {names}. Translate it first." if names else None

    def demask_response(self, text: str) -> str:
        return self.read_reply(text).text

    def demask_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        reader = self.conversation.reply_reader()
        yield from filter(None, map(reader.feed, chunks))
        if rest := reader.close():
            yield rest
        self.note_reply(reader.message)

    def read_reply(self, text: str) -> Message:
        reply = self.conversation.restore(text)
        self.note_reply(reply)
        return reply

    def note_reply(self, reply: Message) -> None:
        """The next message may be a bare answer to a question in this reply."""
        self._recent.append(reply)

    def to_dict(self) -> dict[str, Any]:
        policy = self.conversation.policy
        return {
            "session_id": self.session_id,
            "policy": policy.to_dict() | {"always_hidden": list(policy.always_hidden)},
            "state": self.conversation.state.to_dict(),
            "turns": [message.to_dict() for message in self._turns],
            "recent": [message.to_dict() for message in self._recent],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        masker = cls(session_id=data["session_id"], policy=Policy.from_dict(data["policy"]))
        masker.conversation.state = SessionState.from_dict(data["state"])
        masker._turns = list(map(Message.from_dict, data["turns"]))
        masker._recent.extend(map(Message.from_dict, data["recent"]))
        return masker


def _policy(threshold: float, alpha: float, policy: Policy | str | PathLike[str] | None) -> Policy:
    if policy is None:
        return Policy(threshold=threshold, alpha=alpha)
    if not isinstance(policy, Policy):
        _, policy = parse_policy(Path(policy).read_bytes())
    if threshold not in (Policy.threshold, policy.threshold) or alpha not in (Policy.alpha, policy.alpha):
        raise ValueError("A policy has its own threshold and alpha. Change them in the policy, not beside it.")
    return policy

"""CAMPMasker: the method for callers who talk to the model themselves."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from engine.conversation import Conversation
from engine.decision import Decision
from engine.entities import Entity, Treatment
from engine.messages import Message, Role
from engine.policy import Policy, pattern_from_dict
from engine.prompt import ProtectedPrompt
from engine.risk import Band

_CONTEXT_MESSAGES = 4


@dataclass(frozen=True)
class TurnResult:
    decision: Decision
    cpe_score: float
    risk_band: Band
    triggered: bool
    sent_to_llm: str = field(repr=False)
    entities: list[Entity]
    _protect_history: Callable[[], ProtectedPrompt] = field(repr=False, compare=False)

    @cached_property
    def rewritten_history(self) -> list[str] | None:
        """The user messages up to this turn, as the model may have them. None until triggered."""
        # Rendered on first use, so that a turn costs the same however long the session is.
        return [message.text for message in self._protect_history().messages[1:]] if self.triggered else None


class CAMPMasker:
    """Guards one conversation. With `policy`, its threshold and alpha apply in place of the first two arguments."""

    def __init__(
        self,
        threshold: float = 2.0,
        alpha: float = 0.3,
        session_id: str = "default",
        redaction_map: Mapping[str, str] | None = None,
        extra_patterns: Sequence[Mapping[str, Any]] | None = None,
        *,
        policy: Policy | None = None,
    ) -> None:
        base = policy or Policy(threshold=threshold, alpha=alpha)
        redactions = redaction_map or {}
        self.session_id = session_id
        self.conversation = Conversation(
            replace(
                base,
                treatments={**base.treatments, **dict.fromkeys(redactions, Treatment.BLOCK)},
                redactions={**base.redactions, **redactions},
                patterns=(*base.patterns, *map(pattern_from_dict, extra_patterns or ())),
            )
        )
        self._turns: list[Message] = []
        self._recent: deque[Message] = deque(maxlen=_CONTEXT_MESSAGES)

    def process_turn(self, text: str, turn_index: int) -> TurnResult:
        conversation = self.conversation
        screening = conversation.screen(text, turn_index, [message.text for message in self._recent])
        if screening.learnt_blocked_value:
            self._turns = [conversation.scrub(message) for message in self._turns]
            self._recent = deque(map(conversation.scrub, self._recent), maxlen=_CONTEXT_MESSAGES)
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
            partial(as_of_now.protect, tuple(self._turns)),
        )

    def demask_response(self, text: str) -> str:
        return "".join(self.demask_stream([text]))

    def demask_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        reader = self.conversation.reply_reader()
        reply = []
        for chunk in chunks:
            if restored := reader.feed(chunk):
                reply.append(restored)
                yield restored
        if restored := reader.close():
            reply.append(restored)
            yield restored
        # The next message may be a bare answer to a question in this reply.
        self._recent.append(Message(Role.ASSISTANT, "".join(reply)))

"""CAMPMasker: the method for callers who talk to the model themselves."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from engine.call_reader import CallReader
from engine.conversation import CONTEXT_MESSAGES, Conversation, Screening
from engine.detection.language import language_names, unread_languages
from engine.history import History
from engine.masking.state import SessionState
from engine.policies.files import parse_policy
from engine.policies.policy import Policy, pattern_from_dict
from engine.prompt import ProtectedPrompt
from engine.risk import Band
from engine.values.decision import Decision
from engine.values.entities import ENTITY_TYPES, Entity, Treatment, entity_type
from engine.values.errors import CallStopped, cannot_screen
from engine.values.messages import Form, Message, Part, PartKind, Role
from engine.values.parts import from_chat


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
        return [message.text for message in self._protect_history().messages]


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
        self._recent: deque[Message] = deque(maxlen=CONTEXT_MESSAGES)
        self.last_result: TurnResult | None = None
        # A hash of the user's turn that has had no reply, so that a retry is not another turn.
        self._unanswered: int | None = None

    @property
    def turns(self) -> int:
        """How many of the user's messages have been screened."""
        return len(self._turns)

    @property
    def pseudonym_map(self) -> dict[str, str]:
        """Each real value that is hidden from the model now, with its stand-in."""
        return self.conversation.stand_ins_in_use()

    def process_turn(self, text: str, turn_index: int) -> TurnResult:
        return self._take_turn(text, turn_index)[1]

    def mask_messages(self, messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """A whole history in OpenAI's shape and in real values, as the model may have it."""
        return self.protect_history(list(map(_from_chat, messages))).as_chat()

    def demask_message(self, message: Mapping[str, Any]) -> dict[str, Any]:
        """A reply in OpenAI's shape, with real values in its text and in its tool calls."""
        return Message.of(Role.ASSISTANT, map(self.restore_part, _from_chat(message).as_parts)).as_chat()

    def protect_history(self, messages: Sequence[Message]) -> ProtectedPrompt:
        screened = self.screen_history(messages)
        if self.conversation.policy.refuse_blocked and (refusal := self.refusal(since_last_reply(screened))):
            raise CallStopped(refusal)
        # Nothing in such text was redacted, so it must not slip out later as history.
        if refusal := self.language_refusal(each for each in screened if each.role is not Role.ASSISTANT):
            raise CallStopped(refusal)
        return self.conversation.protect_call(screened)

    def screen_history(self, messages: Sequence[Message]) -> list[Message]:
        """Take in a history that the caller keeps. Each new message of the user's is a turn, unless it is a field."""
        given = [replace(each, role=Role.SYSTEM) if _is_users_field(each) else each for each in messages]
        # The dialogue goes last, so that last_result takes in the rest.
        order = sorted(range(len(given)), key=lambda at: given[at].role in (Role.USER, Role.ASSISTANT))
        call = History(self.conversation).screen([given[at] for at in order], self.turns, screen=self._read)
        screened = dict(zip(order, call.messages, strict=True))
        return [replace(screened[at], role=message.role) for at, message in enumerate(messages)]

    def _read(self, role: Role, text: str, previous: Sequence[str]) -> Screening:
        if role is Role.USER and hash(text) != self._unanswered:
            screening = self._take_turn(text, self.turns)[0]
            self._unanswered = hash(text)
            return screening
        screening = self.screen(text, max(self.turns - 1, 0), previous)
        if role is Role.ASSISTANT:
            self.note_reply(screening.message)
        return screening

    def _take_turn(self, text: str, turn_index: int) -> tuple[Screening, TurnResult]:
        conversation = self.conversation
        screening = self.screen(text, turn_index, [message.text for message in self._recent])
        self._turns.append(screening.message)
        self._recent.append(screening.message)
        as_of_now = Conversation(conversation.policy, conversation.state.snapshot())
        self.last_result = TurnResult(
            screening.decision,
            screening.score,
            screening.band,
            screening.triggered,
            conversation.protect_call([screening.message]).messages[0].text,
            list(screening.entities),
            screening.message,
            partial(as_of_now.protect_call, tuple(self._turns)),
            bool(conversation.policy.from_first_message),
            screening.unread_languages,
        )
        return screening, self.last_result

    def screen(self, text: str, turn_index: int, previous: Sequence[str] = ()) -> Screening:
        """Score text that the model will read, such as a tool's result, without making it a user's turn."""
        screening = self.conversation.screen(text, turn_index, previous)
        if screening.learnt_blocked_value:
            self._turns = list(map(self.conversation.redact, self._turns))
            self._recent = deque(map(self.conversation.redact, self._recent), maxlen=CONTEXT_MESSAGES)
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
        self._unanswered = None

    def reader(self) -> CallReader:
        """For a reply that the caller will keep. Give its message to `keep_reply`."""
        return CallReader(self.conversation, (), self.conversation.protect_call(()), whole_session=True)

    def keep_reply(self, reply: Message) -> None:
        History(self.conversation).note_reply(reply)
        if any(part.kind is PartKind.TEXT and not part.label for part in reply.as_parts):
            self.note_reply(reply.flat)

    def restore_part(self, part: Part) -> Part:
        """A whole part of such a reply, with real values. JSON stays JSON."""
        if part.kind is PartKind.TEXT and not part.label:
            reader = self.reader()
            reader.feed(part.content)
            reader.close()
            reply = reader.message
        else:
            reply = Message.of(Role.ASSISTANT, [part]).changed(lambda leaf: self.conversation.restore(leaf.text))
        self.keep_reply(reply)
        return reply.as_parts[0]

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


def since_last_reply(messages: Sequence[Message]) -> list[Message]:
    """What the user has written since the model last spoke."""
    reply = max((at for at, message in enumerate(messages) if message.role is Role.ASSISTANT), default=-1)
    return [message for message in messages[reply + 1 :] if message.role is Role.USER]


def _is_users_field(message: Message) -> bool:
    return message.role is Role.USER and any(part.label for part in message.parts)


def _from_chat(message: Mapping[str, Any]) -> Message:
    try:
        for block in content if isinstance(content := message.get("content"), list | tuple) else ():
            if block["type"] not in ("text", "refusal"):
                raise cannot_screen(block["type"])
        return from_chat(message)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ValueError(
            'A message is a dict in OpenAI\'s shape: "role" and "content", with "tool_calls" or "tool_call_id".'
        ) from None


def _policy(threshold: float, alpha: float, policy: Policy | str | PathLike[str] | None) -> Policy:
    if policy is None:
        return Policy(threshold=threshold, alpha=alpha)
    if not isinstance(policy, Policy):
        _, policy = parse_policy(Path(policy).read_bytes())
    if threshold not in (Policy.threshold, policy.threshold) or alpha not in (Policy.alpha, policy.alpha):
        raise ValueError("A policy has its own threshold and alpha. Change them in the policy, not beside it.")
    return policy

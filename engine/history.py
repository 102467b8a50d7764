"""The one way to protect a history that the caller keeps, in real values, and sends again with each call."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from engine.conversation import CONTEXT_MESSAGES, Conversation, Screening
from engine.extraction import as_typed
from engine.masking.readings import Readings
from engine.masking.spans import rewrite
from engine.settings import counts_in_settings, is_program_word, screened_settings
from engine.values.messages import Form, Leaf, Message, Part, PartKind, Role, Span, Style, moved

_TOKEN = re.compile(r'(?![{\["])(?=.*[0-9])(?!.*["=:]")\S{6,100}')
_BARE_NUMBER = re.compile(r'"?[0-9][0-9 ./-]{2,30}"?\s*')
_COUNTED_ID = re.compile(r"(?:call|toolu?|id)?[_-]?(?:abc|[a-z])?(?:[0-9]{1,3}(?:_[0-9]{1,2})?)?")
_AFTER_A_MARK = re.compile(r"(?<=[:,])")

# Takes the writer's role, a text and the texts before it.
Screen = Callable[[Role, str, Sequence[str]], Screening]


@dataclass(frozen=True)
class ScreenedCall:
    """Give its messages and settings to `Conversation.protect_call`."""

    messages: tuple[Message, ...]
    settings: Message | None
    # By position, the messages that were read this time, with a screening for each part that was.
    new: Mapping[int, Sequence[Screening]]


class History:
    """Each text is screened and scored once. What was found is kept in the conversation's state, without the text."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation

    def screen(
        self,
        messages: Sequence[Message],
        turn_index: int,
        settings: Mapping[str, Any] | None = None,
        *,
        again: bool = True,
        screen: Screen | None = None,
        earlier: Sequence[Message] = (),
    ) -> ScreenedCall:
        """Take in a call's messages, as the caller wrote them. Its `settings` are screened, but not scored.

        With `again`, a last message that is the user's is read even if it is known, since the same words may answer
        another question this time. `screen` stands in for `Conversation.screen`. `earlier` are screened messages
        that came just before and were not sent again, to read an answer with its question.
        """
        conversation = self.conversation
        screen = screen or (lambda _, text, previous: conversation.screen(text, turn_index, previous))
        tools = {part.call_id: part.name for message in messages for part in message.parts if part.name}
        screened: list[Message] = []
        new: dict[int, list[Screening]] = {}
        for position, message in enumerate(messages):
            is_turn = again and position == len(messages) - 1 and message.role is Role.USER
            recent = [*earlier, *screened[-CONTEXT_MESSAGES:]][-CONTEXT_MESSAGES:] if message.role is Role.USER else ()
            read = partial(screen, message.role)
            parts = []
            for part in message.as_parts:
                compact = _compact(_labelled(part, tools))
                place, text = _place(message.role, compact), compact.text
                spans = self._readings.get(place, text) if text.strip() else ()
                if spans is None or (is_turn and text.strip()):
                    previous = [each.text for each in recent if each.role in (Role.USER, Role.ASSISTANT)]
                    screening, found = self._read(compact, read, previous)
                    new.setdefault(position, []).append(screening)
                    if not any(span.form is Form.REDACTED for span in spans or ()):
                        self._readings.keep(place, text, spans := found)
                parts.append(self._with_spans(part, compact.by_leaf(spans or ())))
            screened.append(Message.of(message.role, parts))
        # A later message may have given away a blocked value in an earlier one.
        redacted = (conversation.redact(each) if at in new else each for at, each in enumerate(screened))
        return ScreenedCall(tuple(redacted), screened_settings(settings, self._aside) if settings else None, new)

    def note_reply(self, reply: Message) -> None:
        """When this restored reply comes back as history it is masked, but not scored: the model wrote it."""
        for part in reply.as_parts:
            compact = _compact(part)
            self._readings.keep(_place(Role.ASSISTANT, part), compact.text, compact.spans)
            if part.call_id:
                self._readings.keep("call id", part.call_id, ())

    @property
    def _readings(self) -> Readings:
        return Readings(self.conversation.state)

    @cached_property
    def _settings_place(self) -> str:
        """A town or firm in the settings has no span until its type is blocked, and must then be read again."""
        return " ".join(["settings", *sorted(self.conversation.policy.blocked_types)])

    def _read(
        self, part: Part, screen: Callable[[str, Sequence[str]], Screening], previous: Sequence[str]
    ) -> tuple[Screening, tuple[Span, ...]]:
        """The screening, and the spans that it found, in the part's text as it was typed."""
        text, shift = replace(part, leaves=tuple(map(_without_inner_quotes, part.leaves))).text, 0
        if part.kind is PartKind.TOOL_CALL and is_program_word(part.name, is_structure=True):
            text, shift = text[len(part.name) + 1 : -1], len(part.name) + 1
        elif part.label and not self._reads_as_value(label := f"{part.label}: ", text):
            text, shift = label + text, -len(label)
        elif part.name:
            text = part.name.replace("_", " ") + text[len(part.name) :]
        screening = screen(text, previous)
        return screening, moved(as_typed(screening.message, screening.entities), shift)

    def _reads_as_value(self, label: str, text: str) -> bool:
        """The detector takes "tone: formal" for a speaker and a line. Tried on a copy, so that it learns nothing."""
        trial = Conversation(self.conversation.policy, replace(self.conversation.state))
        spans = trial.screen_aside(label + text).spans
        return bool(spans) and all(span.end <= len(label) for span in spans)

    def _aside(self, leaf: Leaf) -> Leaf:
        if (spans := self._readings.get(self._settings_place, leaf.text)) is None:
            text = leaf.text.replace("_", " ") if leaf.style is Style.NAME else leaf.text
            counts = partial(counts_in_settings, self.conversation.policy, text)
            self._readings.keep(self._settings_place, leaf.text, spans := self.conversation.find_aside(text, counts))
        return self._redacted(leaf, spans)

    def _with_spans(self, part: Part, spans: Iterator[tuple[Span, ...]]) -> Part:
        leaves = zip(part.leaves, spans, strict=True)
        return Part(part.kind, tuple(self._redacted(*each) for each in leaves), self._safe_id(part.call_id))

    def _safe_id(self, call_id: str) -> str:
        """An id that the model did not give may hold anything, and need only match its result's."""
        if _COUNTED_ID.fullmatch(call_id) or self._readings.get("call id", call_id) is not None:
            return call_id
        # Mistral takes only nine letters and digits.
        return self._readings.digest("call id", call_id)[:9]

    def _redacted(self, leaf: Leaf, spans: tuple[Span, ...]) -> Leaf:
        def change(piece: str, span: Span) -> tuple[str, Span]:
            return piece if span.form is Form.REAL else self.conversation.policy.redaction(span.entity_type), span

        return replace(leaf, spans=spans).changed(Role.USER, lambda each: rewrite(each, change)) if spans else leaf


def _place(role: Role, part: Part) -> str:
    return role if role is Role.ASSISTANT else f"{role} {part.label}"


def _labelled(part: Part, tools: Mapping[str, str]) -> Part:
    """A result that is a bare number is read with its tool's name, such as get_ssn."""
    is_bare = part.kind is PartKind.TOOL_RESULT and _BARE_NUMBER.fullmatch(part.leaves[0].text)
    return replace(part, label=tools.get(part.call_id, "").replace("_", " ")) if is_bare else part


def _without_inner_quotes(leaf: Leaf) -> Leaf:
    """The detector would take a quote in a password for the end of its string."""
    is_token = leaf.style is Style.STRING and '"' in leaf.text and _TOKEN.fullmatch(leaf.text)
    return replace(leaf, text=leaf.text.replace('"', "#")) if is_token else leaf


def _compact(part: Part) -> Part:
    """JSON with one spacing, since a caller that parses a reply sends it back in its own."""
    if len(part.leaves) == 1:
        return part
    leaves = (
        replace(leaf, text=_AFTER_A_MARK.sub(" ", "".join(leaf.text.split()))) if leaf.style is Style.SYNTAX else leaf
        for leaf in part.leaves
    )
    return replace(part, leaves=tuple(leaves))

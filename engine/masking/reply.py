"""Reading a reply as it streams: blocked values are redacted and stand-ins turned back into real values."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from engine.detection import detect, find_blocked, unsettled_from
from engine.detection.tables import read_on_from
from engine.masking.pairs import Alias, Kind
from engine.masking.phrases import Terms
from engine.masking.rewriter import Rewriter
from engine.masking.shapes import in_same_style
from engine.masking.spans import Cover, merged, rewrite, splice
from engine.masking.tokens import tokenise, words_of
from engine.masking.variants import Variants
from engine.masking.vault import Found
from engine.values.entities import Entity
from engine.values.messages import Form, Message, Role, Span

# How much released text is read again with each chunk, for the label before a value.
_LOOK_BACK = 160
# More than this is held back only of something like a private key. It is read again once it has grown by a half.
_LONG_HOLD = 1000
_WORD_START = re.compile(r"(?<=\s)\S")
_HINTED_TYPES = {"AGE", "LOCATION", "SALARY", "FINANCIAL_AMOUNT"}


class _Edit(NamedTuple):
    # Its offsets are in the reply as the model wrote it.
    span: Span
    text: str


class ReplyReader:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._variants = Variants(rewriter.state.vault, rewriter.could_have_sent)
        self._raw = ""
        self._released = self._read_again_at = 0
        # What is read again with each chunk: the header of a table that is arriving, then the text from here.
        self._header, self._read_from = "", 0
        self._edits: list[_Edit] = []
        self._closed = False
        # Where the latest release began, and its edits.
        self._latest: tuple[int, list[_Edit]] = 0, []
        policy, state = rewriter.policy, rewriter.state
        self._hides_values = any(
            (state.triggered, policy.from_first_message, policy.always_hidden, state.hidden_by_hand, state.shared)
        )

    def feed(self, chunk: str) -> str:
        """Take the next chunk, and return the text that is now safe to show."""
        if self._closed:
            raise ValueError("This reply is already closed.")
        self._raw += chunk
        if len(self._raw) < self._read_again_at:
            self._latest = self._released, []
            return ""
        text = self._release()
        if (held := len(self._raw) - self._released) > _LONG_HOLD:
            self._read_again_at = len(self._raw) + held // 2
        return text

    def close(self) -> str:
        """End the reply, and return what was held back."""
        self._closed = True
        return self._release()

    @property
    def latest(self) -> Message:
        """What the latest `feed` or `close` returned, with its spans."""
        start, edits = self._latest
        moved = [_Edit(replace(span, start=span.start - start, end=span.end - start), text) for span, text in edits]
        return _edited(self._raw[start : self._released], moved)

    @property
    def message(self) -> Message:
        """The reply so far, restored. Once closed, it has been read again as a whole, by the full detector."""
        restored = _edited(self._raw[: self._released], self._whole_edits if self._closed else self._edits)
        return self._rewriter.find_values(restored) if self._closed else restored

    def findings(self, public: Sequence[str] = ()) -> dict[str, int]:
        """By type: the blocked values redacted, and other personal data that is neither the session's nor public."""
        if not self._closed:
            raise ValueError("Close the reply before asking for its findings.")
        spans = [edit.span for edit in self._whole_edits]
        counts = Counter(span.entity_type for span in spans if span.form is Form.REDACTED)
        held = [*spans, *self._rewriter.known_values(self._raw)]
        stretches = [Entity("", span.start, span.end, 1.0) for span in held]
        for terms in (self._rewriter.never_hidden, Terms(public)):
            stretches += [Entity("", start, end, 1.0) for start, end in terms.find(self._raw)]
        known = Cover((entity.start, entity.end) for entity in merged(stretches))
        counts.update(entity.entity_type for entity in self._detected if self._is_news(entity, known))
        return dict(counts)

    def __repr__(self) -> str:
        return f"ReplyReader(characters={len(self._raw)}, closed={self._closed})"

    def _is_news(self, entity: Entity, known: Cover) -> bool:
        """A known first name with an unknown surname is news; a known name with its title is not."""
        if not known.touches(entity.start, entity.end):
            return not (self._rewriter.is_redaction(self._raw[entity.start : entity.end]) or self._is_hint(entity))
        words = tokenise(self._raw[entity.start : entity.end])
        unknown = (word for word in words if not known.touches(entity.start + word.start, entity.start + word.end))
        return entity.entity_type in {"PERSON", "EMAIL_ADDRESS"} and any(len(word.key) > 4 for word in unknown)

    def _is_hint(self, entity: Entity) -> bool:
        """The model was told "age 17", so "she is 17 years old" is nothing new."""
        words = words_of(self._raw[entity.start : entity.end])
        said = set(filter(str.isdigit, words)) or set(words)
        return entity.entity_type in _HINTED_TYPES and any(said <= hint for hint in self._hints)

    @cached_property
    def _hints(self) -> list[set[str]]:
        values = self._rewriter.state.registry.values.values()
        return [set(words_of(hint)) for hint in set(map(self._rewriter.hint, values)) if hint]

    @cached_property
    def _detected(self) -> list[Entity]:
        policy = self._rewriter.policy
        return detect(
            self._raw, patterns=policy.patterns, min_confidence=policy.min_confidence, blocked=policy.blocked_types
        )

    @cached_property
    def _whole_edits(self) -> list[_Edit]:
        # A label may follow its value, and a policy's own blocked types need the full detector.
        blocked = [entity for entity in self._detected if entity.entity_type in self._rewriter.policy.blocked_types]
        return self._find_edits(self._raw, 0, blocked)

    def _release(self) -> str:
        start, offset = self._released, self._read_from - len(self._header)
        window = self._header + self._raw[self._read_from :]
        end = len(self._raw) if self._closed else max(offset + self._unsettled_from(window), start)
        edits: list[_Edit] = []
        self._latest = start, edits
        if end == start:
            return ""
        for span, text in self._find_edits(window, offset):
            if span.end > end:
                end = max(min(end, span.start), start)
                break
            if span.start >= start:
                edits.append(_Edit(span, text))
            elif span.end > start:
                # Its first characters, such as a currency sign, have been shown already.
                edits.append(_Edit(replace(span, start=start), text.removeprefix(self._raw[span.start : start])))
        self._edits += edits
        self._released = end
        if (look_back := self._window_start()) > self._read_from:
            self._header, position = read_on_from(window, look_back - offset)
            self._read_from = offset + position
        return splice(self._raw[start:end], ((span.start - start, span.end - start, text) for span, text in edits))

    def _window_start(self) -> int:
        if self._released <= _LOOK_BACK:
            return 0
        word = _WORD_START.search(self._raw, self._released - _LOOK_BACK, self._released - _LOOK_BACK // 2)
        return word.start() if word else self._released - _LOOK_BACK

    def _unsettled_from(self, window: str) -> int:
        state = self._rewriter.state
        starts = [unsettled_from(window), state.fingerprints.unfinished_from(window)]
        if self._hides_values:
            starts.append(state.vault.unfinished_from(window, self._rewriter.could_have_sent))
            starts.append(self._variants.unfinished_from(window))
        return min(starts)

    def _stand_ins(self, text: str) -> list[Found]:
        listed = self._rewriter.state.vault.find_stand_ins(text, self._rewriter.could_have_sent)
        return self._variants.with_listed(text, listed)

    def _find_edits(self, text: str, offset: int, also_blocked: Iterable[Entity] = ()) -> list[_Edit]:
        rewriter = self._rewriter
        stand_ins = self._stand_ins(text) if self._hides_values else []
        blocked = merged(self._blocked(text, stand_ins, also_blocked))
        redacted = Cover((entity.start, entity.end) for entity in blocked)
        edits = [
            _Edit(
                Span(offset + start, offset + end, alias.entity_type, Form.REAL, alias.value_id),
                _real(alias, text[start:end]),
            )
            for start, end, alias in stand_ins
            if not redacted.touches(start, end)
        ]
        for entity in blocked:
            span = Span(offset + entity.start, offset + entity.end, entity.entity_type, Form.REDACTED)
            edits.append(_Edit(span, rewriter.policy.redaction(entity.entity_type)))
        return sorted(edits, key=lambda edit: edit.span.start)

    def _blocked(self, text: str, stand_ins: list[Found], also_blocked: Iterable[Entity]) -> Iterable[Entity]:
        """Blocked values, leaving out a stand-in or redaction that only looks like one."""
        ours = Cover((start, end) for start, end, _ in stand_ins)
        for entity in (
            *find_blocked(text),
            *also_blocked,
            *self._rewriter.blocked_repeats(text, distinctive_only=True),
        ):
            value = text[entity.start : entity.end]
            is_ours = all(ours.holds(entity.start + word.start, entity.start + word.end) for word in tokenise(value))
            if not is_ours and not self._rewriter.is_redaction(value):
                yield entity


def _edited(raw: str, edits: list[_Edit]) -> Message:
    texts = {edit.span: edit.text for edit in edits}
    return rewrite(Message(Role.ASSISTANT, raw, tuple(texts)), lambda _, span: (texts[span], span))


def _real(alias: Alias, written: str) -> str:
    return alias.real if alias.kind == Kind.PLACEHOLDER else in_same_style(written, alias.stand_in, alias.real)

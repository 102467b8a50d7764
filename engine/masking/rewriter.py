"""Rewriting a stored message for the model or for an audit view. Nothing here changes the state."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from engine.masking.new_rules import NewRules
from engine.masking.pairs import Alias, Kind
from engine.masking.phrases import EitherTerms, Terms, terms_of
from engine.masking.spans import Cover, gaps, merged, rewrite
from engine.masking.spellings import FAMILIES
from engine.masking.state import SessionState
from engine.masking.tokens import TITLE, key_of, words_of
from engine.masking.variants import Variants
from engine.policies.policy import DEFAULT_REDACTION, Policy
from engine.risk.registry import Value
from engine.values.entities import ALWAYS_BLOCKED, Entity, Treatment, entity_type, subject_of
from engine.values.messages import Form, Message, Role, Span

# The type of a policy's always-hidden term that the detector has no type for.
HIDDEN_TERM = "HIDDEN_TERM"
# What screening leaves beside a name.
_AROUND_A_NAME = {*TITLE.split("|"), "s"}


class Rewriter:
    def __init__(self, policy: Policy, state: SessionState) -> None:
        self.policy = policy
        self.state = state
        self.always_hidden = terms_of(policy.always_hidden)
        self.never_hidden: Terms | EitherTerms = terms_of(policy.never_hidden)
        # Not through terms_of(), whose cache would outlive the session.
        self.hidden_by_hand = Terms(state.hidden_by_hand) if state.hidden_by_hand else terms_of(())
        self._lifted = Terms(state.lifted) if state.lifted and policy.allow_lifting else None
        if self._lifted:
            self.never_hidden = EitherTerms(terms_of(policy.never_hidden), self._lifted)

    @cached_property
    def new_rules(self) -> NewRules:
        return NewRules(self.policy, self.state)

    def is_blocked(self, kind: str, value_id: int | None) -> bool:
        others = self.state.also_found_as.get(value_id or 0, ())
        return any(subject.partition(".")[0] in self.policy.blocked_types for subject in (kind, *others))

    def hides(self, kind: str, value_id: int | None, text: str) -> bool:
        """Whether a value, written as `text`, is kept from the model now."""
        if self.is_blocked(kind, value_id) or self.is_always_hidden(value_id, text):
            return True
        if self.is_hidden_by_hand(value_id, text):
            return True
        if self.is_shared(value_id) or self.never_hidden.equals(text):
            return False
        return self.policy.hides(self.subject(kind, value_id), triggered=self.state.triggered)

    def hides_early(self, message: Message) -> bool:
        """Whether the message holds a value that is hidden because its type is, from the first message."""
        return bool(self.policy.from_first_message) and any(
            self.policy.hides(self.subject(span.entity_type, span.value_id), triggered=False)
            and self.hides(span.entity_type, span.value_id, piece)
            for piece, span in message.pieces()
            if span and span.form is Form.REAL
        )

    def is_shared(self, value_id: int | None) -> bool:
        return bool(self.policy.allow_sharing) and value_id in self.state.shared

    def subject(self, kind: str, value_id: int | None) -> str:
        """What the value is treated as: of all that it was found as, the one with the strictest rule."""
        value, policy = self.state.registry.values.get(value_id or 0), self.policy
        own = subject_of(kind, value.grain if value and value.entity_type == kind else "")
        if not (others := self.state.also_found_as.get(value_id or 0)):
            return own
        return max(
            (own, *others),
            key=lambda name: (policy.strictness(name), policy.treatment(name) is not Treatment.GENERALISE),
        )

    def hides_alias(self, alias: Alias) -> bool:
        return self.hides(alias.entity_type, alias.value_id, alias.real)

    def could_have_sent(self, alias: Alias) -> bool:
        """Whether the model may have seen the alias's stand-in. A value that is shared now was hidden before."""
        if alias.entity_type in self.policy.blocked_types:
            return False
        # A placeholder also stands in for a spelling that has no pseudonym.
        in_use = alias.kind == Kind.PLACEHOLDER or self.uses_pseudonym(alias.entity_type, alias.value_id)
        return in_use and (self.hides_alias(alias) or self.is_shared(alias.value_id))

    def uses_pseudonym(self, kind: str, value_id: int | None = None) -> bool:
        if (value := self.state.registry.values.get(value_id or 0)) and value.placeholder_only:
            return False
        treatment = self.policy.treatment(self.subject(kind, value_id))
        # A kept type still needs a stand-in for audit views, and gets its usual one.
        return (entity_type(kind).treatment if treatment is Treatment.KEEP else treatment) is Treatment.PSEUDONYM

    def is_redaction(self, text: str) -> bool:
        wordings = (DEFAULT_REDACTION, *self.policy.redactions.values())
        return any(text.strip("[]\\*.,") == wording.strip("[]") for wording in wordings)

    def blocked_repeats(self, text: str, *, distinctive_only: bool = False) -> list[Entity]:
        """Known blocked values. The distinctive ones are of the five types that no policy can change."""
        types = ALWAYS_BLOCKED if distinctive_only else self.policy.blocked_types
        return self.state.fingerprints.find(self.state.secret, text, types, distinctive_only=distinctive_only)

    def known_values(self, text: str, start: int = 0, end: int | None = None) -> list[Span]:
        """The known values in one stretch of a text, judged by that stretch alone."""
        stretch = text[start:end]
        found = self.state.vault.find_values(stretch, opens_message=start == 0, prefer=self.hides_alias)
        if not found:
            return []
        allowed = Cover(self.never_hidden.find(stretch))
        return [
            Span(start + left, start + right, alias.entity_type, Form.REAL, alias.value_id)
            for left, right, alias in found
            if self.is_blocked(alias.entity_type, alias.value_id) or not allowed.holds(left, right)
        ]

    def find_values(self, message: Message) -> Message:
        if message.parts:
            return message.changed(self.find_values)
        # Known values go first, since their spans take in the punctuation that belongs to them.
        return self._with_hidden_by_hand(self._with_known_values(self._without_lifted(message)))

    def _with_known_values(self, message: Message) -> Message:
        # Each find splits its stretch, which is then searched again. So the stretches left at the end are
        # the very ones that the last check sees, whatever is put under the spans.
        spans = list(message.spans)
        stretches = list(gaps(0, len(message.text), spans))
        while stretches:
            start, end = stretches.pop()
            if found := self.known_values(message.text, start, end):
                spans += found
                stretches += gaps(start, end, found)
        if len(spans) == len(message.spans):
            return message
        return replace(message, spans=tuple(sorted(spans, key=lambda span: span.start)))

    def redact(self, message: Message, also: Sequence[Entity] = ()) -> Message:
        """`also` are more stretches to redact, of a plain message."""
        if message.parts:
            return message.changed(self.redact)
        repeats = [*self.blocked_repeats(message.text, distinctive_only=True), *also]
        message = self._redact(message, [*self._retired(message), *repeats], Form.REDACTED_LATER)
        retired = self.state.registry.retired
        spans = (replace(span, value_id=None) if span.value_id in retired else span for span in message.spans)
        return replace(message, spans=tuple(spans))

    def for_model(self, message: Message) -> Message:
        def change(piece: str, span: Span) -> tuple[str, Span]:
            hidden = span.form is Form.REAL and self.hides(span.entity_type, span.value_id, piece)
            return self._replaced(piece, span) if hidden else (piece, span)

        return message.changed(lambda leaf: rewrite(self.for_agent(leaf), change))

    def for_officer(self, message: Message) -> Message:
        def change(piece: str, span: Span) -> tuple[str, Span]:
            return self._replaced(piece, span) if span.form is Form.REAL else (piece, span)

        return message.changed(lambda leaf: rewrite(self.for_agent(leaf), change))

    def stand_in_at(self, text: str, span: Span) -> str:
        piece = text if len(text) == span.end - span.start else text[span.start : span.end]
        return self._replaced(piece, span)[0] if span.form is Form.REAL else piece

    def is_hidden_by_hand(self, value_id: int | None, text: str) -> bool:
        hidden = self.state.hidden_by_hand
        return bool(hidden) and (value_id in hidden.values() or bool(self.hidden_by_hand.find(text)))

    def _without_lifted(self, message: Message) -> Message:
        if not (lifted := self._lifted):
            return message

        def stays(piece: str, span: Span) -> bool:
            return (
                span.form is not Form.REAL
                or not lifted.equals(piece)
                or self.hides(span.entity_type, span.value_id, piece)
            )

        return replace(message, spans=tuple(span for piece, span in message.pieces() if span and stays(piece, span)))

    def _with_hidden_by_hand(self, message: Message) -> Message:
        """A person chose these words, so they count in any context, and take in any value that they overlap."""
        if not self.state.hidden_by_hand:
            return message
        ids = {key_of(term): value_id for term, value_id in self.state.hidden_by_hand.items()}
        spans = list(message.spans)
        for start, end, key in self.hidden_by_hand.find_keys(message.text):
            first = bisect_right(spans, start, key=lambda span: span.end)
            last = bisect_left(spans, end, key=lambda span: span.start)
            touched = spans[first:last]
            if any(span.form is not Form.REAL or (span.start <= start and end <= span.end) for span in touched):
                continue
            value = self.state.registry.values[ids[key]]
            edges = [start, end, *(edge for span in touched for edge in (span.start, span.end))]
            spans[first:last] = [Span(min(edges), max(edges), value.entity_type, Form.REAL, value.value_id)]
        return replace(message, spans=tuple(spans))

    def is_always_hidden(self, value_id: int | None, text: str) -> bool:
        if not self.policy.always_hidden:
            return False
        value = self.state.registry.values.get(value_id or 0)
        return bool(self.always_hidden.find(text) or (value and self.always_hidden.find(value.value)))

    def for_agent(self, message: Message) -> Message:
        """The message with a span on every value, and without what may never be shown."""
        if message.parts:
            return message.changed(self.for_agent)
        repeats = self.blocked_repeats(message.text)
        message = self._redact(message, [*self._retired(message), *repeats], Form.REDACTED_LATER)
        message = self.find_values(self._under_new_patterns(message))
        if not self.policy.always_hidden:
            return message
        # A term added to the policy since this message was screened has no stand-in to be restored from.
        covered = Cover((span.start, span.end) for span in message.spans)
        terms = [
            Entity(HIDDEN_TERM, *at, 1.0) for at in self.always_hidden.find(message.text) if not covered.holds(*at)
        ]
        return self.find_values(self._redact(message, terms, Form.REDACTED_LATER)) if terms else message

    def new_matches(self, message: Message) -> list[Entity]:
        """What the policy's new patterns find in a message, where its spans do not already do as much."""
        # A caller's system message may hold a customer's record. The policy's own was never screened.
        if not self.new_rules.patterns or (message.role, message.text) == (Role.SYSTEM, self.policy.system_prompt):
            return []
        found = (entity for entity in self.new_rules.matches(message.text) if not self._is_settled(message, entity))
        return merged(found, lambda entity: self.policy.strictness(subject_of(entity.entity_type)))

    def _is_settled(self, message: Message, entity: Entity) -> bool:
        kind, piece = entity.entity_type, message.text[entity.start : entity.end]
        is_blocked = kind in self.policy.blocked_types
        if self.is_redaction(piece):
            return True
        if not is_blocked and Cover(self.never_hidden.find(message.text)).holds(entity.start, entity.end):
            return True
        # A kept type hides nothing, so it must not take the place of a value that a person hid.
        if not (wanted := self.policy.strictness(subject_of(kind))):
            return True
        enough = (
            span
            for span in message.spans
            if span.start < entity.end and entity.start < span.end
            if span.form is not Form.REAL
            or span.entity_type == kind
            or self.policy.strictness(self.subject(span.entity_type, span.value_id)) >= wanted
        )
        left = (words_of(message.text[start:end]) for start, end in gaps(entity.start, entity.end, enough))
        return all(map(_AROUND_A_NAME.issuperset, left))

    def _under_new_patterns(self, message: Message) -> Message:
        """A match gets its value's span. It is redacted if it is blocked, or is to be hidden and has no stand-in."""
        spans, redacted = list(message.spans), []
        for entity in self.new_matches(message):
            kind, start, end = entity.entity_type, entity.start, entity.end
            touched = [span for span in spans if span.start < end and start < span.end]
            known = self.state.vault.values_spelt(message.text[start:end], kind)
            is_apart = all(span.form is Form.REAL and start <= span.start and span.end <= end for span in touched)
            if known and is_apart and kind not in self.policy.blocked_types:
                value = self.state.registry.values[known[0]]
                is_hidden = self.hides(value.entity_type, value.value_id, value.value)
                if is_hidden or not touched:
                    spans = [span for span in spans if span not in touched]
                    spans.append(Span(start, end, value.entity_type, Form.REAL, value.value_id))
                if is_hidden or self.is_shared(value.value_id):
                    continue
            if self.hides(kind, None, message.text[start:end]):
                redacted.append(entity)
        if spans != list(message.spans):
            message = replace(message, spans=tuple(sorted(spans, key=lambda span: span.start)))
        return self._redact(message, redacted, Form.REDACTED_LATER)

    def _retired(self, message: Message) -> Iterator[Entity]:
        for span in message.spans:
            if span.form is Form.REAL and (blocked_type := self.state.registry.retired.get(span.value_id or 0)):
                yield Entity(blocked_type, span.start, span.end, 1.0)

    def _redact(self, message: Message, entities: Sequence[Entity], form: Form) -> Message:
        """Redact the entities, each together with any value that it overlaps."""
        if not entities:
            return message
        replaced = Cover((span.start, span.end) for span in message.spans if span.form is not Form.REAL)
        targets = [entity for entity in entities if not replaced.holds(entity.start, entity.end)]
        if not targets:
            return message
        targeted = Cover((entity.start, entity.end) for entity in merged(targets))
        kept = [span for span in message.spans if not targeted.touches(span.start, span.end)]
        swallowed = [Entity("", span.start, span.end, 0.0) for span in set(message.spans).difference(kept)]
        whole = merged([*targets, *swallowed], lambda entity: bool(entity.entity_type))
        redactions = {Span(entity.start, entity.end, entity.entity_type, form) for entity in whole}
        marked = replace(message, spans=tuple(sorted([*kept, *redactions], key=lambda span: span.start)))
        return rewrite(
            marked, lambda piece, span: (self.policy.redaction(span.entity_type) if span in redactions else piece, span)
        )

    def _replaced(self, piece: str, span: Span) -> tuple[str, Span]:
        kind, value_id, vault = span.entity_type, span.value_id, self.state.vault
        if self.is_blocked(kind, value_id) or value_id is None or value_id not in self.state.registry.values:
            return self.policy.redaction(kind), replace(span, form=Form.REDACTED, value_id=None)
        pseudonym = self._pseudonym(value_id, piece) if self.uses_pseudonym(kind, value_id) else None
        stand_in = pseudonym or vault.placeholder(value_id, self.hint(self.state.registry.values[value_id]))
        return stand_in, Span(span.start, span.end, kind, Form.STAND_IN, value_id)

    def _pseudonym(self, value_id: int, piece: str) -> str | None:
        vault = self.state.vault
        if listed := vault.pseudonym(value_id, piece):
            return listed
        variants = Variants(vault, lambda alias: alias.value_id == value_id, of_real=True).with_listed(piece, [])
        if variant := next((alias.stand_in for _, _, alias in variants if alias.real == piece), None):
            return variant
        # 84.5k has no pseudonym of its own, and goes as that of $84,500.
        value = self.state.registry.values[value_id]
        return vault.pseudonym(value_id, value.value) if value.entity_type in FAMILIES else None

    def hint(self, value: Value) -> str:
        """The value's coarse fact, if it is generalised and the fact gives away nothing that is hidden."""
        policy, hint = self.policy, value.hint
        if not hint or policy.treatment(self.subject(value.entity_type, value.value_id)) is not Treatment.GENERALISE:
            return ""
        if value.entity_type == "LOCATION" and policy.treatment("LOCATION.region") is not Treatment.KEEP:
            return ""
        others = (span for span in self.known_values(hint) if span.value_id != value.value_id)
        gives_away = any(self.hides(span.entity_type, span.value_id, hint[span.start : span.end]) for span in others)
        return "" if gives_away or self.always_hidden.find(hint) or self.hidden_by_hand.find(hint) else hint

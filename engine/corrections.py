"""What a person may overrule: a value that detection missed, a detection that is wrong, and a value that must go."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.detection.grains import split_by_grain
from engine.extraction import enter_value, retire_values
from engine.masking.fingerprints import code_length
from engine.masking.pairs import Kind
from engine.masking.phrases import Terms
from engine.masking.rewriter import HIDDEN_TERM, Rewriter
from engine.masking.spans import Cover
from engine.masking.stand_ins import StandInSource
from engine.masking.state import SessionState
from engine.masking.tokens import key_of
from engine.policies.policy import Policy
from engine.risk.registry import Value
from engine.values.entities import ENTITY_TYPES, Entity
from engine.values.messages import Form, Message

LONGEST = 200
_SHORT_NUMBER = re.compile(r"\d{1,4}")


class CannotCorrect(ValueError):
    """Its words are for the person who asked, and never hold the value."""


def types_to_hide_as(policy: Policy) -> list[str]:
    return list(dict.fromkeys([*ENTITY_TYPES, *(pattern.entity for pattern in policy.patterns)]))


def as_written(text: str, history: Sequence[Message]) -> str:
    """The selection, without loose punctuation, if it stands in the history as whole words."""
    text = text.strip().strip(',;:"“”').removesuffix(".")
    if len(text) > LONGEST:
        raise CannotCorrect(f"Select up to {LONGEST} characters.")
    if not key_of(text):
        raise CannotCorrect("Select some text with a letter or digit in it.")
    term = Terms([text])
    for message in history:
        redacted = Cover((span.start, span.end) for span in message.spans if span.form is not Form.REAL)
        if any(not redacted.touches(*at) for at in term.find(message.text)):
            return text
    raise CannotCorrect("That text is not in this conversation. Select whole words, without a blocked value.")


def hide(policy: Policy, state: SessionState, text: str, kind: str, history: Sequence[Message]) -> int:
    source = StandInSource(state.secret, state.vault, nearby=tuple(message.text for message in history))
    rewriter = Rewriter(policy, state)
    if rewriter.uses_pseudonym(kind) and _SHORT_NUMBER.fullmatch(key_of(text)):
        # In a reply, a made-up short number would pass for any number. A placeholder can be restored.
        kind = HIDDEN_TERM
    whole = Entity(kind, 0, len(text), 1.0, recognizer="marked by hand")
    first, *others = split_by_grain(text, whole)
    value_id = enter_value(rewriter, source, text, whole if others else replace(whole, grain=first.grain))
    earlier = {item.value: item.value_id for item in _parts_of(state, value_id)}
    state.hidden_by_hand = {**_without(state.hidden_by_hand, text), **earlier, text: value_id}
    state.lifted = _without(state.lifted, text)
    state.shared -= {value_id, *earlier.values()}
    return value_id


def _parts_of(state: SessionState, value_id: int) -> list[Value]:
    """The value, and its parts that are values of their own, as a surname that came before its full name is."""
    aliases = (alias for alias in state.vault.aliases if alias.value_id == value_id)
    parts = {alias.real_key for alias in aliases if alias.kind != Kind.RESTORE_ONLY}
    kind, values = state.registry.values[value_id].entity_type, state.registry.values.values()
    return [item for item in values if item.entity_type == kind and key_of(item.value) in parts]


def why_not_share(policy: Policy, state: SessionState, value_id: int) -> str | None:
    """In words for the person who would ask. None if the value may be shared."""
    value = state.registry.values.get(value_id)
    if not policy.allow_sharing:
        return "This session's policy does not let agents share a value."
    if value is None:
        return "That is not a value of this session. A blocked value is never shared."
    if Rewriter(policy, state).is_blocked(value.entity_type, value_id):
        return "This policy blocks that type, so it cannot be shared."
    rewriter = Rewriter(policy, state)
    if rewriter.is_always_hidden(value_id, value.value):
        return "This policy always hides that term, so it cannot be shared."
    own = {item.value_id for item in _parts_of(state, value_id)}
    if Terms([term for term, known in state.hidden_by_hand.items() if known not in own]).find(value.value):
        return "This overlaps other text that you hid by hand, so it stays hidden."
    return None


def share(policy: Policy, state: SessionState, value_id: int) -> None:
    if reason := why_not_share(policy, state, value_id):
        raise CannotCorrect(reason)
    state.shared |= {value_id, *(item.value_id for item in _parts_of(state, value_id) if item.superseded)}
    state.hidden_by_hand = {term: known for term, known in state.hidden_by_hand.items() if known not in state.shared}


def stop_sharing(state: SessionState, value_id: int) -> None:
    state.shared -= {value_id, *(item.value_id for item in _parts_of(state, value_id) if item.superseded)}


def block(state: SessionState, text: str, kind: str) -> None:
    if length := code_length(kind, text):
        state.code_lengths |= {length}
    else:
        state.fingerprints.add_by_hand(state.secret, kind, text)
    term = Terms([text])
    retire_values(state, {alias.value_id: kind for alias in state.vault.aliases if term.find(alias.real)})


def lift(policy: Policy, state: SessionState, value_id: int, text: str) -> None:
    """Only this wording is lifted: that "Will" is a verb says nothing of "Will Okafor"."""
    if not policy.allow_lifting:
        raise CannotCorrect("This session's policy does not let agents lift a detection.")
    value, key = state.registry.values.get(value_id), key_of(text)
    wordings = (alias.real_key for alias in state.vault.aliases if alias.value_id == value_id)
    if (
        value is None
        or not key
        or len(text) > LONGEST
        or not (key in wordings or value_id in state.vault.values_spelt(text, value.entity_type))
    ):
        raise CannotCorrect("That is not a detection that can be lifted. A blocked value never is.")
    if Rewriter(policy, state).is_blocked(value.entity_type, value_id):
        raise CannotCorrect("This policy blocks that type, so it cannot be lifted.")
    if Rewriter(policy, state).is_always_hidden(value_id, text):
        raise CannotCorrect("This policy always hides that term, so it cannot be lifted.")
    state.hidden_by_hand = _without(state.hidden_by_hand, text)
    if Rewriter(policy, state).is_hidden_by_hand(value_id, text):
        raise CannotCorrect("This overlaps other text that you hid by hand, so it stays hidden.")
    state.lifted = {**_without(state.lifted, text), text: value_id}


def _without(terms: dict[str, int], text: str) -> dict[str, int]:
    return {term: value_id for term, value_id in terms.items() if key_of(term) != key_of(text)}

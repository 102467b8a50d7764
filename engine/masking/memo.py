"""Results for old messages, kept until something changes that could change them.

A result depends on its message, the policy, the state's rules, and what the vault answered for each stretch that was
looked up. So a change of policy or rules drops every result, and a new value drops those that looked up a stretch in
which it could stand. A result that is dropped is worked out again in full.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Generic, TypeVar

from engine.masking.pairs import Alias, Kind
from engine.masking.rewriter import Rewriter
from engine.masking.spellings import FAMILIES, Family, identities, readings
from engine.masking.state import SessionState
from engine.masking.tokens import key_of, words_of
from engine.policies.policy import Policy
from engine.risk.registry import Value
from engine.values.messages import Message, Span

Result = TypeVar("Result")

# The vault and registry are compared piece by piece, and rewriting reads none of the others. Any other field is a rule.
_NOT_RULES = {"vault", "registry", "graph", "score", "trigger_turn", "replies_read", "readings"}
_RULES = [part.name for part in fields(SessionState) if part.name not in _NOT_RULES]


@dataclass(repr=False)
class _LookUps:
    stretches: set[str] = field(default_factory=set)
    # Something was worked out from the vault as a whole, so that any new value may change it.
    is_open: bool = False
    _letters: str | None = None
    _identities: dict[Family, set[str]] = field(default_factory=dict)

    def could_meet(self, keys: Sequence[str], spelt: dict[Family, set[str]]) -> bool:
        if self._letters is None:
            self._letters = " ".join("".join(words_of(stretch)) for stretch in self.stretches)
        if self.is_open or any(map(self._letters.__contains__, keys)):
            return True
        return any(not self._read_as(family).isdisjoint(new) for family, new in spelt.items())

    def _read_as(self, family: Family) -> set[str]:
        if family not in self._identities:
            found = (reading for stretch in self.stretches for _, reading in readings(stretch, {family}))
            self._identities[family] = {identity for reading in found for identity in reading.identities}
        return self._identities[family]


class _Watched(Rewriter):
    """Notes what it asks of the vault."""

    look_ups: _LookUps

    def known_values(self, text: str, start: int = 0, end: int | None = None) -> list[Span]:
        self.look_ups.stretches.add(text[start:end])
        return super().known_values(text, start, end)

    def _pseudonym(self, value_id: int, piece: str) -> str | None:
        # A spelling that the vault lists keeps its stand-in. Any other takes after the closest one.
        listed = self.state.vault.with_real(key_of(piece))
        self.look_ups.is_open |= not any(alias.value_id == value_id and alias.real == piece for alias in listed)
        return super()._pseudonym(value_id, piece)


class Memo(Generic[Result]):
    """For one session and one kind of work. It holds real values, and only the results of its last use."""

    def __init__(self) -> None:
        # By text, which is far quicker to hash than a message.
        self._results: dict[str, tuple[Message, Result, _LookUps]] = {}
        self._basis: tuple[Policy, SessionState] | None = None
        self._lock = threading.Lock()
        self.characters = 0

    def results(
        self,
        policy: Policy,
        state: SessionState,
        work: Callable[[Rewriter, Message], Result],
        messages: Sequence[Message],
    ) -> list[Result]:
        """What `work` would give for each message now."""
        rewriter, results = _Watched(policy, state), []
        with self._lock:
            earlier, self._results = self._still_true(rewriter), {}
            self._basis = policy, state.snapshot()
            for message in messages:
                if (known := earlier.get(message.text)) is None or (known[0] is not message and known[0] != message):
                    ids = {span.value_id for span in message.spans if span.value_id is not None}
                    is_open = bool(rewriter.new_rules.patterns) or not ids <= state.registry.values.keys()
                    rewriter.look_ups = _LookUps(is_open=is_open)
                    known = earlier[message.text] = message, work(rewriter, message), rewriter.look_ups
                self._results[message.text] = known
                results.append(known[1])
            self.characters = sum(len(message.text) for message in messages)
        return results

    def _still_true(self, rewriter: Rewriter) -> dict[str, tuple[Message, Result, _LookUps]]:
        if self._basis is None or self._basis[0] != rewriter.policy:
            return {}
        new = _added_aliases(self._basis[1], rewriter.state)
        if not new:
            return {} if new is None else self._results
        # Tokens run together, so that a key is found whatever stood between them.
        keys = list({alias.real_key.replace(" ", "") for alias in new if alias.kind != Kind.PLACEHOLDER})
        spelt: dict[Family, set[str]] = {}
        for alias in new:
            if alias.kind == Kind.PLACEHOLDER and (own := identities(alias.entity_type, alias.real)):
                spelt.setdefault(FAMILIES[alias.entity_type], set()).update(own)
        return {text: known for text, known in self._results.items() if not known[2].could_meet(keys, spelt)}


def _added_aliases(old: SessionState, new: SessionState) -> list[Alias] | None:
    """None if the state changed in any other way that rewriting can see."""
    if any(getattr(old, name) != getattr(new, name) for name in _RULES) or old.registry.retired != new.registry.retired:
        return None
    for value_id, was in old.registry.values.items():
        now = new.registry.values.get(value_id)
        if now != was and (now is None or _uncounted(now) != _uncounted(was)):
            return None
    known = len(old.vault.aliases)
    return new.vault.aliases[known:] if new.vault.aliases[:known] == old.vault.aliases else None


def _uncounted(value: Value) -> Value:
    return value._replace(first_turn=None, start=0, end=0, count=0, superseded=False)

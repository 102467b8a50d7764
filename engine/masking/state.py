"""Everything that the engine remembers of a session. It holds no history and no blocked value."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from engine.masking.fingerprints import Fingerprints
from engine.masking.vault import Vault
from engine.risk.graph import Graph
from engine.risk.registry import Registry
from engine.risk.score import Band, band_of
from engine.risk.triggers import TriggerReason

FORMAT_VERSION = 1


@dataclass(repr=False)
class SessionState:
    # Keys the hashes of blocked values, and seeds the stand-ins.
    secret: str = field(default_factory=lambda: secrets.token_hex(32))
    registry: Registry = field(default_factory=Registry)
    graph: Graph = field(default_factory=Graph)
    vault: Vault = field(default_factory=Vault)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    score: float = 0.0
    trigger_turn: int | None = None
    trigger_reason: TriggerReason | None = None
    # Corrections, from the text as it was written to its value's id. Each is replaced whole, never changed.
    hidden_by_hand: dict[str, int] = field(default_factory=dict)
    lifted: dict[str, int] = field(default_factory=dict)
    # The ids of the values that a person chose to send in clear.
    shared: frozenset[int] = frozenset()
    # By a value's id, the other types or grains that it was found as. Replaced whole, like the corrections.
    also_found_as: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # How many digits each security code has that a person hid. Nothing else of one may be kept.
    code_lengths: frozenset[int] = frozenset()
    # Marks of the patterns and blocks under which every text so far was screened. None until there is one.
    rules_throughout: frozenset[str] | None = None
    # Marks of the replies that have been searched for a type that was blocked later.
    replies_read: frozenset[str] = frozenset()
    # For a history that the caller keeps: where the values stand in each text, by a keyed hash of it. Replaced whole.
    readings: dict[str, list[list[Any]]] = field(default_factory=dict)

    @property
    def band(self) -> Band:
        return band_of(self.score)

    @property
    def triggered(self) -> bool:
        return self.trigger_reason is not None

    def types(self) -> set[str]:
        """Those of the graph, and those that its values were also found as."""
        return {*self.graph.nodes, *(name.partition(".")[0] for names in self.also_found_as.values() for name in names)}

    def distinct_values(self) -> int:
        return self.registry.distinct() + len(self.fingerprints)

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """A draft to change, kept only if the block succeeds. A snapshot taken earlier is not affected."""
        draft = self.copy()
        yield draft
        for part in fields(self):
            setattr(self, part.name, getattr(draft, part.name))

    def copy(self) -> Self:
        return replace(
            self,
            registry=self.registry.copy(),
            graph=self.graph.copy(),
            vault=self.vault.copy(),
            fingerprints=self.fingerprints.copy(),
        )

    def snapshot(self) -> Self:
        """The state as it is now, whatever comes later. It leaves out the vault's index, so many can be kept."""
        return replace(self, vault=Vault(self.vault.aliases, self.vault.words))

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "secret": self.secret,
            "registry": self.registry.to_dict(),
            "graph": self.graph.to_dict(),
            "vault": self.vault.to_dict(),
            "fingerprints": self.fingerprints.to_dict(),
            "score": self.score,
            "trigger_turn": self.trigger_turn,
            "trigger_reason": self.trigger_reason.value if self.trigger_reason else None,
            "hidden_by_hand": dict(self.hidden_by_hand),
            "lifted": dict(self.lifted),
            "shared": sorted(self.shared),
            "also_found_as": [[value_id, *subjects] for value_id, subjects in self.also_found_as.items()],
            "code_lengths": sorted(self.code_lengths),
            "rules_throughout": None if self.rules_throughout is None else sorted(self.rules_throughout),
            "replies_read": sorted(self.replies_read),
        } | ({"readings": self.readings} if self.readings else {})

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        if data.get("version") != FORMAT_VERSION:
            raise ValueError(f"This is not a session state of format version {FORMAT_VERSION}.")
        return cls(
            data["secret"],
            Registry.from_dict(data["registry"]),
            Graph.from_dict(data["graph"]),
            Vault.from_dict(data["vault"]),
            Fingerprints.from_dict(data["fingerprints"]),
            data["score"],
            data["trigger_turn"],
            TriggerReason(data["trigger_reason"]) if data["trigger_reason"] else None,
            dict(data.get("hidden_by_hand", {})),
            dict(data.get("lifted", {})),
            frozenset(data.get("shared", ())),
            {value_id: tuple(subjects) for value_id, *subjects in data.get("also_found_as", ())},
            frozenset(data.get("code_lengths", ())),
            # An older state does not say what its texts were screened under, so every rule counts as new.
            None if (rules := data.get("rules_throughout", ())) is None else frozenset(rules),
            frozenset(data.get("replies_read", ())),
            dict(data.get("readings", {})),
        )

    def __repr__(self) -> str:
        return f"SessionState(score={self.score}, triggered={self.triggered}, values={len(self.registry.values)})"

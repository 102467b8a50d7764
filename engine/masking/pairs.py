"""One way of writing a value, beside what stands in for it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from engine.masking.tokens import key_of


class Kind(StrEnum):
    # The value, a distinctive part of it, or another format of it: hidden, and restored.
    PSEUDONYM = "pseudonym"
    # A part too common to hide alone, such as "New" of "New Haven". Its stand-in is still restored.
    RESTORE_ONLY = "echo"  # as saved sessions spell it
    PLACEHOLDER = "placeholder"


@dataclass(slots=True, repr=False)
class Pair:
    real: str
    stand_in: str
    kind: Kind = Kind.PSEUDONYM
    real_key: str = field(init=False)
    stand_in_key: str = field(init=False)

    def __post_init__(self) -> None:
        self.real_key, self.stand_in_key = key_of(self.real), key_of(self.stand_in)

    def __repr__(self) -> str:
        return f"Pair({self.kind})"


class Alias(NamedTuple):
    """A pair as the vault keeps it."""

    value_id: int
    entity_type: str
    kind: str
    real: str
    stand_in: str
    # The keys are stored, so that loading a state tokenises nothing.
    real_key: str
    stand_in_key: str

    def __repr__(self) -> str:
        return f"Alias({self.value_id}, {self.entity_type}, {self.kind})"

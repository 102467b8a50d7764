"""One way of writing a value, beside what stands in for it."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    # The value, a distinctive part of it, or another format of it: hidden, and restored.
    PSEUDONYM = "pseudonym"
    # A part too common to hide alone, such as "New" of "New Haven". Its stand-in is still restored.
    ECHO = "echo"
    PLACEHOLDER = "placeholder"


class Pair(NamedTuple):
    real: str
    stand_in: str
    kind: Kind = Kind.PSEUDONYM

    def __repr__(self) -> str:
        return f"Pair({self.kind})"

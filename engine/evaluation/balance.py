"""Values hidden beside facts kept. Either alone is easy: send nothing, or send everything."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Balance:
    values: int = 0
    hidden: int = 0
    facts: int = 0
    kept: int = 0
    conversations: int = 0
    faultless: int = 0
    # They quote the file.
    mistakes: list[str] = field(default_factory=list, repr=False)

    def add(self, hidden: Sequence[bool], kept: Sequence[bool]) -> None:
        """One conversation: whether each of its values was hidden, and each of its facts kept."""
        self.values += len(hidden)
        self.hidden += sum(hidden)
        self.facts += len(kept)
        self.kept += sum(kept)
        self.conversations += 1
        self.faultless += all(hidden) and all(kept)

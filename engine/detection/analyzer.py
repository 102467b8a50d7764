from collections.abc import Sequence

from engine.detection.rules import blocked_rules, other_rules
from engine.entities import Entity


def analyze(text: str, previous: Sequence[str]) -> list[Entity]:
    return [*blocked_rules().find(text), *other_rules().find(text)]

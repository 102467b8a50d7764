"""What becomes of one message."""

from enum import StrEnum


class Decision(StrEnum):
    PASS = "PASS"
    PSEUDONYMIZE = "PSEUDONYMIZE"
    BLOCK = "BLOCK"


def decide(*, holds_blocked_value: bool, triggered: bool) -> Decision:
    if holds_blocked_value:
        return Decision.BLOCK
    return Decision.PSEUDONYMIZE if triggered else Decision.PASS

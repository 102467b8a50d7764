"""What becomes of one message."""

from enum import StrEnum


class Decision(StrEnum):
    PASS = "PASS"
    PSEUDONYMIZE = "PSEUDONYMIZE"
    BLOCK = "BLOCK"


def decide(*, holds_blocked_value: bool, triggered: bool, hidden_early: bool = False) -> Decision:
    """`hidden_early` says that the message holds a value which the policy hides from the first message."""
    if holds_blocked_value:
        return Decision.BLOCK
    return Decision.PSEUDONYMIZE if triggered or hidden_early else Decision.PASS

from dataclasses import dataclass, field

from engine import Conversation
from sessions_app.models import ProviderRequest


@dataclass(frozen=True)
class News:
    """Values that have just come to be known to have left."""

    # Their types, by `clear_key`.
    values: dict[str, str]
    # The keys of those that point at one person.
    identifying: set[str]
    # The request that is about to carry them. None if they left earlier, and were recognised only now.
    request: ProviderRequest | None
    conversation: Conversation
    # The session's figures without them.
    exposure_before: float
    identifying_before: int
    # For those that left earlier: the number of the last request that carried each.
    last_requests: dict[str, int] = field(default_factory=dict)

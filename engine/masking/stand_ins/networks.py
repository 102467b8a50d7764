"""IP addresses, from the ranges that are reserved for documentation."""

import re
from ipaddress import IPv6Address

from engine.masking.pairs import Pair
from engine.masking.spans import splice
from engine.masking.stand_ins.source import StandInSource, WouldMislead

_DOCUMENTATION_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
# After this many tries they are taken to be full.
_TRIES = 24
# That an address is on a home network, or was never given one, is often the answer.
_LOCAL_NETWORK = re.compile(r"10(?=\.)|192\.168(?=\.)|169\.254(?=\.)|172\.(?:1[6-9]|2\d|3[01])(?=\.)")


def ip_address(source: StandInSource, value: str) -> list[Pair]:
    random = source.random
    if value.count(":") > 1:
        try:
            IPv6Address(value)
        except ValueError:
            raise WouldMislead from None
        return [Pair(value, f"2001:db8:{random.getrandbits(16):x}::{random.getrandbits(16):x}")]
    if not (address := re.search(r"\d{1,4}(?:\.\d{1,4})+", value)):
        raise WouldMislead
    # 198.18.0.0/15 is reserved too, for benchmarks, and is far larger.
    network = random.choice(_DOCUMENTATION_NETWORKS) if source.attempt < _TRIES else "198.18"
    fixed = (local[0] if (local := _LOCAL_NETWORK.match(address[0])) else network).split(".")

    def octet(position: int, real: str) -> str:
        if int(real) > 255:
            return str(random.randint(256, 999))
        return fixed[position] if position < len(fixed) else str(random.randint(1, 254))

    other = ".".join(octet(position, real) for position, real in enumerate(address[0].split(".")))
    return [Pair(value, splice(value, [(*address.span(), other)])), Pair(address[0], other)]

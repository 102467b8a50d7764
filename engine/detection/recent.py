"""The findings in the last few long texts, since one is often screened again: after its preview, or after a clash.

Only types and offsets are kept, under a hash whose key never leaves this process.
"""

import hmac
import secrets
import time
from collections.abc import Callable, Sequence
from threading import Lock

from engine.values.entities import Entity

SHORTEST = 5_000
MOST_TEXTS = 8
# An operator's recognizer may read a list that changes.
LASTS_SECONDS = 300

_key = secrets.token_bytes(32)
_found: dict[bytes, tuple[float, list[Entity]]] = {}
_lock = Lock()


def unless_recent(
    analyze: Callable[[str, Sequence[str]], list[Entity]], text: str, previous: Sequence[str]
) -> list[Entity]:
    """What `analyze` gives, which depends on no policy or session."""
    if len(text) < SHORTEST:
        return analyze(text, previous)
    digest = hmac.digest(_key, ascii([text, *previous]).encode(), "sha256")
    until, findings = _found.get(digest, (0.0, []))
    if time.monotonic() < until:
        return findings
    findings = analyze(text, previous)
    # With the rest of the text, any hash would give a security code away.
    if all(found.entity_type != "CARD_SECURITY_CODE" for found in findings):
        with _lock:
            _found.pop(digest, None)
            _found[digest] = time.monotonic() + LASTS_SECONDS, findings
            if len(_found) > MOST_TEXTS:
                del _found[next(iter(_found))]
    return findings


def forget_findings() -> None:
    with _lock:
        _found.clear()

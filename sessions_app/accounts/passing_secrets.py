"""Secrets that a cookie or a sign-in's data holds between two steps: encrypted, and of no use after ten minutes."""

import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from cryptography.exceptions import InvalidTag

from sessions_app.models import Key

LIFETIME_SECONDS = 10 * 60


def seal(value: Any, place: str) -> str:
    sealed = Key.cipher(Key.Purpose.SECRETS).seal([time.time() + LIFETIME_SECONDS, value], place)
    return urlsafe_b64encode(sealed).decode().rstrip("=")


def unseal(sealed: str | None, place: str) -> Any:
    """None if it is missing, altered or too old."""
    if not sealed:
        return None
    try:
        until, value = Key.cipher(Key.Purpose.SECRETS).open(urlsafe_b64decode(f"{sealed}=="), place)
    except (InvalidTag, ValueError):
        return None
    return value if time.time() < until else None

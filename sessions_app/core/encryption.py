"""Authenticated encryption, and wrapping keys under the master key."""

import hashlib
import hmac
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings
from django.db import connection, transaction

from sessions_app.core import master_keys

FORMAT = b"\x01"
NONCE_BYTES = 12


class Cipher:
    """AES-256-GCM. `place` names where a sealed value belongs, so that one moved elsewhere does not open."""

    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def seal_bytes(self, plain: bytes, place: str) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return FORMAT + nonce + self._aes.encrypt(nonce, plain, FORMAT + place.encode())

    def open_bytes(self, sealed: bytes | memoryview, place: str) -> bytes:
        version, nonce, body = sealed[:1], sealed[1 : 1 + NONCE_BYTES], sealed[1 + NONCE_BYTES :]
        return self._aes.decrypt(nonce, body, bytes(version) + place.encode())

    def seal(self, value: Any, place: str) -> bytes:
        return self.seal_bytes(json.dumps(value, separators=(",", ":")).encode(), place)

    def open(self, sealed: bytes | memoryview, place: str) -> Any:
        return json.loads(self.open_bytes(sealed, place))


_known_masters: dict[tuple[str, str, Path], list[Cipher]] = {}


def new_wrapped_key(place: str, key: bytes | None = None) -> bytes:
    """Call it in the transaction that stores the result, so that a rotation waits for that."""
    if connection.vendor == "postgresql" and not settings.CAMP_MASTER_KEY:
        connection.cursor().execute("SELECT pg_advisory_xact_lock_shared(hashtext('camp master key'))")
    return master_ciphers()[0].seal_bytes(key or AESGCM.generate_key(256), place)


@contextmanager
def no_key_being_wrapped() -> Iterator[None]:
    """Wait for the transactions that have wrapped a key, and hold back new ones. SQLite runs one at a time anyway."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_xact_lock(hashtext('camp master key'))")
        yield


def unwrap_key(wrapped: bytes | memoryview, place: str) -> bytes:
    """Reads the key file only on meeting a master key that is new to this process."""
    source = (settings.CAMP_MASTER_KEY, settings.CAMP_OTHER_MASTER_KEYS, settings.CAMP_DATA_DIR)
    known = _known_masters.get(source, [])
    if key := open_with_any(known, wrapped, place):
        return key
    # Earlier ones stay, for a row that was read just before it was rewrapped.
    known = _known_masters[source] = list(dict.fromkeys(master_ciphers() + known))
    if key := open_with_any(known, wrapped, place):
        return key
    raise InvalidTag


def open_with_any(masters: list[Cipher], wrapped: bytes | memoryview, place: str) -> bytes | None:
    for master in masters:
        with suppress(InvalidTag, ValueError):
            return master.open_bytes(wrapped, place)
    return None


def master_ciphers() -> list[Cipher]:
    """The master key that wraps, and then the others that are accepted."""
    return [_cipher(secret) for secret in master_keys.accepted()]


class SigningSecret:
    """Django's SECRET_KEY. It follows from the first master key; set-up stores it, so that it outlasts a rotation."""

    stored: bytes | None = None

    def __str__(self) -> str:
        return (self.stored or first_signing_key()).hex()


def first_signing_key() -> bytes:
    return hmac.digest(_stretch(master_keys.accepted()[0]), b"signing", "sha256")


@cache
def _cipher(secret: str) -> Cipher:
    return Cipher(_stretch(secret))


@cache
def _stretch(secret: str) -> bytes:
    """CAMP_MASTER_KEY may be a passphrase."""
    return hashlib.scrypt(secret.encode(), salt=b"camp master key", n=2**14, r=8, p=1, dklen=32)

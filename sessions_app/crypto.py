"""Authenticated encryption, and the master key that wraps every other key."""

import hashlib
import hmac
import json
import os
import secrets
from functools import lru_cache
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

FORMAT = b"\x01"
NONCE_BYTES = 12
SHORTEST_MASTER_KEY = 16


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


def new_wrapped_key(place: str) -> bytes:
    return Cipher(_master_key()).seal_bytes(AESGCM.generate_key(256), place)


def unwrap_key(wrapped: bytes | memoryview, place: str) -> bytes:
    return Cipher(_master_key()).open_bytes(wrapped, place)


class SigningSecret:
    """Django's SECRET_KEY. It follows from the master key, which does not exist until the first start."""

    def __str__(self) -> str:
        return hmac.new(_master_key(), b"signing", "sha256").hexdigest()


def master_key_file() -> Path:
    return settings.CAMP_DATA_DIR / "master.key"


def create_master_key_if_missing() -> None:
    if settings.CAMP_MASTER_KEY or master_key_file().exists():
        return
    with open(master_key_file(), "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(secrets.token_urlsafe(32) + "\n")
        file.flush()
        os.fsync(file.fileno())


def _master_key() -> bytes:
    return _load_master_key(settings.CAMP_MASTER_KEY, master_key_file())


@lru_cache(maxsize=2)
def _load_master_key(given: str, file: Path) -> bytes:
    try:
        secret = (given or file.read_text()).strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot read the master key in {file} ({error.strerror}). Put the file back, or set CAMP_MASTER_KEY."
        ) from None
    if len(secret) < SHORTEST_MASTER_KEY:
        source = "CAMP_MASTER_KEY" if given else file
        raise ImproperlyConfigured(f"The master key in {source} has fewer than {SHORTEST_MASTER_KEY} characters.")
    # Stretched, because CAMP_MASTER_KEY may be a passphrase.
    return hashlib.scrypt(secret.encode(), salt=b"camp master key", n=2**14, r=8, p=1, dklen=32)

from typing import Any

from django.db import models

from sessions_app.core.encryption import Cipher, unwrap_key

_secrets: dict[str, bytes] = {}
_ciphers: dict[str, Cipher] = {}


class Key(models.Model):
    """A key for one purpose, wrapped by the master key."""

    class Purpose(models.TextChoices):
        AUDIT = "audit"
        # Text on its way through the broker or the channel layer.
        TRANSIT = "transit"
        # Providers' keys, policies' hidden terms and the secrets of signing in.
        SECRETS = "secrets"
        PERSON_INDEX = "person_index"
        PROMPTS = "prompts"
        # Django's SECRET_KEY.
        SIGNING = "signing"

    purpose = models.CharField(primary_key=True, max_length=20)
    wrapped = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.purpose} key"

    def save(self, *args: Any, **options: Any) -> None:
        super().save(*args, **options)
        _secrets.pop(self.purpose, None)
        _ciphers.pop(self.purpose, None)

    def unwrap(self) -> bytes:
        return unwrap_key(self.wrapped, self.purpose)

    @classmethod
    def secret(cls, purpose: Purpose) -> bytes:
        """A key's own bytes never change, since rotation only rewraps, so a process reads each one once."""
        if purpose not in _secrets:
            _secrets[purpose] = cls.objects.get(purpose=purpose).unwrap()
        return _secrets[purpose]

    @classmethod
    def cipher(cls, purpose: Purpose) -> Cipher:
        if purpose not in _ciphers:
            _ciphers[purpose] = Cipher(cls.secret(purpose))
        return _ciphers[purpose]

from django.db import models

from sessions_app.crypto import Cipher, unwrap_key


class Key(models.Model):
    """A key for one purpose, wrapped by the master key."""

    class Purpose(models.TextChoices):
        AUDIT = "audit"
        # Text on its way through the broker or the channel layer.
        TRANSIT = "transit"
        # Providers' keys and policies' hidden terms.
        SECRETS = "secrets"

    purpose = models.CharField(primary_key=True, max_length=20)
    wrapped = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.purpose} key"

    def unwrap(self) -> bytes:
        return unwrap_key(self.wrapped, self.purpose)

    @classmethod
    def cipher(cls, purpose: Purpose) -> Cipher:
        return Cipher(cls.objects.get(purpose=purpose).unwrap())

from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.keys import Key


class Identity(models.Model):
    """Whom an account belongs to at an identity provider. Such an account never signs in by password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="identity")
    issuer = models.TextField()
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_identity")]

    def __str__(self) -> str:
        return f"identity of user {self.pk}"


class Authenticator(models.Model):
    """A local account's TOTP app, and its unused recovery codes."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="authenticator"
    )
    sealed_secret = models.BinaryField()
    # The 30-second step of the last code that was accepted. No code up to it works again, in any process.
    last_step = models.BigIntegerField()
    recovery_digests = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"authenticator of user {self.pk}"

    @property
    def secret(self) -> str:
        return str(Key.cipher(Key.Purpose.SECRETS).open(self.sealed_secret, f"TOTP secret {self.pk}"))

    @secret.setter
    def secret(self, secret: str) -> None:
        self.sealed_secret = Key.cipher(Key.Purpose.SECRETS).seal(secret, f"TOTP secret {self.pk}")


class PasswordAllowance(models.Model):
    """Lets one account use its password for a while, although password sign-in is switched off."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"password allowance of user {self.pk}"

    @classmethod
    def in_force(cls) -> models.QuerySet["PasswordAllowance"]:
        return cls.objects.filter(until__gt=timezone.now())

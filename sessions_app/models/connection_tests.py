from typing import Any

from django.db import models

from sessions_app.models.keys import Key
from sessions_app.models.sessions import ChatSession


class ConnectionTest(models.Model):
    """The settings that a test is to use, which may be saved nowhere else. Deleted once it has ended."""

    session = models.OneToOneField(ChatSession, models.CASCADE, primary_key=True, related_name="+")
    sealed_settings = models.BinaryField()

    def __str__(self) -> str:
        return f"Connection test {self.pk}"

    @property
    def settings(self) -> dict[str, Any]:
        return dict(Key.cipher(Key.Purpose.SECRETS).open(self.sealed_settings, f"test {self.pk}"))

    @settings.setter
    def settings(self, settings: dict[str, Any]) -> None:
        self.sealed_settings = Key.cipher(Key.Purpose.SECRETS).seal(settings, f"test {self.pk}")

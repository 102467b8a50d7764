import hmac
from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.db import models

from sessions_app.models.keys import Key
from sessions_app.models.teams import Team

OPENING_WORDS = 3


class Wording(NamedTuple):
    name: str
    description: str
    text: str

    def __repr__(self) -> str:
        return "<Wording>"


class SavedPrompt(models.Model):
    """Text to begin a message with. It is its owner's, or a team's, or with neither everyone's."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="prompts")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="prompts")
    sealed_wording = models.BinaryField()
    # A keyed hash of the first words, by which the query that loads a session tells whether a message may begin so.
    opening = models.CharField(max_length=64, db_index=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(owner=None) | models.Q(team=None), name="one_audience")
        ]

    def __str__(self) -> str:
        return f"Prompt {self.pk}"

    @cached_property
    def wording(self) -> Wording:
        return Wording(*Key.cipher(Key.Purpose.PROMPTS).open(self.sealed_wording, self._place))

    def write(self, wording: Wording) -> None:
        """Set the owner or team first: the text opens for that audience only."""
        self.wording = wording
        self.sealed_wording = Key.cipher(Key.Purpose.PROMPTS).seal(wording, self._place)
        before, field, _ = wording.text.partition("{{")
        # A word that runs into a field is another word once that is filled in.
        words = (before + field).split()[: -1 if field else None]
        self.opening = _digest(words[:OPENING_WORDS])

    @staticmethod
    def openings_of(message: str) -> list[str]:
        """A prompt that the message begins with has one of these, unless it begins with a field."""
        words = message.split(maxsplit=OPENING_WORDS)
        return [_digest(words[: count + 1]) for count in range(OPENING_WORDS)]

    @property
    def audience(self) -> str:
        if self.owner:
            return f"{self.owner.username} only"
        return f"Team {self.team}" if self.team else "Everyone"

    @property
    def _place(self) -> str:
        return f"prompt {self.owner_id} {self.team_id}"


def _digest(words: list[str]) -> str:
    text = " ".join(["opening", *words]).encode(errors="ignore")
    return hmac.new(Key.secret(Key.Purpose.PERSON_INDEX), text, "sha256").hexdigest()

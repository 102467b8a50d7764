import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from django.conf import settings
from django.db import models

import engine
from sessions_app.models.connections import Connection
from sessions_app.models.keys import Key
from sessions_app.models.teams import Team


@lru_cache(maxsize=64)
def parsed_rules(as_json: str) -> engine.Policy:
    return engine.Policy.from_dict(json.loads(as_json))


class Policy(models.Model):
    name = models.CharField(max_length=80, unique=True)
    is_default = models.BooleanField(default=False)
    # None means the provider in the CAMP_LLM_ settings.
    provider = models.ForeignKey(Connection, models.PROTECT, null=True, related_name="policies")
    # None means everybody.
    teams = models.ManyToManyField(Team, related_name="policies")
    # Days after a session's last message. None keeps it for good.
    retention_days = models.PositiveIntegerField(null=True)
    # No new session starts under it. Those that it has go on.
    is_retired = models.BooleanField(default=False, db_default=False)
    # They may be customers' values, so they are encrypted, apart from the version's other rules.
    sealed_hidden_terms = models.BinaryField(null=True)

    class Meta:
        ordering = ["-is_default", "name"]
        verbose_name_plural = "policies"
        constraints = [
            models.UniqueConstraint(fields=["is_default"], condition=models.Q(is_default=True), name="one_default")
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def current(self) -> "PolicyVersion":
        return self.versions.latest("number")

    @cached_property
    def rules(self) -> engine.Policy:
        terms = self.hidden_terms
        return replace(self.current.parsed, always_hidden=tuple(terms)) if terms else self.current.parsed

    @property
    def threshold(self) -> float:
        return self.current.parsed.threshold

    @property
    def hidden_terms(self) -> Sequence[str]:
        sealed = self.sealed_hidden_terms
        return () if sealed is None else self.open_terms(sealed)

    @hidden_terms.setter
    def hidden_terms(self, terms: Sequence[str]) -> None:
        self.sealed_hidden_terms = self.seal_terms(terms) if terms else None

    def seal_terms(self, terms: Sequence[str]) -> bytes:
        return Key.cipher(Key.Purpose.SECRETS).seal(terms, f"terms {self.pk}")

    def open_terms(self, sealed: bytes | memoryview) -> Sequence[str]:
        return tuple(Key.cipher(Key.Purpose.SECRETS).open(sealed, f"terms {self.pk}"))


class PolicyVersion(models.Model):
    """A policy as one save left it. Only an erasure changes it afterwards."""

    policy = models.ForeignKey(Policy, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    rules = models.JSONField()
    # What the engine does not know of: the name, and the provider and teams by id and name.
    setup = models.JSONField(default=dict)
    # Set when the next version takes its place. Null on those replaced before terms had versions.
    sealed_hidden_terms = models.BinaryField(null=True)
    # How it came about, such as "Rolled back to version 2".
    remark = models.CharField(max_length=100, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["policy", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.policy} v{self.number}"

    @cached_property
    def parsed(self) -> engine.Policy:
        return parsed_rules(json.dumps(self.rules))

    @cached_property
    def hidden_terms(self) -> Sequence[str] | None:
        """None if they were not recorded."""
        if self.sealed_hidden_terms is not None:
            return self.policy.open_terms(self.sealed_hidden_terms)
        return self.policy.hidden_terms if self.number == self.policy.current.number else None

    def keep_hidden_terms(self, terms: Sequence[str]) -> None:
        self.sealed_hidden_terms = self.policy.seal_terms(terms)
        self.save(update_fields=["sealed_hidden_terms"])

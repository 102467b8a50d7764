from functools import cached_property

from django.conf import settings
from django.db import models

import engine.policy


class Policy(models.Model):
    name = models.CharField(max_length=80, unique=True)
    is_default = models.BooleanField(default=False)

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
    def rules(self) -> engine.policy.Policy:
        return self.current.parsed

    @property
    def threshold(self) -> float:
        return self.rules.threshold


class PolicyVersion(models.Model):
    """A policy as one save left it. Never changed afterwards."""

    policy = models.ForeignKey(Policy, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    rules = models.JSONField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["policy", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.policy} v{self.number}"

    @cached_property
    def parsed(self) -> engine.policy.Policy:
        return engine.policy.Policy.from_dict(self.rules)

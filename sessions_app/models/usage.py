"""What requests took and cost. It holds counts alone, so an erasure leaves it."""

from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models

from sessions_app.models.policies import Policy
from sessions_app.models.teams import Team

TOKENS_PRICED = 1_000_000


class DailyUsage(models.Model):
    """The ended requests of one day that agree in team, policy, provider, model and failure."""

    day = models.DateField(db_index=True)
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", db_index=False)
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="+", db_index=False)
    provider = models.CharField(max_length=300)
    model = models.CharField(max_length=300)
    failure = models.CharField(max_length=40, blank=True)

    requests = models.PositiveBigIntegerField(default=0)
    # Those that left, and for which the provider did not give both counts of tokens.
    uncounted = models.PositiveBigIntegerField(default=0)
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    completion_tokens = models.PositiveBigIntegerField(default=0)
    # Those that got a first word, and their delays to it.
    timed = models.PositiveBigIntegerField(default=0)
    total_delay_ms = models.PositiveBigIntegerField(default=0)
    longest_delay_ms = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = verbose_name_plural = "usage"

    def __str__(self) -> str:
        return f"Usage of {self.model} on {self.day}"


class Price(models.Model):
    """It names its provider as the ledger does, so it also serves the one in the CAMP_LLM_ settings."""

    model = models.CharField(max_length=300)
    provider = models.CharField(max_length=300, blank=True)
    prompt_price = models.DecimalField(
        "price of a million input tokens", max_digits=14, decimal_places=6, validators=[MinValueValidator(0)]
    )
    completion_price = models.DecimalField(
        "price of a million output tokens", max_digits=14, decimal_places=6, validators=[MinValueValidator(0)]
    )
    currency = models.CharField(
        max_length=3,
        default="USD",
        validators=[RegexValidator(r"\A[A-Z]{3}\Z", "Give a code of three letters, such as USD or EUR.")],
    )
    since = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["model", "provider", models.F("since").asc(nulls_first=True)]

    def __str__(self) -> str:
        return self.model + f" at {self.provider}" * bool(self.provider) + f" from {self.since}" * bool(self.since)

    def cost_of(self, usage: DailyUsage) -> Decimal:
        total = usage.prompt_tokens * self.prompt_price + usage.completion_tokens * self.completion_price
        return total / TOKENS_PRICED

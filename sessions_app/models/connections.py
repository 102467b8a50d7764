from django.db import models

from sessions_app.models.keys import Key
from sessions_app.providers import Kind, ProviderConfig


class Connection(models.Model):
    """A provider that an admin has set up."""

    KINDS = {
        "openai": "OpenAI-compatible",
        "azure": "Azure OpenAI",
        "anthropic": "Anthropic",
        "builtin": "Built-in trial model",
    }

    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=20, choices=KINDS, default="openai")
    model = models.CharField(
        max_length=200, blank=True, help_text="For Azure, the deployment. For the built-in model, 135M, 360M or 1.7B."
    )
    base_url = models.CharField(
        "base URL", max_length=500, blank=True, help_text="Leave it empty for OpenAI's or Anthropic's own address."
    )
    sealed_key = models.BinaryField(null=True)
    context_tokens = models.PositiveIntegerField(
        "context size", null=True, blank=True, help_text="In tokens. Leave it empty for the usual size."
    )
    timeout = models.PositiveIntegerField(default=60, help_text="How many seconds the provider may stay silent.")

    class Meta:
        ordering = ["name"]
        verbose_name = "provider"

    def __str__(self) -> str:
        return self.name

    @property
    def api_key(self) -> str:
        return "" if self.sealed_key is None else str(Key.cipher(Key.Purpose.SECRETS).open(self.sealed_key, "API key"))

    @api_key.setter
    def api_key(self, key: str) -> None:
        self.sealed_key = Key.cipher(Key.Purpose.SECRETS).seal(key, "API key") if key else None

    @property
    def config(self) -> ProviderConfig:
        settings = (self.model, self.base_url, self.api_key, self.context_tokens, self.timeout)
        return ProviderConfig(Kind(self.kind), *settings, name=self.name)

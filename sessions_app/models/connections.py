from django.db import models


class Connection(models.Model):
    """A provider that an admin has set up."""

    name = models.CharField(max_length=80, unique=True)

    class Meta:
        ordering = ["name"]
        verbose_name = "provider"

    def __str__(self) -> str:
        return self.name

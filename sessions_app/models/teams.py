from collections.abc import Iterable

from django.conf import settings
from django.db import models


class Team(models.Model):
    name = models.CharField(max_length=80, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="teams", blank=True)
    # A retired team keeps its members, articles and prompts, and gives access to nothing.
    is_retired = models.BooleanField("retired", default=False, db_default=False)
    sign_on_group = models.CharField(
        "single sign-on group",
        max_length=255,
        blank=True,
        default="",
        db_default="",
        help_text="People who use single sign-on join or leave this team at each sign-in, by whether the provider "
        "puts them in this group. Leave it empty to choose every member here.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return f"{self.name} (retired)" if self.is_retired else self.name

    @classmethod
    def on_offer(cls, chosen: Iterable["Team"] = ()) -> models.QuerySet["Team"]:
        """For a form. A retired team that is already chosen stays, or a save would drop it unseen."""
        return cls.objects.filter(models.Q(is_retired=False) | models.Q(pk__in=[team.pk for team in chosen]))

    @classmethod
    def of(cls, user_id: int | models.Expression) -> models.QuerySet["Team"]:
        """The teams that give this user access."""
        return cls.objects.filter(members=user_id, is_retired=False)


class TeamLimit(models.Model):
    """Its user oversees only these teams. The row is the limit, so one without a team left shows nothing."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="team_limit")
    teams = models.ManyToManyField(Team, related_name="limits", blank=True)

    def __str__(self) -> str:
        return f"The teams that user {self.pk} oversees"

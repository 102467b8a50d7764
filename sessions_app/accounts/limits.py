"""Limiting an officer to teams."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.accounts.actions import recheck_sockets
from sessions_app.core.admin import EditForm
from sessions_app.models import Team, TeamLimit

EVERY_TEAM, SOME_TEAMS = "all", "some"
LIMIT_FIELDS = ("oversees", "overseen_teams")


def limit_of(user: User) -> list[Team] | None:
    """As it is stored, retired teams included. `core.access.overseen_teams` says what it allows."""
    limit = TeamLimit.objects.filter(pk=user.pk).first()
    return list(limit.teams.all()) if limit else None


@transaction.atomic
def set_limit(actor: User | None, user: User, teams: Iterable[Team] | None) -> None:
    """None lifts the limit."""
    before, after = (None if each is None else set(each) for each in (limit_of(user), teams))
    if before == after:
        return
    if after is None:
        TeamLimit.objects.filter(pk=user.pk).delete()
    else:
        TeamLimit.objects.get_or_create(user=user)[0].teams.set(after)
    oversees = "every team" if after is None else sorted(team.name for team in after)
    audit.record(audit.Action.LIMIT_CHANGED, actor, user=user.username, oversees=oversees)
    recheck_sockets(user)


class LimitForm(EditForm):
    # Not a tick box, which a post without it would untick.
    oversees = forms.ChoiceField(
        choices=[(EVERY_TEAM, "Every team"), (SOME_TEAMS, "Only the teams ticked below")],
        initial=EVERY_TEAM,
        required=False,
        help_text="Whose sessions they see with the Compliance or Admin role. An admin can change their own limit.",
    )
    overseen_teams = forms.ModelMultipleChoiceField(
        Team.on_offer(),
        label="Limited to",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, or only retired ones, they see no session.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and (teams := limit_of(self.instance)) is not None:
            self.initial.update(oversees=SOME_TEAMS, overseen_teams=teams)
            self.fields["overseen_teams"].queryset = Team.on_offer(teams)  # type: ignore[attr-defined]

    def clean_overseen_teams(self) -> Iterable[Team]:
        ticked: Iterable[Team] = self.cleaned_data["overseen_teams"]
        if ticked and self.cleaned_data.get("oversees") != SOME_TEAMS and "overseen_teams" in self.changed_data:
            raise forms.ValidationError("Choose “Only the teams ticked below”, or untick these.")
        return ticked

    def save_limit(self, actor: User) -> None:
        if chosen := self.cleaned_data["oversees"]:
            set_limit(actor, self.instance, self.cleaned_data["overseen_teams"] if chosen == SOME_TEAMS else None)

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from sessions_app.accounts.teams import save_team
from sessions_app.core.admin import EditAdmin, EditForm
from sessions_app.models import Team


class TeamForm(EditForm):
    members = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if team := self.instance.pk and self.instance:
            self.fields["is_retired"].help_text = (
                f"Its members lose its prompts ({team.prompts.count()}), "
                f"its articles ({team.articles.count()}) and the policies kept for it "
                f"({team.policies.count()}), officers who are limited to it ({team.limits.count()}) lose its sessions, "
                "and forms stop offering it. Untick this to bring it all back."
            )


class TeamAdmin(EditAdmin):
    form = TeamForm
    list_display = ("team", "people", "policies_kept_for_it")
    ordering = ("is_retired", "name")

    def get_fields(self, request: HttpRequest, obj: Team | None = None) -> tuple[str, ...]:
        fields = ("name", "members", "sign_on_group") if settings.CAMP_OIDC_ISSUER else ("name", "members")
        return (*fields, "is_retired") if obj else fields

    @admin.display(description="Name", ordering="name")
    def team(self, team: Team) -> str:
        return str(team)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return super().get_queryset(request).prefetch_related("members", "policies")

    def people(self, team: Team) -> int:
        return len(team.members.all())

    def policies_kept_for_it(self, team: Team) -> str:
        return ", ".join(policy.name for policy in team.policies.all())

    def save_model(self, request: Any, obj: Team, form: TeamForm, change: bool) -> None:
        save_team(request.user, obj, form.cleaned_data["members"])

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """The action has saved the members."""

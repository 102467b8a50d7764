from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from sessions_app.accounts import actions as accounts
from sessions_app.accounts.limits import LIMIT_FIELDS, LimitForm
from sessions_app.accounts.selectors import has_two_steps, is_locked_out, uses_single_sign_on
from sessions_app.accounts.two_step import actions as two_step
from sessions_app.core.access import SignedInRequest
from sessions_app.core.admin import EditAdmin
from sessions_app.core.errors import Refused
from sessions_app.models import Team
from sessions_app.templatetags.camp import when


class AccessForm(LimitForm):
    named_by = "username"
    groups = forms.ModelMultipleChoiceField(
        Group.objects.all(),
        label="Roles",
        help_text="Roles add up. Support chats, Compliance reviews sessions, and Admin manages these pages.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    teams = forms.ModelMultipleChoiceField(Team.on_offer(), required=False, widget=forms.CheckboxSelectMultiple)


class NewUserForm(AccessForm, UserCreationForm):  # type: ignore[type-arg]
    pass


class UserForm(AccessForm):
    is_active = forms.BooleanField(
        label="Active",
        required=False,
        help_text="Untick this to end their sign-ins and suspend their API keys at once. Their sessions are kept.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["teams"] = list(self.instance.teams.all())
        self.fields["teams"].queryset = Team.on_offer(self.initial["teams"])  # type: ignore[attr-defined]

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        roles, active = self.cleaned_data["groups"], self.cleaned_data["is_active"]
        try:
            accounts.require_an_admin_left(self.instance, roles, active=active)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class UserAdmin(EditAdmin):
    change_form_template = "accounts/user_form.html"
    list_display = ("username", "roles", "in_teams", "limited_to", "signs_in_by", "status", "last_sign_in")
    list_per_page = 50
    ordering = ("username",)
    search_fields = ("username", "groups__name", "teams__name")
    search_help_text = "By username, role or team."

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return (
            super()
            .get_queryset(request)
            .select_related("identity", "authenticator")
            .prefetch_related("groups", "teams", "team_limit__teams")
        )

    def roles(self, user: User) -> str:
        return ", ".join(role.name for role in user.groups.all())

    @admin.display(description="Teams")
    def in_teams(self, user: User) -> str:
        return ", ".join(team.name for team in user.teams.all())

    def limited_to(self, user: User) -> str:
        if not hasattr(user, "team_limit"):
            return ""
        return ", ".join(map(str, user.team_limit.teams.all())) or "No team"

    def signs_in_by(self, user: User) -> str:
        if uses_single_sign_on(user):
            return "Single sign-on"
        return "Password and code" if has_two_steps(user) else "Password"

    def status(self, user: User) -> str:
        if not user.is_active:
            return "Deactivated"
        return "Locked out" if is_locked_out(user.username) else "Active"

    @admin.display(description="Last sign-in", ordering="last_login")
    def last_sign_in(self, user: User) -> str:
        return when(user.last_login) if user.last_login else "Never"

    def get_fields(self, request: HttpRequest, obj: User | None = None) -> tuple[str, ...]:
        # The audit trail names people by username, so it cannot be changed.
        access = ("groups", "teams", *LIMIT_FIELDS)
        return (*access, "is_active") if obj else ("username", "password1", "password2", *access)

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **{**kwargs, "form": UserForm if obj else NewUserForm})

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        user = context["original"]
        context["limit_follows_groups"] = bool(settings.CAMP_OIDC_ALL_TEAMS_GROUPS)
        context["locked_out"] = user and is_locked_out(user.username)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: Any, obj: User, form: AccessForm, change: bool) -> None:
        accounts.save_user(request.user, obj, form.cleaned_data["groups"], form.cleaned_data["teams"])
        form.save_limit(request.user)

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """The action has saved the roles and teams."""

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:user_id>/password/", guarded(self.set_password), name="user_password"),
            path("<int:user_id>/unlock/", guarded(require_POST(self.unlock)), name="user_unlock"),
            path("<int:user_id>/reset-two-step/", guarded(self.reset_two_step), name="user_reset_two_step"),
            *super().get_urls(),
        ]

    def set_password(self, request: SignedInRequest, user_id: int) -> HttpResponse:
        user = get_object_or_404(User, pk=user_id, identity=None)
        form = SetPasswordForm(user, request.POST if request.method == "POST" else None)
        if form.is_valid():
            accounts.set_password(request.user, user, form.cleaned_data["new_password1"])
            if user == request.user:
                update_session_auth_hash(request, user)
            self.message_user(request, f"The password is set, and {user} is signed out everywhere else.")
            return redirect("admin:auth_user_change", user.pk)
        context = {**self.admin_site.each_context(request), "title": f"Set a password for {user}", "form": form}
        return render(request, "accounts/set_password.html", context)

    def unlock(self, request: SignedInRequest, user_id: int) -> HttpResponse:
        user = get_object_or_404(User, pk=user_id)
        accounts.unlock(request.user, user)
        self.message_user(request, f"{user} is unlocked.")
        return redirect("admin:auth_user_change", user.pk)

    def reset_two_step(self, request: SignedInRequest, user_id: int) -> HttpResponse:
        user = get_object_or_404(User, pk=user_id)
        if user == request.user:
            # Changing one's own takes a code.
            return redirect("two-step")
        if request.method != "POST" and has_two_steps(user):
            page = {"title": f"Reset two-step sign-in for {user}", "account": user}
            return render(request, "accounts/reset_two_step.html", self.admin_site.each_context(request) | page)
        if request.method == "POST":
            try:
                two_step.remove(request.user, user)
                self.message_user(request, f"Two-step sign-in is reset, and {user} is signed out everywhere.")
            except Refused as refusal:
                self.message_user(request, str(refusal), messages.WARNING)
        return redirect("admin:auth_user_change", user.pk)

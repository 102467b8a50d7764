from typing import Any

from django import forms
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.http import HttpRequest

from sessions_app.actions.accounts import record_user_saved
from sessions_app.admin.base import ForAdmins


class UserAdmin(ForAdmins, auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_display = ("username", "is_active", "last_login")
    list_filter = ("groups", "is_active")
    filter_horizontal = ()
    fieldsets = ((None, {"fields": ("username", "password", "groups", "is_active")}),)
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "groups")}),)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return db_field.formfield(label="Roles", help_text="Roles add up.", widget=forms.CheckboxSelectMultiple)

    def save_related(self, request: Any, form: "forms.ModelForm[User]", formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        record_user_saved(form.instance, request.user, created=not change)

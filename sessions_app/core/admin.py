from contextlib import nullcontext
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict

from sessions_app.core.edits import Edit, one_edit_at_a_time
from sessions_app.core.names import namesake
from sessions_app.core.roles import roles_of


class ForAdmins:
    """The role decides, not Django's per-model permissions. Nothing that the record refers to can be deleted."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        # Django asks several times for each model, on every page.
        known = vars(request)
        if "is_by_admin" not in known:
            known["is_by_admin"] = roles_of(request.user).admin
        return bool(known["is_by_admin"])

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class EditForm(forms.ModelForm):  # type: ignore[type-arg]
    edit: Edit
    # The field that names the thing. Two may not differ only in case, unless they already do.
    named_by = "name"

    def rivals(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = type(self.instance)._default_manager.all()
        return rows

    def full_clean(self) -> None:
        # Cleaning comes first, because it may rewrite the data, as an article's file does.
        super().full_clean()
        if not self.is_bound:
            return
        merged = self.edit.merge(cast(QueryDict, self.data))
        if self.edit.changes:
            self.data, self.files = merged, MultiValueDict()
            super().full_clean()
        self._check_name()
        if self.edit.problem:
            self.add_error(None, self.edit.problem)

    def _check_name(self) -> None:
        if name := self.cleaned_data.get(self.named_by):
            names = self.rivals().values_list(self.named_by, flat=True)
            own = list(names.filter(pk=self.instance.pk))
            if name not in own and (taken := namesake(name, names.exclude(pk=self.instance.pk))):
                self.add_error(self.named_by, f"The {self.instance._meta.verbose_name} “{taken}” already exists.")


class EditAdmin(ForAdmins, admin.ModelAdmin):  # type: ignore[type-arg]
    """Django's pages for one model, whose form is an EditForm."""

    actions = None

    def secrets(self, obj: Any) -> dict[str, bytes | None]:
        return {}

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        # Django makes a new class for each call.
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.edit = Edit(request, [form(instance=obj)], self.secrets(obj)) if obj else Edit(request)
        return form

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        with one_edit_at_a_time() if request.method == "POST" else nullcontext():
            return super().changeform_view(request, *args, **kwargs)

from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST

from sessions_app.core.access import SignedInRequest, requires
from sessions_app.core.admin import EditAdmin, EditForm
from sessions_app.models import Connection, Turn
from sessions_app.ops.connections import delete_connection, save_connection, start_test
from sessions_app.providers import ConfigError
from sessions_app.providers.selectors import default_config


class ConnectionForm(EditForm):
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted, and never shown again. Leave it empty to keep a stored key.",
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)

    class Meta:
        model = Connection
        fields = ["name", "kind", "model", "base_url", "context_tokens", "timeout"]

    def clean(self) -> None:
        if self.errors:
            return
        asked, stored = self.cleaned_data, self.instance
        if asked["api_key"] or asked.get("remove_key"):
            stored.api_key = asked["api_key"]
        try:
            draft = Connection(
                **{name: asked[name] for name in ConnectionForm.Meta.fields}, sealed_key=stored.sealed_key
            ).config
        except ConfigError as error:
            raise forms.ValidationError({error.field: error.plain}) from None
        # Otherwise anybody who can edit the address could have the key sent to themselves.
        moved = (draft.kind, urlsplit(draft.base_url)[:2]) != (stored.kind, urlsplit(stored.base_url)[:2])
        if moved and stored.sealed_key and not asked["api_key"]:
            raise forms.ValidationError({"api_key": "The address or kind has changed, so enter the key again."})


class ConnectionAdmin(EditAdmin):
    form = ConnectionForm
    change_form_template = "ops/connection_form.html"
    change_list_template = "ops/connection_list.html"
    list_display = ("name", "kind", "model", "has_key", "used_by")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        removal = ["remove_key"] if obj and obj.sealed_key else []
        return ["name", "kind", "model", "base_url", "api_key", *removal, "context_tokens", "timeout"]

    def secrets(self, obj: Connection) -> dict[str, bytes | None]:
        return {"API key": obj.sealed_key and bytes(obj.sealed_key)}

    @admin.display(description="Key")
    def has_key(self, connection: Connection) -> str:
        return "Stored" if connection.sealed_key else "None"

    def used_by(self, connection: Connection) -> str:
        return ", ".join(map(str, connection.policies.all())) or "No policy"

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request) and obj is not None and not obj.policies.exists()

    def save_model(self, request: Any, obj: Connection, form: Any, change: bool) -> None:
        save_connection(request.user, obj, form.changed_data)

    def delete_model(self, request: Any, obj: Connection) -> None:
        delete_connection(request.user, obj)

    def response_add(self, request: HttpRequest, obj: Connection, post_url_continue: str | None = None) -> HttpResponse:
        """Stay on the provider's page, where it can be tested."""
        self.message_user(request, "Saved. Test it, then choose it in a policy.")
        return redirect("admin:sessions_app_connection_change", obj.pk)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Providers", "default": default_config()})

    def get_urls(self) -> list[URLPattern]:
        for_admins = requires(lambda roles: roles.admin)
        return [
            path("<int:connection_id>/test/", for_admins(require_POST(_test)), name="connection_test"),
            path("tests/<uuid:session_id>/", for_admins(_test_outcome), name="connection_test_outcome"),
            *super().get_urls(),
        ]


def _test(request: SignedInRequest, connection_id: int) -> HttpResponse:
    session = start_test(request.user, get_object_or_404(Connection, pk=connection_id))
    return JsonResponse({"url": reverse("admin:connection_test_outcome", args=[session.id])})


def _test_outcome(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    tests = Turn.objects.filter(session__owner=request.user, session__tested_provider__isnull=False, index=0)
    turn = get_object_or_404(tests, session=session_id)
    return JsonResponse({"status": turn.status, "percent": 0, "error": turn.error})

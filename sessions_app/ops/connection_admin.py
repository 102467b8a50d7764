from typing import Any
from uuid import UUID

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST

from sessions_app.core.access import SignedInRequest, requires
from sessions_app.core.admin import EditAdmin
from sessions_app.core.edits import FIELD, Edit
from sessions_app.core.errors import Refused
from sessions_app.models import Connection, Turn
from sessions_app.ops.connection_form import ConnectionForm
from sessions_app.ops.connections import delete_connection, save_connection, start_test
from sessions_app.providers.selectors import default_config


class ConnectionAdmin(EditAdmin):
    form = ConnectionForm
    change_form_template = "ops/connection_form.html"
    change_list_template = "ops/connection_list.html"
    list_display = ("name", "kind", "model", "has_key", "used_by")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        has_key = (obj and obj.sealed_key) or request.POST.get("api_key") or request.POST.get("kept_key")
        removal = ["remove_key"] if has_key else []
        return ["name", "kind", "model", "base_url", "api_key", "kept_key", *removal, "context_tokens", "timeout"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.user_id = request.user.pk
        return form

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
        save_connection(request.user, obj, form.changed_settings)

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
            path("test/", for_admins(require_POST(_test)), name="new_connection_test"),
            path("tests/<uuid:session_id>/", for_admins(_test_outcome), name="connection_test_outcome"),
            *super().get_urls(),
        ]


def _test(request: SignedInRequest, connection_id: int | None = None) -> HttpResponse:
    """Tests the form that is posted, without saving it. With no form, tests what is saved."""
    connection = Connection() if connection_id is None else get_object_or_404(Connection, pk=connection_id)
    if connection_id is None or "kind" in request.POST:
        _apply_form(request, connection)
    session = start_test(request.user, connection)
    return JsonResponse({"url": reverse("admin:connection_test_outcome", args=[session.id])})


def _apply_form(request: SignedInRequest, connection: Connection) -> None:
    fields = request.POST.copy()
    # Nothing is saved, so there is nobody's save to overtake.
    fields.pop(FIELD, None)
    form = ConnectionForm(fields, instance=connection)
    form.edit, form.user_id = Edit(request), request.user.pk
    if not form.is_valid():
        problems = (f"{field.label}: {error}" for field in form for error in field.errors)
        raise Refused(" ".join(["Nothing was tested.", *problems]))


def _test_outcome(request: SignedInRequest, session_id: UUID) -> HttpResponse:
    tests = Turn.objects.filter(session__owner=request.user, session__is_test=True, index=0)
    turn = get_object_or_404(tests, session=session_id)
    return JsonResponse({"status": turn.status, "percent": 0, "error": turn.error})

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path

from engine import entity_type
from sessions_app.chat.corrections.actions import add_to_policy, reveal_correction
from sessions_app.chat.corrections.selectors import MOST_SHOWN, overseen_corrections, recurring_corrections
from sessions_app.core.admin import ForAdmins
from sessions_app.core.errors import Refused
from sessions_app.models import Correction, Policy


class PolicyChoice(forms.Form):
    policy = forms.ModelChoiceField(Policy.objects.all())


class CorrectionAdmin(ForAdmins, admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("", guard(self.list_all), name="sessions_app_correction_changelist"),
            path("<int:correction_id>/", guard(self.review), name="sessions_app_correction_review"),
        ]

    def list_all(self, request: Any) -> HttpResponse:
        groups = recurring_corrections(request.user)
        return self._page(request, "list", title="Corrections", groups=groups, most=MOST_SHOWN)

    def review(self, request: Any, correction_id: int) -> HttpResponse:
        correction = get_object_or_404(overseen_corrections(request.user), pk=correction_id)
        shown: dict[str, Any] = {"label": entity_type(correction.entity_type).label}
        try:
            if "policy" in request.POST:
                return self._add(request, correction)
            if request.method == "POST":
                shown["value"] = reveal_correction(request.user, correction, request.POST.get("reason", ""))
        except Refused as refusal:
            shown["problem"] = str(refusal)
        title = "Review a correction"
        return self._page(request, "review", title=title, correction=correction, policies=Policy.objects.all(), **shown)

    def _add(self, request: Any, correction: Correction) -> HttpResponse:
        choice = PolicyChoice(request.POST)
        if not choice.is_valid():
            raise Refused("Choose one of the listed policies.")
        add_to_policy(request.user, correction, policy := choice.cleaned_data["policy"])
        messages.success(request, f"The term was added to {policy.name}, and applies at once.")
        return redirect("admin:sessions_app_correction_changelist")

    def _page(self, request: Any, name: str, **context: Any) -> HttpResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts}
        return render(request, f"chat/corrections/{name}.html", context)

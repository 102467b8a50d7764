from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.crypto import salted_hmac

from sessions_app.core import submissions
from sessions_app.core.admin import ForAdmins
from sessions_app.core.errors import Refused
from sessions_app.core.roles import Role, holders_of
from sessions_app.gateway import keys
from sessions_app.models import ApiKey

LIST = "admin:sessions_app_apikey_changelist"
# As {% post_fields %} makes it. A shorter one is a program's, and could be guessed.
SUBMISSION_LENGTH = 43


def possible_owners() -> QuerySet[User]:
    return holders_of(Role.SUPPORT)


class KeyForm(forms.Form):
    owner = forms.ModelChoiceField(
        possible_owners().order_by("username"),
        label="User",
        empty_label="Choose a user",
        help_text="The key acts as this user, with their policies. Only active users with the Support role are listed.",
    )
    name = forms.CharField(max_length=keys.LONGEST_NAME, help_text="What will use it, such as Open WebUI.")
    requests_a_minute = forms.IntegerField(
        min_value=1, max_value=keys.HIGHEST_RATE, initial=keys.USUAL_RATE, required=False
    )


class ApiKeyAdmin(ForAdmins, admin.ModelAdmin):  # type: ignore[type-arg]
    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("", guard(self.list_all), name="sessions_app_apikey_changelist"),
            path("add/", guard(self.add), name="sessions_app_apikey_add"),
            path("<int:key_id>/revoke/", guard(self.revoke), name="sessions_app_apikey_revoke"),
        ]

    def list_all(self, request: Any) -> HttpResponse:
        newest_first = ApiKey.objects.select_related("owner").order_by("-pk")
        listed = sorted(newest_first, key=lambda key: key.revoked_at is not None)
        owners = set(possible_owners().values_list("pk", flat=True))
        return self._page(request, "keys", title="API keys", keys=listed, possible_owners=owners)

    def add(self, request: Any) -> HttpResponse:
        form = KeyForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                return self._make(request, **form.cleaned_data)
            except Refused as refusal:
                form.add_error(None, str(refusal))
        return self._page(request, "add_key", title="Add an API key", form=form)

    def _make(self, request: Any, owner: User, name: str, requests_a_minute: int | None) -> HttpResponse:
        rate = requests_a_minute or keys.USUAL_RATE
        secret = _secret_of_form(request, owner.pk, name, rate)
        key = ApiKey.objects.filter(digest=keys.digest_of(secret)).first()
        if key is None:
            key, secret = keys.create_key(request.user, owner, name, rate, secret=secret)
        elif key.revoked_at or key.last_used_at or timezone.now() - key.created_at > submissions.REPEATS_WITHIN:
            messages.warning(request, f"That form has already made the key {key}, which cannot be shown again.")
            return redirect(LIST)
        shown = {"key": key, "secret": secret, "base_url": request.build_absolute_uri("/v1")}
        return submissions.never_kept(self._page(request, "new_key", title="Copy the new key", **shown))

    def revoke(self, request: Any, key_id: int) -> HttpResponse:
        key = get_object_or_404(ApiKey, pk=key_id)
        if request.method == "POST":
            keys.revoke_key(request.user, key)
        elif not key.revoked_at:
            return self._page(request, "revoke_key", title=f"Revoke {key}?", key=key)
        messages.success(request, f"The key {key} is revoked.")
        return redirect(LIST)

    def _page(self, request: Any, template: str, **context: Any) -> HttpResponse:
        return render(request, f"gateway/{template}.html", context | self.admin_site.each_context(request))


def _secret_of_form(request: Any, *asked: object) -> str:
    """A browser drops the first answer to a double click, so the second must show the same key, and none is kept.

    It follows from the form's random field, which only the browser holds, and from the installation's signing key.
    """
    submission = request.POST.get(submissions.FIELD, "")
    if len(submission) < SUBMISSION_LENGTH:
        return ""
    source = repr((request.user.pk, submission, *asked))
    return keys.secret_from(salted_hmac("api key", source, algorithm="sha256").digest())

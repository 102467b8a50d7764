from base64 import urlsafe_b64decode, urlsafe_b64encode
from copy import copy
from typing import Any, cast
from urllib.parse import urlsplit

from cryptography.exceptions import InvalidTag
from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils import timezone

from sessions_app.core.admin import EditForm
from sessions_app.models import Connection, Key
from sessions_app.providers import ConfigError


class ConnectionForm(EditForm):
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted, and never shown again. Leave it empty to keep a stored key.",
    )
    # A key that was typed before the form came back with an error. Sealed, since a page must not hold it in clear.
    kept_key = forms.CharField(required=False, widget=forms.HiddenInput)
    remove_key = forms.BooleanField(label="Remove the key", required=False)

    user_id: int

    class Meta:
        model = Connection
        fields = ["name", "kind", "model", "base_url", "context_tokens", "timeout"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._stored = copy(self.instance)
        self._new_key = ""

    def full_clean(self) -> None:
        super().full_clean()
        if self.errors:
            self._keep_new_key()

    def clean(self) -> None:
        asked, stored = self.cleaned_data, self._stored
        self._new_key = self._typed_key()
        if self.errors:
            return
        if self._new_key or asked.get("remove_key"):
            self.instance.api_key = self._new_key
        try:
            draft = Connection(
                **{name: asked[name] for name in ConnectionForm.Meta.fields}, sealed_key=self.instance.sealed_key
            ).config
        except ConfigError as error:
            raise forms.ValidationError({error.field: error.plain}) from None
        # Otherwise anybody who can edit the address could have the key sent to themselves.
        moved = (draft.kind, urlsplit(draft.base_url)[:2]) != (stored.kind, urlsplit(stored.base_url)[:2])
        if moved and draft.api_key and not self._new_key:
            raise forms.ValidationError({"api_key": "The address or kind has changed, so enter the key again."})

    @property
    def changed_settings(self) -> list[str]:
        return list(dict.fromkeys("api_key" if name == "kept_key" else name for name in self.changed_data))

    def _typed_key(self) -> str:
        """One that failed its field's checks counts too, or the next save would quietly keep the old key."""
        if typed := self.data.get("api_key", "").strip():
            return str(typed)
        if not self.data.get("kept_key") or self.cleaned_data.get("remove_key"):
            return ""
        try:
            key, kept_at = Key.cipher(Key.Purpose.TRANSIT).open(urlsafe_b64decode(self.data["kept_key"]), self._place)
        except (InvalidTag, ValueError):
            key, kept_at = "", 0
        if timezone.now().timestamp() - kept_at > settings.SESSION_COOKIE_AGE:
            self.add_error("api_key", "The key that you typed earlier is no longer kept. Enter it again.")
            return ""
        try:
            return str(self.fields["api_key"].clean(key))
        except forms.ValidationError as error:
            self.add_error("api_key", error)
            return str(key)

    def _keep_new_key(self) -> None:
        if not self._new_key:
            return
        sealed = Key.cipher(Key.Purpose.TRANSIT).seal([self._new_key, timezone.now().timestamp()], self._place)
        self.data = data = cast(QueryDict, self.data).copy()
        data["kept_key"] = urlsafe_b64encode(sealed).decode()
        data.pop("remove_key", None)
        self["api_key"].help_text = "The key that you typed is kept, and will be saved. Leave this empty to use it."

    @property
    def _place(self) -> str:
        return f"API key typed by {self.user_id} for {self._stored.pk}"

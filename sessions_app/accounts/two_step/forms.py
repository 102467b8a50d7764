from typing import Any

from django import forms

from sessions_app.accounts.passing_secrets import seal, unseal
from sessions_app.accounts.two_step import codes

TYPED_CODE = {"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Code",
        help_text="The six digits in your authenticator app, or one of your recovery codes.",
        max_length=40,
        widget=forms.TextInput(TYPED_CODE),
    )


class SetUpForm(forms.Form):
    """The new secret travels sealed in the form, so that each tab's code is checked against the picture it shows."""

    sealed_secret = forms.CharField(widget=forms.HiddenInput)
    new_code = forms.CharField(
        label="Code from the app",
        help_text="The six digits that it shows for CAMP now.",
        max_length=40,
        widget=forms.TextInput(TYPED_CODE | {"inputmode": "numeric"}),
    )

    def __init__(self, user_id: int, posted: Any) -> None:
        place = f"new TOTP secret {user_id}"
        shown = posted and unseal(posted.get("sealed_secret"), place)
        self.has_expired = posted is not None and not shown
        self.secret: str = shown or codes.new_secret()
        sealed = {"sealed_secret": seal(self.secret, place)}
        super().__init__(None if posted is None else posted.dict() | sealed, initial=sealed)

    def clean_new_code(self) -> int:
        """Gives the code's step."""
        if self.has_expired:
            raise forms.ValidationError("This page was open too long. Scan this new QR code, and try again.")
        if step := codes.step_of(self.cleaned_data["new_code"], self.secret):
            return step
        raise forms.ValidationError("That code does not match. Check that the device’s clock is right, and try again.")


class TurnOnForm(SetUpForm):
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


class MoveForm(SetUpForm):
    code = forms.CharField(
        label="Code from the old device",
        help_text="Or one of your recovery codes. The old device and recovery codes then stop working.",
        max_length=40,
        widget=forms.TextInput(TYPED_CODE),
    )

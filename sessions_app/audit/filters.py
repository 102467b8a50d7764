import re
from contextlib import suppress
from uuid import UUID
from zoneinfo import ZoneInfo

from django import forms

from sessions_app.core.filters import ANY, DayField, Filters
from sessions_app.models import AuditEvent


class AuditFilters(Filters):
    action = forms.ChoiceField(label="Event", required=False, choices=[ANY, *AuditEvent.Action.choices])
    actor = forms.CharField(label="User", required=False, max_length=150)
    session = forms.CharField(label="Session ID", required=False)
    start = DayField(label="From", required=False)
    end = DayField(label="To", required=False)
    # Whose days those are. The page fills in its reader's, and UTC applies without it.
    zone = forms.CharField(label="Time zone", required=False, max_length=64, widget=forms.HiddenInput)

    def clean_session(self) -> str:
        """A whole id, or its start as pages show it."""
        typed = self.cleaned_data["session"]
        with suppress(ValueError):
            return str(UUID(typed))
        if typed and not re.fullmatch(r"[0-9a-f]{8,31}", typed := typed.lower().replace("-", "")):
            raise forms.ValidationError("Enter a session’s ID, or at least its first 8 characters.")
        return str(typed)

    def clean_zone(self) -> str:
        zone: str = self.cleaned_data["zone"]
        try:
            ZoneInfo(zone or "UTC")
        except (KeyError, ValueError, OSError):
            raise forms.ValidationError("This time zone is unknown, so days are in UTC.") from None
        return zone if self.cleaned_data.get("start") or self.cleaned_data.get("end") else ""

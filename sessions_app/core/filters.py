"""What the dashboard's URLs may ask for."""

from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict

from engine.risk import Band
from sessions_app.core.periods import Period
from sessions_app.models import AuditEvent, ChatSession, Policy, Team
from sessions_app.oversight.selectors import ORDERS

DEFAULT_DAYS = 30
LONGEST_DAYS = 3660
ANY = ("", "Any")
YES_OR_NO = [ANY, ("yes", "Yes"), ("no", "No")]


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"})

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and not 2000 <= value.year < 3000:
            raise forms.ValidationError("Enter a date from the year 2000 on.")


class Filters(forms.Form):
    page = forms.IntegerField(required=False, min_value=1, max_value=100_000, widget=forms.HiddenInput)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query, label_suffix="")
        for field in self.fields.values():
            field.widget.attrs["class"] = "input"

    @property
    def asked(self) -> dict[str, Any]:
        """The valid filters. The page names the others."""
        self.is_valid()
        return self.cleaned_data

    @property
    def page_number(self) -> int:
        return self.asked.get("page") or 1


class PeriodFilters(Filters):
    days = forms.IntegerField(required=False, min_value=1, max_value=LONGEST_DAYS, widget=forms.HiddenInput)
    start = DayField(label="From", required=False)
    end = DayField(label="To", required=False)

    def clean(self) -> None:
        asked = self.cleaned_data
        usual = Period.last(asked.get("days") or DEFAULT_DAYS)
        end = asked.get("end") or usual.end
        start = asked.get("start") or end - (usual.end - usual.start)
        if 0 <= (end - start).days < LONGEST_DAYS:
            asked["period"] = Period(start, end)
        else:
            asked["period"] = usual
            self.add_error("start", "A period must start before it ends, and cover ten years at most.")


class SessionFilters(PeriodFilters):
    agent = forms.CharField(required=False, max_length=150, widget=forms.TextInput({"placeholder": "Username"}))
    team = forms.ModelChoiceField(Team.objects.all(), required=False, empty_label="Any")
    policy = forms.ModelChoiceField(Policy.objects.all(), required=False, empty_label="Any")
    band = forms.ChoiceField(required=False, choices=[ANY, *((band, band) for band in Band)])
    triggered = forms.ChoiceField(required=False, choices=YES_OR_NO)
    blocks = forms.ChoiceField(required=False, choices=YES_OR_NO)
    review = forms.ChoiceField(required=False, choices=[ANY, *ChatSession.Review.choices])
    sort = forms.ChoiceField(
        required=False, choices=[(sign + name,) * 2 for name in ORDERS for sign in ("", "-")], widget=forms.HiddenInput
    )


class AuditFilters(Filters):
    action = forms.ChoiceField(label="Event", required=False, choices=[ANY, *AuditEvent.Action.choices])
    actor = forms.CharField(label="User", required=False, max_length=150)
    session = forms.UUIDField(label="Session ID", required=False)
    start = DayField(label="From", required=False)
    end = DayField(label="To", required=False)

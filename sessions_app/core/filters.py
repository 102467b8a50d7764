"""What the dashboard's URLs may ask for."""

from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict

from sessions_app.core.periods import Period

DEFAULT_DAYS = 30
LONGEST_DAYS = 3660
ANY = ("", "Any")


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

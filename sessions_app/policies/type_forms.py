"""The part of a policy's form that is about one type: when and how it is hidden, and what it weighs."""

from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from engine import ALWAYS_BLOCKED, DEFAULT_REDACTION, Treatment, entity_type
from sessions_app.policies.actions import LARGEST_FACTOR, LONGEST_REDACTION
from sessions_app.policies.forms import StyledForm
from sessions_app.policies.hiding import MANNERS, Hiding, When, hiding_of, manners_for, subjects_of
from sessions_app.policies.selectors import Rules


def _choices(treatments: Any) -> list[tuple[str, str]]:
    return [(how.value, how.capitalize()) for how in treatments]


class FlatSelect(forms.Select):
    """Django renders two templates for each option, which over a policy's rows is half of the editor's time."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        rows = ((flatatt({"value": key, "selected": key == value}), label) for key, label in self.choices)
        options = format_html_join("", "<option{}>{}</option>", rows)
        return format_html("<select{}>{}</select>", flatatt({"name": name} | self.attrs | (attrs or {})), options)


class RowForm(StyledForm):
    """Nothing is required, since the row of a pattern's new type may not be on the page yet."""

    def __init__(self, prefix: str, label: str, data: QueryDict | None, initial: dict[str, Any]) -> None:
        super().__init__(data, prefix=prefix, initial=initial)
        self.label = label
        for field in self:
            field.field.widget.attrs["aria-label"] = f"{field.label}: {label}"


class HidingForm(RowForm):
    when = forms.ChoiceField(label="When hidden", required=False, choices=When.choices, widget=FlatSelect)
    how = forms.ChoiceField(required=False, choices=_choices(MANNERS), widget=FlatSelect)

    def __init__(self, subject: str, label: str, start: Rules, data: QueryDict | None) -> None:
        self.subject, self.start = subject, hiding_of(start, subject)
        super().__init__(subject, label, data, self.start._asdict())
        self.fields["when"].disabled = subject in ALWAYS_BLOCKED
        # An imported file may hold a manner that is not offered, and a save must not change it.
        self.fields["how"].widget.choices = _choices(dict.fromkeys([*manners_for(subject), self.start.how]))

    def hiding(self) -> Hiding:
        asked = self.cleaned_data
        return Hiding(When(asked["when"] or self.start.when), Treatment(asked["how"] or self.start.how))


class TypeForm(RowForm):
    weight = forms.FloatField(required=False, min_value=0, max_value=LARGEST_FACTOR)
    redaction = forms.CharField(
        required=False, max_length=LONGEST_REDACTION, widget=forms.TextInput({"placeholder": DEFAULT_REDACTION})
    )
    alone = forms.BooleanField(label="Triggers alone", required=False)
    # Not on the page. Released programs post it in place of the rows' "when" and "how".
    treatment = forms.ChoiceField(required=False, choices=_choices(Treatment))

    def __init__(self, name: str, start: Rules, data: QueryDict | None = None) -> None:
        self.kind, self._stored = entity_type(name), start.treatment(name)
        initial = {
            "weight": start.weight(name),
            "redaction": start.redactions.get(name, ""),
            "alone": name in start.trigger_alone,
        }
        super().__init__(name, self.kind.label, data, initial)
        self.fields["treatment"].disabled = name in ALWAYS_BLOCKED
        self.rows = [HidingForm(subject, label, start, data) for subject, label in subjects_of(name).items()]

    def clean(self) -> None:
        if all(row.is_valid() for row in self.rows):
            blocked = [row.hiding().when is When.BLOCKED for row in self.rows]
            if any(blocked) and not all(blocked):
                labels = ", ".join(row.label for row in self.rows)
                raise forms.ValidationError(f"Block all of these or none: {labels}.")

    def hidings(self) -> dict[str, Hiding]:
        rows = {row.subject: row.hiding() for row in self.rows}
        has_rows = any(row.cleaned_data["when"] for row in self.rows)
        treatment = Treatment(self.cleaned_data["treatment"] or (self._stored if has_rows else self.kind.treatment))
        if treatment is self._stored:
            return rows
        return {subject: hiding.treated(treatment) for subject, hiding in rows.items()}
